/* Says what a replay did wrong, and where. */
#include "analysis/check/check_private.h"
#include "analysis/check/listing.h"
#include <string.h>

char *fate_describe(const Call *call, const Fate *fate) {
  if (!fate->instruction) return g_strdup_printf("it %s", fate->what);
  g_autofree char *place = process_describe(call->subject->process, fate->instruction);
  return g_strdup_printf("it %s at %s", fate->what, place);
}

json_t *clause_describe(const Clause *clause) {
  return json_pack("{s:s, s:s*, s:s*, s:o, s:o, s:i}", "kind", clause->kind, "name", clause->name, "behavior",
                   clause->behavior, "text", result_text("%s", clause->text), "file",
                   result_text("%s", clause->place.file), "line", clause->place.line);
}

static json_t *describe_instruction(const Call *call, uint64_t address) {
  Process *process = call->subject->process;
  g_autofree char *place = process_describe(process, address);
  g_autofree char *text = machine_disassemble(call->start->machine, address, NULL);
  json_t *instruction =
      json_pack("{s:o, s:o}", "place", result_text("%s", place), "text", result_text("%s", text));
  const Place source = process_source(process, address);
  if (source.file)
    json_object_update_new(
        instruction, json_pack("{s:o, s:i}", "file", result_text("%s", source.file), "line", source.line));
  return instruction;
}

/* The one result that the contract allows on these inputs, or NULL if it allows none or several. */
static json_t *wanted_result(const Call *call, const Model *model, const Fate *fate) {
  const Contract *contract = call->function.contract;
  Terms *terms = call->subject->terms;
  if (!contract->result.id || term_width(terms, contract->result) > 64 || contract->validity_count ||
      contract->global_count)
    return NULL;
  g_autoptr(Substitution) inputs = substitution_new(terms, NULL, NULL);
  for (size_t i = 0; i < contract->parameter_count; i++)
    substitution_add(inputs, contract->parameters[i].value, model_evaluate(model, call->arguments[i]));
  const Path *allowed = NULL;
  for (size_t i = 0; i < contract->ensures_count; i++)
    allowed = path_and(call->world->solver, allowed, substitution_apply(inputs, contract->ensures[i].holds));
  uint64_t value;
  size_t count;
  if (solver_values(call->world->solver, allowed, contract->result, &value, 1, &count) != ANSWER_YES ||
      !count || value == model_word(model, fate->result))
    return NULL;
  return witness_value(call, model, contract->type->target,
                       term_constant(terms, term_width(terms, contract->result), value));
}

/* "calls", "p + 4" or "0x40012004" */
static char *describe_address(const Call *call, const Model *model, uint64_t address) {
  enum { NEARBY = 256 };

  if (memory_mapping(call->start->machine->memory, address))
    return process_describe(call->subject->process, address);
  const char *name = NULL;
  int64_t nearest = 0;
  g_autoptr(GArray) buffers = witness_buffers(call, model);
  for (size_t i = 0; i < buffers->len; i++) {
    const Buffer *buffer = &g_array_index(buffers, Buffer, i);
    const int64_t offset = word_signed(address - buffer->address, call->world->width);
    const bool is_near = offset >= -NEARBY && offset <= (int64_t)buffer->size + NEARBY;
    if (!is_near || (name && (uint64_t)offset >= (uint64_t)nearest)) continue;
    name = buffer->validity->text;
    nearest = offset;
  }
  return name ? g_strdup_printf("byte %" G_GINT64_FORMAT " of %s", nearest, name)
              : g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);
}

static void describe_return(GString *message, const Call *call, const Model *model, const json_t *witness,
                            const Failure *failure) {
  const char *result = result_string(witness, "result");
  g_string_append_printf(message, " returns%s%s", result ? " " : "", result ? result : "");
  json_auto_t *wanted = wanted_result(call, model, failure->fate);
  if (wanted)
    g_string_append_printf(message, "; the contract wants %s", json_string_value(wanted));
  else
    g_string_append(message, ", which breaks the contract");
}

/* An access that starts in a buffer goes wrong where that ends. */
static uint64_t first_invalid(const Call *call, const Model *model, uint64_t address, bool is_write) {
  g_autoptr(GArray) buffers = witness_buffers(call, model);
  for (size_t i = 0; i < buffers->len; i++) {
    const Buffer *buffer = &g_array_index(buffers, Buffer, i);
    if (address - buffer->address < buffer->size && (!is_write || buffer->validity->kind == VALID_WRITE))
      return buffer->address + buffer->size;
  }
  return address;
}

