/* The obligations of an architecture. */
#include "analysis/system/private.h"

static const char *const KIND_NAMES[] = {[OBLIGATION_CONTRACT] = "contract",
                                         [OBLIGATION_PRECONDITION] = "precondition",
                                         [OBLIGATION_GUARANTEE] = "guarantee",
                                         [OBLIGATION_ISOLATION] = "isolation",
                                         [OBLIGATION_PROTOCOL] = "protocol"};

static void release_result(void *obligation) { json_decref(((Obligation *)obligation)->result); }

Obligation *add_obligation(Argument *argument, ObligationKind kind, System *system, Component *component,
                           const char *name, const char *claim) {
  Arena *arena = argument->session->arena;
  Obligation *obligation = arena_adopt(arena, ARENA_NEW(arena, Obligation, 1), release_result);
  *obligation =
      (Obligation){kind, system, component,
                   .result = result_new(arena_printf(arena, "%s%s", system->prefix, name), VERDICT_PROVED)};
  json_object_update_new(obligation->result, json_pack("{s:s, s:o, s:s, s:s*}", "kind", KIND_NAMES[kind],
                                                       "claim", result_text("%s", claim), "parent",
                                                       *system->prefix ? system->prefix : system->name,
                                                       "component", component ? component->name : NULL));
  g_ptr_array_add(argument->obligations, obligation);
  return obligation;
}

void obligation_doubt(Obligation *obligation, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  result_set_verdict(obligation->result, VERDICT_UNKNOWN);
  json_object_set_new(obligation->result, "reason", result_text("%s", reason));
}

static Obligation *with_goal(Terms *terms, Obligation *obligation, const Condition *conditions,
                             size_t count) {
  obligation->conditions = conditions;
  obligation->condition_count = count;
  obligation->goal = term_truth(terms, true);
  for (size_t i = 0; i < count; i++) obligation->goal = term_and(terms, obligation->goal, conditions[i].sure);
  return obligation;
}

static void argue_goals(Argument *argument, System *system) {
  Session *session = argument->session;
  g_autoptr(GPtrArray) goals = g_ptr_array_new();
  for (size_t i = 0; i < system->components->len; i++) {
    Component *component = system->components->pdata[i];
    if (component->kind == COMPONENT_DELAY) continue;
    Obligation *obligation =
        add_obligation(argument, OBLIGATION_PRECONDITION, system, component,
                       arena_printf(session->arena, "%s.precondition", component->name),
                       arena_printf(session->arena, "%s gets what it requires", component->name));
    g_ptr_array_add(goals, with_goal(session->terms, obligation, (const Condition *)component->demands->data,
                                     component->demands->len));
  }
  for (size_t i = 0; i < system->guarantees->len; i++) {
    const Condition *guarantee = &g_array_index(system->guarantees, Condition, i);
    const char *name = guarantee->name ? arena_printf(session->arena, "guarantee %s", guarantee->name)
                                       : arena_printf(session->arena, "guarantee %zu", i + 1);
    g_ptr_array_add(
        goals, with_goal(session->terms,
                         add_obligation(argument, OBLIGATION_GUARANTEE, system, NULL, name, guarantee->text),
                         guarantee, 1));
  }
  prove_goals(session, system, goals);
}

static bool check_given_contracts(Argument *argument, GError **error) {
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  for (size_t i = 0; i < argument->systems->len; i++) {
    const GPtrArray *components = ((const System *)argument->systems->pdata[i])->components;
    for (size_t j = 0; j < components->len; j++) {
      Part *part = ((const Component *)components->pdata[j])->part;
      if (part && part->unit->binary && !part->is_discovered) g_ptr_array_add(parts, part);
    }
  }
  return check_parts(argument->session, parts, error);
}

Argument *argue(Session *session, const char *path, GHashTable *texts, GError **error) {
  Argument *argument = ARENA_NEW(session->arena, Argument, 1);
  *argument = (Argument){session, texts, arena_table(session->arena), arena_list(session->arena),
                         arena_list(session->arena)};
  if (!read_architecture(argument, path, error) || !check_given_contracts(argument, error)) return NULL;
  place_cells(argument);
  for (size_t i = 0; i < argument->systems->len; i++) {
    System *system = argument->systems->pdata[i];
    if (!assume_contracts(argument, system, error)) return NULL;
    argue_goals(argument, system);
    if (!argue_protocols(argument, system, error)) return NULL;
  }
  argue_isolation(argument);
  return argument;
}
