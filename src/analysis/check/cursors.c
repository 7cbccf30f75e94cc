/* Writes through a pointer that a function keeps in a global. Once that is arbitrary, they look like writes
 * to the caller's memory, and yet they may reach other globals. */
#include "analysis/check/check_private.h"

static bool is_loosened(const Terms *terms, Term term, G_GNUC_UNUSED const void *context) {
  return term_operation(terms, term) == OP_VARIABLE && g_str_equal(term_name(terms, term), LOOSENED_VALUE);
}

static bool is_kept_pointer(const Call *call, Term address) {
  const Contract *contract = call->function.contract;
  const Terms *terms = call->subject->terms;
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (contract->parameters[i].type->kind == TYPE_POINTER &&
        term_depends_on(terms, address, contract->parameters[i].value))
      return false;
  return term_any(terms, address, is_loosened, NULL);
}

static bool writes_through_kept_pointer(const Call *call, const Exploration *found) {
  for (size_t i = 0; i < found->touches->len; i++) {
    const Touch *touch = &g_array_index(found->touches, Touch, i);
    if (touch->is_write && touch->kind == TOUCH_CALLER && !touch->extent.end &&
        is_kept_pointer(call, touch->address))
      return true;
  }
  return false;
}

/* If the word at the address starts as a pointer into a global, the rest of that counts as written. */
static void add_pointee(json_t *globals, const Call *call, uint64_t address) {
  Process *process = call->subject->process;
  const Machine *machine = process_machine(process);
  Value pointer;
  Symbol symbol;
  if (memory_load(machine->memory, address, machine->arch->word_size, &pointer) && !pointer.term.id &&
      memory_allows(machine->memory, pointer.word, 1, MAY_WRITE) &&
      process_symbol_at(process, pointer.word, &symbol) && pointer.word < symbol.address + symbol.size)
    result_append(globals, "written",
                  global_describe(call, (Extent){pointer.word, symbol.address + symbol.size}));
}

void cursors_describe(json_t *result, const Call *call, const Exploration *found) {
  const GArray *loosened = call->options.loosened;
  if (!loosened || !writes_through_kept_pointer(call, found)) return;
  json_t *globals = json_object_get(result, "globals");
  json_object_set_new(globals, "complete", json_false());
  const uint64_t word = call->world->width / 8;
  for (size_t i = 0; i < loosened->len; i++) {
    const Extent extent = g_array_index(loosened, Extent, i);
    for (uint64_t at = align_up(extent.start, word); at + word <= extent.end; at += word)
      add_pointee(globals, call, at);
  }
}
