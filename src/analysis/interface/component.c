/* A component's methods and moves. */
#include "analysis/check/signature.h"
#include "analysis/interface/component_private.h"
#include "analysis/interface/terms.h"
#include "base/containers.h"
#include <string.h>

Component *component_new(Subject *subject, Labels *labels, const Type *object, Budget *budget,
                         GError **error) {
  Arena *arena = arena_new();
  g_autoptr(Component) component = ARENA_NEW(arena, Component, 1);
  const Array memory = array_new(subject->terms, machine_width(process_machine(subject->process)), "memory");
  World *world =
      arena_adopt(arena, world_new(subject->process, subject->solver, memory), (GDestroyNotify)world_free);
  g_array_append_vals(world->devices, subject->devices->data, subject->devices->len);
  *component = (Component){.subject = subject,
                           .terms = subject->terms,
                           .solver = subject->solver,
                           .arena = arena,
                           .budget = budget,
                           .world = world,
                           .snapshot = arena_adopt(arena, state_new(world), (GDestroyNotify)state_free),
                           .buffer_contents = arena_array(arena, sizeof(Array)),
                           .leftovers = arena_list(arena),
                           .methods = arena_list(arena),
                           .recalls = arena_array(arena, sizeof(Recall)),
                           .labels = labels,
                           .moves = arena_list(arena),
                           .notes = json_object()};
  if (!arguments_lay_out(component, object, error)) return NULL;
  component->stores = stores_new(component->snapshot, component->buffers, arena);
  g_autoptr(GArray) imports = process_list(subject->process, LIST_IMPORTS);
  for (size_t i = 0; i < imports->len; i++)
    component_stand_in(component, g_array_index(imports, Symbol, i).name);
  return g_steal_pointer(&component);
}

void component_free(Component *component) {
  if (!component) return;
  json_decref(component->notes);
  arena_free(component->arena);
}

void component_assume(const Component *component, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *sentence = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  result_append(component->notes, "assumptions", result_text("%s", sentence));
}

const char *component_symbol(const Component *component, const char *function) {
  const Contract *contract = contract_file_lower(component->subject->contracts, function, NULL);
  return contract ? contract->symbol : function;
}

bool component_defines(const Component *component, const char *function) {
  Symbol symbol;
  return process_function(component->subject->process, component_symbol(component, function), &symbol, NULL);
}

bool component_imports(const Component *component, const char *function) {
  g_autoptr(GArray) imports = process_list(component->subject->process, LIST_IMPORTS);
  const char *name = component_symbol(component, function);
  for (size_t i = 0; i < imports->len; i++)
    if (g_str_equal(g_array_index(imports, Symbol, i).name, name)) return true;
  return false;
}

static Term domain_of(const Component *component, const Method *method) {
  Terms *terms = component->terms;
  const Contract *contract = method->contract;
  Term domain = term_truth(terms, true);
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (contract->parameters[i].type->kind == TYPE_BOOL)
      domain = term_and(terms, domain, term_with(terms, OP_ULE, contract->parameters[i].value, 1));
  for (size_t i = 0; i < contract->requires_count; i++)
    if (method_can_guard(component, method, contract->requires[i].holds))
      domain = term_and(terms, domain, contract->requires[i].holds);
  return domain;
}

static bool adopt_contract(Component *component, Method *method, const Contract *contract, GError **error) {
  method->contract = contract;
  method->parameter_count = contract->parameter_count;
  method->signature = signature_of(contract->type, component->arena);
  if (contract->unsupported)
    result_append(component->notes, "warnings",
                  result_text("the contract of %s was left out: %s", method->name, contract->unsupported));
  if (contract->requires_count)
    component_assume(component, "the arguments of %s meet its precondition", method->name);
  if (!arguments_plan(component, method, error)) return false;
  method->domain = domain_of(component, method);
  return solver_may_hold(component->solver, NULL, method->domain, NULL) != ANSWER_NO ||
         error_at(error, contract->place, "no arguments meet the precondition of %s", method->name);
}

Method *component_method(const Component *component, const char *function) {
  for (size_t i = 0; i < component->methods->len; i++)
    if (g_str_equal(((Method *)component->methods->pdata[i])->name, function))
      return component->methods->pdata[i];
  return NULL;
}

bool component_add_method(Component *component, const char *function, GError **error) {
  if (component_method(component, function)) return true;
  Subject *subject = component->subject;
  const bool is_declared = contract_file_lower_only(subject->contracts, function, "", function, NULL);
  const Contract *contract = is_declared ? contract_file_lower(subject->contracts, function, error) : NULL;
  if (is_declared && !contract) return false;
  const char *name = component_symbol(component, function);
  Symbol symbol;
  const bool is_linked =
      !component_defines(component, function) && process_symbol(subject->process, name, &symbol);
  if (!is_linked && !process_function(subject->process, name, &symbol, error)) return false;
  Method *method = ARENA_NEW(component->arena, Method, 1);
  *method = (Method){.name = arena_string(component->arena, function),
                     .address = symbol.address,
                     .domain = term_truth(component->terms, true),
                     .errors = arena_list(component->arena),
                     .inputs = arena_list(component->arena)};
  g_ptr_array_add(component->methods, method);
  return !contract || adopt_contract(component, method, contract, error);
}

