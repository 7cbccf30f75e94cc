/* The results of the system and its subsystems: their verdicts, what is taken on trust, and the diagram. */
#include "analysis/system/private.h"
#include <string.h>

typedef struct {
  Arena *arena;
  Terms *terms;
  GHashTable *verdicts; /* from a Component or System to the weakest verdict of its obligations */
  json_t *nodes, *edges;
} Describer;

static Verdict verdict_of(const Describer *describer, const void *subject) {
  return (Verdict)GPOINTER_TO_UINT(g_hash_table_lookup(describer->verdicts, subject));
}

static void weaken(const Describer *describer, const void *subject, Verdict verdict) {
  g_hash_table_insert(describer->verdicts, (void *)subject,
                      GUINT_TO_POINTER(verdict_weakest(verdict_of(describer, subject), verdict)));
}

static const char *node_name(const Describer *describer, const System *system, const char *name) {
  return arena_printf(describer->arena, "%s%s", system->prefix, name);
}

static json_t *add_node(const Describer *describer, const System *system, const char *name,
                        const char *kind) {
  char *parent = arena_string(describer->arena, system->prefix);
  if (*parent) parent[strlen(parent) - 1] = 0;
  json_t *node = json_pack("{s:s, s:s, s:s, s:s*}", "name", node_name(describer, system, name), "label", name,
                           "kind", kind, "parent", *parent ? parent : NULL);
  json_array_append_new(describer->nodes, node);
  return node;
}

/* A subsystem that is used more than once is drawn open only the first time. */
static bool is_drawn_open(const Describer *describer, const System *system, const Component *component) {
  return component->subsystem &&
         g_str_equal(component->subsystem->prefix,
                     arena_printf(describer->arena, "%s%s/", system->prefix, component->name));
}

static const char *source_node(const Describer *describer, const System *system, Term variable) {
  const Component *producer = producer_of(system, variable);
  char *name = arena_string(describer->arena, term_name(describer->terms, variable));
  if (producer && !is_drawn_open(describer, system, producer))
    return node_name(describer, system, producer->name);
  return node_name(describer, system, g_strdelimit(name, ".", '/'));
}

static void add_edges(const Describer *describer, const System *system, Term value, const char *wire,
                      const char *to) {
  g_autoptr(GArray) sources = free_variables(describer->terms, value);
  for (size_t i = 0; i < sources->len; i++)
    json_array_append_new(describer->edges,
                          json_pack("[s, o, s]",
                                    source_node(describer, system, g_array_index(sources, Term, i)),
                                    result_text("%s", wire), to));
}

static void draw_component(const Describer *describer, const System *system, const Component *component) {
  const Part *part = component->part;
  const char *name = node_name(describer, system, component->name);
  const char *kind = component->subsystem  ? "subsystem"
                     : !part               ? "delay"
                     : !part->unit->binary ? "contract"
                     : part->is_discovered ? "discovered"
                                           : "binary";
  result_set_verdict(add_node(describer, system, component->name, kind), verdict_of(describer, component));
  if (component->kind == COMPONENT_DELAY) add_edges(describer, system, *component->arguments, "next", name);
  for (size_t i = 0; i < component->parameter_count; i++) {
    const char *parameter = component->parameters[i].name;
    if (component->wires[i].id)
      add_edges(describer, system, component->wires[i], parameter,
                is_drawn_open(describer, system, component)
                    ? node_name(describer, component->subsystem, parameter)
                    : name);
  }
}

/* Its subsystems must have been drawn. */
static void draw_system(const Describer *describer, const System *system) {
  for (size_t i = 0; i < system->inputs->len; i++)
    add_node(describer, system, port_at(system->inputs, i)->name, "input");
  for (size_t i = 0; i < system->components->len; i++) {
    const Component *component = system->components->pdata[i];
    if (component->subsystem) weaken(describer, component, verdict_of(describer, component->subsystem));
    weaken(describer, system, verdict_of(describer, component));
    if (component->key) draw_component(describer, system, component);
  }
  for (size_t i = 0; i < system->outputs->len; i++) {
    const Parameter *output = port_at(system->outputs, i);
    add_node(describer, system, output->name, "output");
    add_edges(describer, system, output->value, output->name, node_name(describer, system, output->name));
  }
}