static void describe_fault(GString *message, json_t *result, const Call *call, const Model *model,
                           const Failure *failure, const Failure *symbolic) {
  const Fate *fate = failure->fate;
  g_autofree char *place = process_describe(call->subject->process, fate->instruction);
  const uint64_t address = fate->address.id ? first_invalid(call, model, model_word(model, fate->address),
                                                            g_str_has_prefix(fate->what, "writes"))
                                            : 0;
  g_autofree char *target = fate->address.id ? describe_address(call, model, address) : NULL;
  if (target && g_str_has_prefix(target, "byte ") && strstr(fate->what, "unmapped"))
    g_string_append_printf(message, " %s %s, which is not valid, at %s",
                           g_str_has_prefix(fate->what, "reads") ? "reads" : "writes", target, place);
  else
    g_string_append_printf(message, " %s at %s", fate->what, place);
  const bool is_fixed = symbolic->kind == FAILURE_FAULT && symbolic->fate->address.id &&
                        term_is_constant(call->subject->terms, symbolic->fate->address, NULL);
  if (is_fixed && address >= PAGE_BYTES && !memory_mapping(call->start->machine->memory, address))
    result_append(result, "hints",
                  result_text("if 0x%" G_GINT64_MODIFIER
                              "x is a device register, add --device 0x%" G_GINT64_MODIFIER "x:1024",
                              address, address & -(uint64_t)1024));
}

typedef struct {
  const Call *call;
  const char *cause;
} Uncontrolled;

static bool find_uncontrolled(void *context, Term term) {
  Uncontrolled *search = context;
  const World *world = search->call->world;
  if (term_operation(world->terms, term) != OP_READ) return true;
  const Array array = term_array(world->terms, term);
  if (array.id == world->heap_contents.id) search->cause = "uninitialised heap memory";
  if (array.id == memory_mapping(search->call->start->machine->memory, world->stack.start)->arbitrary.id)
    search->cause = "uninitialised stack memory";
  return true;
}

json_t *finding_add(json_t *result, const Call *call, const Model *model, const Exploration *replay,
                    const Failure *failure, const Failure *symbolic) {
  static const char *const kinds[] = {
      [FAILURE_ENSURES] = "ensures", [FAILURE_ASSIGNS] = "assigns",           [FAILURE_FAULT] = "fault",
      [FAILURE_STACK] = "stack",     [FAILURE_INSTRUCTIONS] = "instructions", [FAILURE_CLAIM] = "behaviors"};
  json_t *witness = witness_describe(call, model, replay);
  g_autoptr(GString) message = g_string_new(result_string(witness, "call"));
  uint64_t instruction = 0;
  if (failure->kind == FAILURE_ENSURES) {
    describe_return(message, call, model, witness, failure);
  } else if (failure->kind == FAILURE_FAULT) {
    describe_fault(message, result, call, model, failure, symbolic);
    instruction = failure->fate->instruction;
  } else if (failure->kind == FAILURE_ASSIGNS) {
    instruction = failure->touch->instruction;
    g_autofree char *target = describe_address(call, model, model_word(model, failure->touch->address));
    g_autofree char *place = process_describe(call->subject->process, instruction);
    g_string_append_printf(message, " writes to %s at %s, which the contract does not allow", target, place);
  } else if (failure->kind == FAILURE_STACK) {
    g_string_append_printf(message, " uses %" G_GUINT64_FORMAT " bytes of stack, more than --max-stack",
                           replay->stack_depth);
  } else if (failure->kind == FAILURE_INSTRUCTIONS) {
    g_string_append_printf(message,
                           " executes %" G_GUINT64_FORMAT " instructions, more than --max-instructions",
                           model_word(model, state_instructions(failure->fate->state)));
  } else {
    g_string_append(message, g_str_equal(failure->clause->kind, "complete")
                                 ? " belongs to no behaviour"
                                 : " belongs to several behaviours");
  }
  json_t *finding = result_add_finding(
      result, failure->clause ? failure->clause->place : call->function.contract->place, message->str);
  json_object_update_new(finding, json_pack("{s:s, s:o}", "kind", kinds[failure->kind], "witness", witness));
  if (failure->clause) json_object_set_new(finding, "clause", clause_describe(failure->clause));
  if (instruction) json_object_set_new(finding, "instruction", describe_instruction(call, instruction));
  if (call->subject->options.list_code)
    json_object_set_new(finding, "listing", listing_describe(call, instruction));
  Uncontrolled uncontrolled = {call, NULL};
  if (symbolic->condition.id)
    term_visit(call->subject->terms, symbolic->condition, find_uncontrolled, &uncontrolled);
  if (uncontrolled.cause) json_object_set_new(witness, "depends_on", json_string(uncontrolled.cause));
  if (!json_object_get(result, "witness")) json_object_set(result, "witness", witness);
  return finding;
}
