/* A function's contract, in the terms of the system that it is wired into. */
#include "analysis/system/private.h"

typedef struct {
  Session *session;
  Terms *terms;
  Component *component;
  const Contract *contract;
  Renamer *renamer;
  json_t *result;
  bool has_environment; /* a set-up or devices */
  GArray *unknowns;     /* Term: the contract's variables that nothing in the architecture gives a value */
} Binding;

const Global *global_named(const Contract *contract, const char *name) {
  for (size_t i = 0; name && i < contract->global_count; i++)
    if (g_str_equal(contract->globals[i].name, name)) return &contract->globals[i];
  return NULL;
}

/* Downstream, a precondition is as good as a promise, since it is an obligation of its own. */
void add_demand(Terms *terms, Component *component, Renamer *renamer, Condition condition) {
  condition.sure = renamer_apply(renamer, condition.sure);
  condition.maybe = renamer_apply(renamer, condition.maybe);
  g_array_append_val(component->demands, condition);
  component->promise = term_and(terms, component->promise, condition.maybe);
}

static void promise(const Binding *binding, Term holds) {
  binding->component->promise = term_and(binding->terms, binding->component->promise, holds);
}

static const Usage *usage_named(const Part *part, const char *name) {
  for (size_t i = 0; part->usages && i < part->usages->len; i++)
    if (!g_strcmp0(g_array_index(part->usages, Usage, i).global, name))
      return &g_array_index(part->usages, Usage, i);
  return NULL;
}

static void bind_global(const Binding *binding, const Global *global) {
  const Usage *usage = usage_named(binding->component->part, global->name);
  const Window *cell = usage ? cell_holding(binding->component, usage) : NULL;
  if (!cell) g_array_append_val(binding->unknowns, global->address);
  if (!usage) return;
  renamer_set(binding->renamer, global->address,
              term_constant(binding->terms, term_width(binding->terms, global->address), usage->address));
  FOR_EACH (Window, window, binding->component->windows)
    if (window->kind == WINDOW_GLOBAL && g_str_equal(window->name, global->name))
      window->address = usage->address;
  if (cell && !global->type->is_const)
    result_append(binding->result, "assumptions",
                  term_operation(binding->terms, cell->before) == OP_CONSTANT
                      ? result_text("nothing writes %s", global->name)
                      : result_text("only the components write %s, in the order of the file", global->name));
}

static Term lies_within(Terms *terms, Term base, Term size, Term start, Term length) {
  const Term offset = term_sub(terms, base, start);
  return term_and(terms, term_binary(terms, OP_ULE, offset, length),
                  term_binary(terms, OP_ULE, size, term_sub(terms, length, offset)));
}

static bool is_in_a_buffer(const Binding *binding, const Validity *validity) {
  for (size_t i = 0; i < binding->contract->parameter_count; i++)
    if (binding->component->arguments[i].id && binding->contract->parameters[i].type->kind == TYPE_POINTER &&
        term_depends_on(binding->terms, validity->span.base, binding->contract->parameters[i].value))
      return true;
  return false;
}

static void bind_validity(const Binding *binding, const Validity *validity) {
  Terms *terms = binding->terms;
  if (!validity->is_granted) return;
  if (!is_in_a_buffer(binding, validity)) {
    g_array_append_val(binding->unknowns, validity->holds);
    if (binding->has_environment) renamer_set(binding->renamer, validity->holds, term_truth(terms, true));
    return;
  }
  const Term base = renamer_apply(binding->renamer, validity->span.base),
             size = renamer_apply(binding->renamer, validity->span.size);
  const unsigned width = term_width(terms, base);
  Term holds = term_with(terms, OP_EQ, size, 0);
  FOR_EACH (const Window, window, binding->component->windows)
    if (window->kind == WINDOW_BUFFER && validity->kind != VALID_FUNCTION &&
        (validity->kind == VALID_READ || !term_same(window->before, window->after)))
      holds = term_or(terms, holds,
                      lies_within(terms, base, size, term_constant(terms, width, window->address),
                                  term_constant(terms, width, window->size)));
  renamer_set(binding->renamer, validity->holds,
              term_and(terms, holds, span_is_aligned(terms, base, size, validity->pointee->alignment)));
}

static bool is_about_unknowns(const Binding *binding, const Clause *clause, bool only_values) {
  FOR_EACH (const Term, unknown, binding->unknowns)
    if ((!only_values || term_width(binding->terms, *unknown) > 1) &&
        term_depends_on(binding->terms, clause->holds, *unknown))
      return true;
  return false;
}

