#include "analysis/conform/tests.h"
#include "analysis/interface/runs.h"
#include "base/containers.h"
#include <string.h>

/* Counters make stores endless, so each state of the two automata is gone on from only so often. */
enum { VISITS_PER_STATE = 64, MOST_SOURCES = 64 };

typedef struct {
  Run run;
  unsigned length;
  size_t parent;
  Label label;
} Prefix;

typedef struct {
  Stage *stage;
  GArray *prefixes;
  GHashTable *covered; /* Edges of the assumption */
  GHashTable *stores, *visits;
  Suite suite;
} Covering;

static void spell(const Covering *covering, size_t prefix, Label last, Trace *word) {
  numbers_add(word, last);
  for (; prefix; prefix = g_array_index(covering->prefixes, Prefix, prefix).parent)
    numbers_add(word, g_array_index(covering->prefixes, Prefix, prefix).label);
  numbers_reverse(word);
}

static void cover_event(Covering *covering, size_t prefix, Label label, const Event *event, Term ending) {
  const Component *component = covering->stage->component;
  const Lts *assumption = covering->stage->assumption.lts;
  Terms *terms = component->terms;
  const Term happens = term_and(terms, ending, event->condition);
  uint64_t sources[MOST_SOURCES];
  size_t count;
  if (solver_values(component->solver, path_and(component->solver, NULL, happens), event->source, sources,
                    MOST_SOURCES, &count) != ANSWER_YES)
    return;
  for (size_t i = 0; i < count; i++) {
    const Edge *edge =
        sources[i] < assumption->states ? lts_find_edge(assumption, sources[i], event->label) : NULL;
    if (!edge || g_hash_table_contains(covering->covered, edge)) continue;
    g_auto(Trace) word = {0};
    spell(covering, prefix, label, &word);
    const Scenario *scenario = scenario_play(
        covering->stage, &word, term_and(terms, happens, term_with(terms, OP_EQ, event->source, sources[i])));
    if (!scenario) continue;
    LtsState state = assumption->initial;
    for (const Act *act = scenario->acts; act < scenario->acts + scenario->count; act++)
      for (size_t j = 0; j < act->action_count && state != STATE_NONE; j++) {
        const Edge *taken = lts_find_edge(assumption, state, act->actions[j]);
        if (taken) g_hash_table_add(covering->covered, (Edge *)taken);
        state = rule_step(&covering->stage->assumption, state, act->actions[j]);
      }
    g_ptr_array_add(covering->suite.scenarios, (Scenario *)scenario);
  }
}

static bool is_worth_a_visit(const Covering *covering, const Store *store) {
  const Component *component = covering->stage->component;
  void *ghost = GUINT_TO_POINTER(store_value(component->stores, store, component->ghost).id);
  const unsigned visits = GPOINTER_TO_UINT(g_hash_table_lookup(covering->visits, ghost));
  if (visits == VISITS_PER_STATE || !g_hash_table_add(covering->stores, (Store *)store)) return false;
  g_hash_table_insert(covering->visits, ghost, GUINT_TO_POINTER(visits + 1));
  return true;
}

static void extend(Covering *covering, size_t prefix, const ComponentMove *move) {
  Stage *stage = covering->stage;
  Component *component = stage->component;
  const Prefix from = g_array_index(covering->prefixes, Prefix, prefix);
  g_autoptr(GArray) endings = component_call(component, move,
                                             &(Occasion){from.run.store, from.run.path, from.length + 1,
                                                         .unwind = component->subject->options.unwind});
  g_autoptr(GArray) events = g_array_copy(stage->events);
  for (size_t i = 0; i < endings->len; i++) {
    const Ending *ending = &g_array_index(endings, Ending, i);
    if (ending->kind == ENDING_UNEXPLORED) continue;
    const Prefix next = {{ending->store, path_and(component->solver, from.run.path, ending->condition)},
                         from.length + 1,
                         prefix,
                         move->label};
    for (size_t j = 0; j < events->len; j++)
      cover_event(covering, prefix, move->label, &g_array_index(events, Event, j),
                  path_since(component->solver, next.run.path, NULL));
    if (ending->store && is_worth_a_visit(covering, ending->store))
      g_array_append_val(covering->prefixes, next);
  }
}

static bool starts_with(const Scenario *whole, const Scenario *part) {
  for (size_t i = 0; i < part->count; i++) {
    const Act *ours = &whole->acts[MIN(i, whole->count - 1)], *theirs = &part->acts[i];
    if (i >= whole->count || ours->move != theirs->move || ours->action_count != theirs->action_count ||
        memcmp(ours->actions, theirs->actions, ours->action_count * sizeof(Label)) != 0)
      return false;
  }
  return true;
}

static void drop_prefixes(GPtrArray *scenarios) {
  for (size_t i = scenarios->len; i--;) {
    size_t later = i + 1;
    while (later < scenarios->len && !starts_with(scenarios->pdata[later], scenarios->pdata[i])) later++;
    if (later < scenarios->len) g_ptr_array_remove_index(scenarios, i);
  }
}

Suite suite_generate(Stage *stage) {
  Component *component = stage->component;
  g_autoptr(GArray) prefixes = g_array_new(false, false, sizeof(Prefix));
  g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL), stores = g_hash_table_new(NULL, NULL),
                        visits = g_hash_table_new(NULL, NULL);
  Covering covering = {stage, prefixes, covered, stores, visits, {arena_list(component->arena), 0}};
  g_array_append_vals(prefixes, &(Prefix){.run.store = stores_initial(component->stores)}, 1);
  for (size_t i = 0;
       i < prefixes->len && g_hash_table_size(covered) < lts_edge_count(stage->assumption.lts) &&
       !budget_exhausted(component->budget);
       i++)
    FOR_EACH_LABEL (label, stage->moves) extend(&covering, i, component_move(component, label));
  drop_prefixes(covering.suite.scenarios);
  covering.suite.covered = g_hash_table_size(covered);
  return covering.suite;
}
