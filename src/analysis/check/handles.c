/* Opaque handles: a variable of the set-up file stands for every parameter of its type. */
#include "analysis/check/check_private.h"

static const char *unqualified(const char *spelling) {
  return g_str_has_prefix(spelling, "const ") ? spelling + sizeof "const" : spelling;
}

static bool same_spelling(const Type *a, const Type *b) {
  return g_str_equal(unqualified(a->spelling), unqualified(b->spelling));
}

static bool supplies(const Type *variable, const Type *parameter) {
  if (variable->kind != TYPE_POINTER || parameter->kind != TYPE_POINTER || parameter->target->size)
    return false;
  if (parameter->target->kind == TYPE_VOID)
    return !strchr(parameter->spelling, '*') && same_spelling(variable, parameter);
  const bool is_record = parameter->target->kind == TYPE_STRUCT || parameter->target->kind == TYPE_UNION;
  return is_record &&
         (same_spelling(variable, parameter) || same_spelling(variable->target, parameter->target));
}

static bool header_declares(const Subject *subject, const char *name) {
  size_t count;
  const Global *globals = contract_file_globals(subject->contracts, &count);
  for (size_t i = 0; i < count; i++)
    if (g_str_equal(globals[i].name, name)) return true;
  return false;
}

const Global *setup_handle(const Subject *subject, const Type *type, uint64_t *address) {
  size_t count = 0;
  const Global *globals = subject->setup ? contract_file_globals(subject->setup, &count) : NULL;
  Symbol symbol;
  for (size_t i = 0; i < count; i++)
    if (supplies(globals[i].type, type) && !header_declares(subject, globals[i].name) &&
        process_symbol(subject->process, globals[i].name, &symbol)) {
      if (address) *address = symbol.address;
      return &globals[i];
    }
  return NULL;
}

Term setup_argument(Call *call, const Parameter *parameter) {
  uint64_t address;
  const Global *handle = setup_handle(call->subject, parameter->type, &address);
  if (!handle) return NO_TERM;
  g_ptr_array_add(call->assumptions,
                  arena_printf(call->arena, "%s is the set-up's %s", parameter->name, handle->name));
  Value value = {0};
  memory_load(call->start->machine->memory, address, parameter->type->size, &value);
  return value_term(call->subject->terms, value, parameter->type->size * 8);
}