static bool is_about_wires(const Binding *binding, const Clause *clause) {
  for (size_t i = 0; i < binding->contract->parameter_count; i++)
    if (binding->component->arguments[i].id &&
        term_depends_on(binding->terms, clause->holds, binding->contract->parameters[i].value))
      return true;
  return false;
}

/* A precondition on the handles of a set-up, or on devices, is about the environment and not about wires. */
static void bind_precondition(const Binding *binding, const Clause *clause) {
  const bool is_open = is_about_unknowns(binding, clause, false),
             has_open_values = is_about_unknowns(binding, clause, true);
  const bool is_environments =
      binding->has_environment && has_open_values && !is_about_wires(binding, clause);
  if (is_environments || (binding->has_environment && is_open && !has_open_values))
    result_append(binding->result, "assumptions",
                  result_text("the set-up and devices keep %s", clause->text));
  if (is_environments) return;
  if (binding->has_environment ? has_open_values : is_open) binding->component->open_demand = clause->text;
  add_demand(binding->terms, binding->component, binding->renamer,
             condition_of_clause(binding->terms, clause, true));
}

static Term byte_in(const Binding *binding, Array memory, Term address) {
  return renamer_apply(binding->renamer, term_read(binding->terms, memory, address));
}

/* Whether an `assigns` clause rules out a write to the byte. */
static Term is_spared(const Binding *binding, Term address) {
  Terms *terms = binding->terms;
  Term spared = term_truth(terms, false);
  for (size_t i = 0; i < binding->contract->assigns_count; i++) {
    const Assigns *assigns = &binding->contract->assigns[i];
    if (assigns->is_open || assigns->clause.doubt.id) continue;
    Term outside = assigns->clause.trigger;
    for (const Span *span = assigns->spans; span < assigns->spans + assigns->span_count; span++)
      outside = term_and(terms, outside,
                         span->is_opaque
                             ? term_truth(terms, false)
                             : term_binary(terms, OP_ULE, term_with(terms, OP_ADD, span->size, span->padding),
                                           term_sub(terms, address, span->base)));
    spared = term_or(terms, spared, outside);
  }
  return renamer_apply(binding->renamer, spared);
}

/* Ties an output to the memory after the call, and that to the memory before where it is not assigned. */
static void bind_output(const Binding *binding, const Window *window) {
  Terms *terms = binding->terms;
  for (uint64_t i = 0; i < window->size; i++) {
    const Term address =
                   term_constant(terms, binding->component->part->unit->pointer_width, window->address + i),
               after = byte_in(binding, binding->contract->after, address);
    promise(binding, term_equal(terms, term_extract(terms, window->after, i * CHAR_BIT, CHAR_BIT), after));
    promise(binding,
            term_implies(terms, is_spared(binding, address),
                         term_equal(terms, after, byte_in(binding, binding->contract->before, address))));
  }
}

void bind_contract(Session *session, Component *component, Renamer *renamer, json_t *result) {
  const Contract *contract = component->part->contract;
  const SubjectOptions *options = &component->part->unit->options;
  g_autoptr(GArray) unknowns = g_array_new(false, false, sizeof(Term));
  const Binding binding = {
      session, session->terms, component, contract, renamer, result, options->setup || *options->devices,
      unknowns};
  renamer_set(renamer, contract->result, component->result);
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (!component->arguments[i].id) g_array_append_val(unknowns, contract->parameters[i].value);
  for (size_t i = 0; i < contract->global_count; i++) bind_global(&binding, &contract->globals[i]);
  FOR_EACH (const Window, window, component->windows) {
    if (window->kind == WINDOW_GLOBAL) continue;
    renamer_overlay(renamer, contract->before, window->address, window->before);
    renamer_overlay(renamer, contract->after, window->address, window->after);
  }
  for (size_t i = 0; i < contract->validity_count; i++) bind_validity(&binding, &contract->validities[i]);
  for (size_t i = 0; i < contract->requires_count; i++) bind_precondition(&binding, &contract->requires[i]);
  for (size_t i = 0; i < contract->ensures_count; i++)
    promise(&binding,
            renamer_apply(renamer, condition_of_clause(binding.terms, &contract->ensures[i], false).maybe));
  FOR_EACH (const Window, window, component->windows)
    if (window->kind != WINDOW_CELL && window->address && !term_same(window->before, window->after))
      bind_output(&binding, window);
}
