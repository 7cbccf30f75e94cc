/* What each component demands and promises, in the terms of the system that it is wired into. */
#include "analysis/system/private.h"

enum { NEAREST_TRUSTED = 8 };

GPtrArray *cone_near(Terms *terms, const System *system, Term term, size_t enough) {
  GPtrArray *cone = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) variables = free_variables(terms, term);
  for (size_t i = 0; i < variables->len; i++) {
    Component *producer = producer_of(system, g_array_index(variables, Term, i));
    if (producer && g_hash_table_add(seen, producer)) g_ptr_array_add(cone, producer);
  }
  for (size_t i = 0; i < cone->len && cone->len < enough; i++) {
    const GPtrArray *upstream = ((const Component *)cone->pdata[i])->upstream;
    for (size_t j = 0; j < upstream->len; j++)
      if (g_hash_table_add(seen, upstream->pdata[j])) g_ptr_array_add(cone, upstream->pdata[j]);
  }
  return cone;
}

const Path *with_promises(Solver *solver, const Path *path, const GPtrArray *components) {
  for (size_t i = 0; i < components->len; i++)
    path = path_and(solver, path, ((const Component *)components->pdata[i])->promise);
  return path;
}

static const Path *context_of(Session *session, const System *system, const Component *component,
                              size_t enough) {
  const Path *path = path_and(session->solver, NULL, system->assumed);
  for (size_t i = 0; i < component->parameter_count; i++) {
    g_autoptr(GPtrArray) cone = component->wires[i].id
                                    ? cone_near(session->terms, system, component->wires[i], enough)
                                    : g_ptr_array_new();
    path = with_promises(session->solver, path, cone);
  }
  return path;
}

/* Discovery may assume the ranges that the contracts upstream leave for its arguments. */
static bool discover_in_context(Session *session, const System *system, Component *component,
                                GError **error) {
  const Path *context = context_of(session, system, component, SIZE_MAX);
  g_autoptr(GString) given = g_string_new("");
  for (size_t i = 0; i < component->parameter_count; i++) {
    const Parameter *parameter = &component->parameters[i];
    if (!type_is_integral(parameter->type) || parameter->type->size > sizeof(uint64_t)) continue;
    if (solver_may_hold(session->solver, context, term_truth(session->terms, true), &(const Model *){NULL}) !=
        ANSWER_YES)
      break;
    const char *range =
        range_text(session, parameter->name, parameter->type,
                   extremes_on(session, context, component->arguments[i], parameter->type->is_signed));
    if (range) g_string_append_printf(given, "%s%s", given->len ? " && " : "", range);
  }
  component->part = part_in_context(session, component->part, arena_string(session->arena, given->str));
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  g_ptr_array_add(parts, component->part);
  return check_parts(session, parts, error);
}

/* Its inner wires become values of which only the guarantees are known. */
static void assume_subsystem(Terms *terms, Component *component, Renamer *renamer) {
  const System *subsystem = component->subsystem;
  for (size_t i = 0; i < subsystem->assumptions->len; i++)
    add_demand(terms, component, renamer, g_array_index(subsystem->assumptions, Condition, i));
  for (size_t i = 0; i < subsystem->guarantees->len; i++)
    component->promise =
        term_and(terms, component->promise,
                 renamer_apply(renamer, g_array_index(subsystem->guarantees, Condition, i).maybe));
  for (size_t i = 0; i < subsystem->outputs->len; i++)
    component->promise = term_and(terms, component->promise,
                                  term_equal(terms, port_at(component->outputs, i)->value,
                                             renamer_apply(renamer, port_at(subsystem->outputs, i)->value)));
}

static Obligation *add_contract_obligation(Argument *argument, System *system, Component *component) {
  Arena *arena = argument->session->arena;
  const Part *part = component->part;
  const char *claim = part->unit->binary
                          ? arena_printf(arena, "%s in %s meets its %scontract", part->function,
                                         part->unit->binary, part->is_discovered ? "discovered " : "")
                          : arena_printf(arena, "%s will meet its contract", part->function);
  Obligation *obligation = add_obligation(argument, OBLIGATION_CONTRACT, system, component,
                                          arena_printf(arena, "%s.contract", component->name), claim);
  if (!part->result) return obligation;
  json_auto_t *checked = json_deep_copy(part->result);
  json_object_set(obligation->result, "function", json_object_get(checked, "name"));
  json_object_del(checked, "name");
  json_object_del(checked, "recommendations");
  json_object_del(checked, "usages");
  json_object_update(obligation->result, checked);
  json_object_set_new(obligation->result, "cached", json_boolean(part->was_cached));
  return obligation;
}

static bool assume_inputs(Session *session, System *system, GError **error) {
  const Path *path = NULL;
  const Model *model;
  for (size_t i = 0; i < system->assumptions->len; i++)
    system->assumed =
        term_and(session->terms, system->assumed, g_array_index(system->assumptions, Condition, i).maybe);
  if (solver_may_hold(session->solver, NULL, system->assumed, &model) != ANSWER_NO) return true;
  size_t culprit = 0;
  for (; culprit + 1 < system->assumptions->len; culprit++) {
    const Term holds = g_array_index(system->assumptions, Condition, culprit).maybe;
    if (solver_may_hold(session->solver, path, holds, &model) == ANSWER_NO) break;
    path = path_and(session->solver, path, holds);
  }
  return yaml_error(error, yaml_value(yaml_get(system->node, "assumptions"), culprit),
                    "the assumptions are contradictory: no input meets this one%s",
                    culprit ? " and those before it" : "");
}

bool assume_contracts(Argument *argument, System *system, GError **error) {
  Session *session = argument->session;
  Budget budget = session_budget(session);
  solver_set_budget(session->solver, &budget);
  bool is_sound = assume_inputs(session, system, error);
  for (size_t i = 0; i < system->components->len && is_sound; i++) {
    Component *component = system->components->pdata[i];
    budget = session_budget(session);
    component->promise = term_truth(session->terms, true);
    if (component->part && component->part->is_discovered &&
        !(is_sound = discover_in_context(session, system, component, error)))
      break;
    g_autoptr(Arena) arena = arena_new();
    Renamer *renamer = renamer_new(arena, session->terms);
    for (size_t j = 0; j < component->parameter_count; j++)
      renamer_set(renamer, component->parameters[j].value, component->arguments[j]);
    if (component->subsystem) assume_subsystem(session->terms, component, renamer);
    if (!component->part) continue;
    Obligation *obligation = add_contract_obligation(argument, system, component);
    bind_contract(session, component, renamer, obligation->result);
    if (!component->part->unit->binary)
      trust_contract(session, context_of(session, system, component, NEAREST_TRUSTED), component, obligation);
    component->rests_on_state =
        component->windows->len && result_verdict(obligation->result) == VERDICT_BOUNDED;
  }
  solver_set_budget(session->solver, NULL);
  return is_sound;
}