static void sum_up(json_t *overall, const Obligation *obligation) {
  const Verdict verdict = result_verdict(obligation->result);
  const json_t *own = json_object_get(obligation->result, "assumptions");
  json_t *tally = json_object_get(overall, "obligations"), *reused = json_object_get(overall, "reused");
  for (size_t i = 0; i < json_array_size(own); i++) {
    const char *sentence = json_string_value(json_array_get(own, i));
    json_array_append_new(
        json_object_get(overall, "assumptions"),
        obligation->component
            ? result_text("%s (%s%s)", sentence, obligation->system->prefix, obligation->component->name)
            : result_text("%s", sentence));
  }
  json_object_set_new(tally, verdict_name(verdict),
                      json_integer(json_integer_value(json_object_get(tally, verdict_name(verdict))) + 1));
  json_integer_set(reused,
                   json_integer_value(reused) + json_is_true(json_object_get(obligation->result, "cached")));
  if (verdict <= result_verdict(overall)) return;
  result_set_verdict(overall, verdict);
  json_object_set_new(overall, "weakest", json_string(obligation_name(obligation)));
  json_object_del(overall, "reason");
  if (result_string(obligation->result, "reason"))
    json_object_set_new(
        overall, "reason",
        result_text("%s: %s", obligation_name(obligation), result_string(obligation->result, "reason")));
}

static json_t *describe_subsystem(const Describer *describer, const System *whole, const System *system) {
  char *outer = arena_string(describer->arena, system->prefix);
  outer[strlen(outer) - 1] = 0;
  *(strrchr(outer, '/') ? strrchr(outer, '/') + 1 : outer) = 0;
  json_t *result = result_new(system->prefix, verdict_of(describer, system));
  json_object_update_new(result, json_pack("{s:s, s:s, s:o}", "kind", "subsystem", "parent",
                                           *outer ? outer : whole->name, "claim",
                                           result_text("%s meets its contract", system->name)));
  return result;
}

static json_t *describe_obligation(const Obligation *obligation) {
  for (const Condition *condition = obligation->conditions;
       condition < obligation->conditions + obligation->condition_count; condition++) {
    json_t *clause =
        json_pack("{s:s, s:s*, s:o, s:o, s:i}", "kind", obligation->component ? "requires" : "guarantee",
                  "name", condition->name, "text", result_text("%s", condition->text), "file",
                  result_text("%s", condition->place.file), "line", condition->place.line);
    const bool is_innocent =
        result_verdict(obligation->result) == VERDICT_VIOLATED && condition != obligation->broken;
    result_set_verdict(clause, is_innocent ? VERDICT_UNKNOWN : result_verdict(obligation->result));
    result_append(obligation->result, "clauses", clause);
  }
  return obligation->result;
}

void describe_argument(const Argument *argument, json_t *results) {
  g_autoptr(Arena) arena = arena_new();
  const System *whole = argument->systems->pdata[argument->systems->len - 1];
  const Describer describer = {arena, argument->session->terms, arena_pointer_table(arena), json_array(),
                               json_array()};
  json_t *overall = result_new(whole->name, VERDICT_PROVED);
  json_object_update_new(overall, json_pack("{s:s, s:[], s:{}, s:i, s:{s:o, s:o}}", "kind", "system",
                                            "assumptions", "obligations", "reused", 0, "diagram", "nodes",
                                            describer.nodes, "edges", describer.edges));
  json_array_append_new(results, overall);
  for (size_t i = 0; i < whole->assumptions->len; i++)
    result_append(overall, "assumptions",
                  result_text("%s", g_array_index(whole->assumptions, Condition, i).text));
  for (size_t i = 0; i < argument->obligations->len; i++) {
    const Obligation *obligation = argument->obligations->pdata[i];
    weaken(&describer, obligation->component ? (const void *)obligation->component : obligation->system,
           result_verdict(obligation->result));
    sum_up(overall, obligation);
    json_array_append(results, describe_obligation(obligation));
  }
  for (size_t i = 0; i < argument->systems->len; i++) {
    const System *system = argument->systems->pdata[i];
    draw_system(&describer, system);
    if (system != whole) json_array_append_new(results, describe_subsystem(&describer, whole, system));
  }
}