bool component_add_methods(Component *component, const char *const *functions, GError **error) {
  ContractFile *header = component->subject->contracts;
  const bool are_named = functions && *functions;
  for (const char *const *name = are_named ? functions : contract_file_functions(header, false); *name;
       name++) {
    if (are_named && !contract_file_lower(header, *name, error)) return false;
    if ((are_named || component_defines(component, *name)) && !component_add_method(component, *name, error))
      return false;
  }
  return component_settle(component, error);
}

bool component_add_error(Component *component, const char *condition, GError **error) {
  const size_t length = strspn(condition, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
  g_autofree char *function = length && condition[length] == ':' ? g_strndup(condition, length) : NULL;
  g_autofree char *clause = g_strdup_printf("ensures %s;", function ? condition + length + 1 : condition);
  g_autoptr(GError) failure = NULL;
  bool applies = false;
  for (size_t i = 0; i < component->methods->len; i++) {
    const Method *method = component->methods->pdata[i];
    if (function && !g_str_equal(function, method->name)) continue;
    const Contract *contract = contract_file_lower_only(component->subject->contracts, method->name, clause,
                                                        "--error", failure ? NULL : &failure);
    if (!contract) continue;
    if (contract->unsupported || contract->validity_count || contract->ensures_count != 1)
      return error_set(error, "--error %s: %s", condition,
                       contract->unsupported ? contract->unsupported
                                             : "expected one condition, on values alone");
    g_ptr_array_add(method->errors, (Contract *)contract);
    applies = true;
  }
  if (applies) return true;
  return failure ? error_set(error, "%s", failure->message)
                 : error_set(error, "--error %s: the interface has no function %s", condition, function);
}

const ComponentMove *component_add_move(Component *component, Label label, Method *method, Term guard,
                                        Recall recall) {
  if (component->moves->len <= label) g_ptr_array_set_size(component->moves, (int)label + 1);
  return component->moves->pdata[label] = arena_copy(
             component->arena, &(ComponentMove){label, method, guard, recall}, sizeof(ComponentMove));
}

const Term *method_inputs(Component *component, Method *method, unsigned position) {
  while (method->inputs->len <= position) {
    Term *inputs = ARENA_NEW(component->arena, Term, method->parameter_count);
    for (size_t i = 0; i < method->parameter_count; i++) {
      const Parameter *parameter = &method->contract->parameters[i];
      inputs[i] = method->inputs->len
                      ? term_variable(component->terms, term_width(component->terms, parameter->value),
                                      parameter->name)
                      : parameter->value;
    }
    g_ptr_array_add(method->inputs, inputs);
  }
  return method->inputs->pdata[position];
}

static bool is_free_parameter(const Method *method, Term term) {
  for (size_t i = 0; method && i < method->parameter_count; i++)
    if (term_same(method->contract->parameters[i].value, term)) return method->sources[i].kind == SOURCE_FREE;
  return false;
}

bool method_can_guard(const Component *component, const Method *method, Term condition) {
  g_autoptr(GArray) leaves = term_leaves(component->terms, condition);
  for (size_t i = 0; i < leaves->len; i++)
    if (!is_free_parameter(method, g_array_index(leaves, Term, i))) return false;
  return true;
}

bool component_chooses(const Component *component, const Method *method, Term leaf) {
  if (term_operation(component->terms, leaf) != OP_READ) return is_free_parameter(method, leaf);
  const uint32_t array = term_array(component->terms, leaf).id;
  return array == component->world->fresh.id ||
         (component->buffer_contents->len && array == g_array_index(component->buffer_contents, Array, 0).id);
}

const char *component_describe(Component *component, const ComponentMove *move, const Ending *ending) {
  const char *name = move->method ? move->method->name : labels_name(component->labels, move->label);
  g_autofree char *where =
      ending->instruction ? process_describe(component->subject->process, ending->instruction) : NULL;
  return arena_printf(component->arena, "%s %s%s%s", name, ending->what, where ? " at " : "",
                      where ? where : "");
}

void component_conclude(const Component *component, json_t *result) {
  json_object_update(result, component->notes);
  if (!component->shortfall || result_verdict(result) == VERDICT_VIOLATED) return;
  result_set_verdict(result, verdict_weakest(result_verdict(result),
                                             component->is_stuck ? VERDICT_UNKNOWN : VERDICT_BOUNDED));
  const char *earlier = result_string(result, "reason");
  json_object_set_new(result, "reason",
                      result_text("%s%ssome calls were not followed to their end: %s", earlier ? earlier : "",
                                  earlier ? "; " : "", component->shortfall));
}
