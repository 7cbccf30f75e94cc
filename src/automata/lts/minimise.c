#include "automata/lts/minimise.h"
#include "automata/lts/components.h"
#include "automata/lts/failures_private.h"
#include "automata/lts/partition_private.h"
#include "automata/lts/transform.h"
#include <string.h>

/* Labels that stand for what a state is, and not for a step, while states are compared. */
typedef struct {
  Label diverges, ended, silent;
} Markers;

static Markers markers_for(const Lts *lts) {
  const Label unused = lts->alphabet->words * 64 + 1;
  return (Markers){unused, unused + 1, unused + 2};
}

/* Contracts silent cycles, so that each silent edge leads to a lower state, and turns facts into loops. */
static Lts *contract(const Lts *lts, const Markers *markers, Equivalence equivalence, LtsState *component) {
  LtsBuilder builder = {.states = lts_components(lts, FOLLOW_SILENT_EDGES, component)};
  for (LtsState state = 0; state < lts->states; state++) {
    const LtsState source = component[state];
    if (lts_has_ended(lts, state)) lts_add_edge(&builder, source, markers->ended, source);
    FOR_EACH_EDGE (edge, lts, state) {
      const LtsState target = edge->target == STATE_ERROR ? STATE_ERROR : component[edge->target];
      if (edge->label != LABEL_TAU || target != source)
        lts_add_edge(&builder, source, edge->label, target);
      else if (equivalence == EQUIVALENCE_DIVERGENCE)
        lts_add_edge(&builder, source, markers->diverges, source);
    }
  }
  return lts_build(&builder, component[lts->initial], NULL);
}

/* Turns the markers' loops back into facts. */
static Lts *restore(const Lts *marked, const Markers *markers, const Lts *original) {
  g_autoptr(Lts) lts = lts_reachable(marked);
  LtsBuilder builder = {.states = lts->states, .can_end = original->ended};
  for (LtsState state = 0; state < lts->states; state++)
    FOR_EACH_EDGE (edge, lts, state) {
      if (edge->label == markers->ended)
        lts_add_end(&builder, state);
      else
        lts_add_edge(&builder, state, edge->label == markers->diverges ? LABEL_TAU : edge->label,
                     edge->target);
    }
  return lts_build(&builder, lts->initial, original->alphabet);
}

/* Adds edges labelled `label` from `source` to all that `start` reaches silently. */
static size_t add_closure(LtsBuilder *builder, const Lts *lts, LtsState start, LtsState source, Label label,
                          bool *seen) {
  g_auto(Numbers) reached = {0};
  numbers_add(&reached, start);
  for (size_t i = 0; i < reached.count; i++) {
    const LtsState state = reached.items[i];
    lts_add_edge(builder, source, label, state);
    if (state == STATE_ERROR) continue;
    FOR_EACH_EDGE (edge, lts, state) {
      if (edge->label != LABEL_TAU) break;
      if (edge->target != STATE_ERROR && seen[edge->target]) continue;
      if (edge->target != STATE_ERROR) seen[edge->target] = true;
      numbers_add(&reached, edge->target);
    }
  }
  for (size_t i = 0; i < reached.count; i++)
    if (reached.items[i] != STATE_ERROR) seen[reached.items[i]] = false;
  return reached.count;
}

/* The automaton of weak steps, on which strong bisimulation is weak bisimulation. */
static Lts *saturate(const Lts *lts, const Markers *markers, Effort *effort) {
  g_autofree bool *seen = g_new0(bool, lts->states);
  g_auto(LtsBuilder) builder = {0};
  for (LtsState state = 0; state < lts->states; state++) {
    const size_t start = builder.edges.count;
    size_t steps = add_closure(&builder, lts, state, state, markers->silent, seen);
    for (size_t i = start, end = builder.edges.count; i < end; i += 3) {
      const LtsState reached = builder.edges.items[i + 2];
      if (reached == STATE_ERROR) continue;
      FOR_EACH_EDGE (edge, lts, reached) {
        if (edge->label != LABEL_TAU)
          steps += add_closure(&builder, lts, edge->target, state, edge->label, seen);
      }
    }
    if (!effort_spend(effort, steps)) return NULL;
  }
  return lts_build(&builder, lts->initial, NULL);
}

/* `lts` with the states merged that are bisimilar in `compared`. */
static Lts *merge_bisimilar(const Lts *lts, const Lts *compared, Effort *effort) {
  g_autofree LtsState *block = compared ? coarsest_partition(compared, effort) : NULL;
  return block ? lts_quotient(lts, block) : NULL;
}

static Lts *minimise_traces(const Lts *lts, Effort *effort) {
  g_autoptr(Lts) reduced =
      lts_is_deterministic(lts) ? lts_ref(lts) : lts_minimise(lts, EQUIVALENCE_BRANCHING, effort);
  g_autoptr(Lts) deterministic = reduced ? lts_determinise(reduced, effort) : NULL;
  return deterministic ? lts_minimise(deterministic, EQUIVALENCE_BRANCHING, effort) : NULL;
}

Lts *lts_minimise(const Lts *lts, Equivalence equivalence, Effort *effort) {
  if (lts->initial == STATE_ERROR) return lts_reachable(lts);
  if (equivalence == EQUIVALENCE_TRACE) return minimise_traces(lts, effort);
  if (equivalence == EQUIVALENCE_FAILURES) return normalise_failures(lts, effort);
  const Markers markers = markers_for(lts);
  g_autofree LtsState *component = g_new(LtsState, lts->states);
  g_autoptr(Lts) marked = contract(lts, &markers, equivalence, component);
  lts_replace(&marked, merge_bisimilar(marked, marked, effort));
  if (marked && equivalence == EQUIVALENCE_WEAK && !lts_is_deterministic(marked)) {
    g_autoptr(Lts) saturated = saturate(marked, &markers, effort);
    lts_replace(&marked, merge_bisimilar(marked, saturated, effort));
  }
  return marked ? restore(marked, &markers, lts) : NULL;
}

static void add_shifted(LtsBuilder *builder, const Lts *lts, LtsState shift) {
  builder->states = shift + lts->states;
  for (LtsState state = 0; state < lts->states; state++) {
    if (lts_has_ended(lts, state)) lts_add_end(builder, shift + state);
    FOR_EACH_EDGE (edge, lts, state) {
      lts_add_edge(builder, shift + state, edge->label,
                   edge->target == STATE_ERROR ? STATE_ERROR : shift + edge->target);
    }
  }
}

bool *lts_equivalent_states(const Lts *lts, const Lts *other, LtsState state, Equivalence equivalence,
                            Effort *effort) {
  LtsBuilder builder = {0};
  add_shifted(&builder, lts, 0);
  add_shifted(&builder, other, lts->states);
  g_autoptr(Lts) both = lts_build(&builder, 0, NULL);
  const Markers markers = markers_for(both);
  g_autofree LtsState *component = g_new(LtsState, both->states);
  g_autoptr(Lts) marked = contract(both, &markers, equivalence, component);
  g_autofree LtsState *block = coarsest_partition(marked, effort);
  if (!block) return NULL;
  bool *equivalent = g_new(bool, lts->states);
  for (LtsState own = 0; own < lts->states; own++)
    equivalent[own] = block[component[own]] == block[component[lts->states + state]];
  return equivalent;
}

bool lts_identical(const Lts *a, const Lts *b) {
  return a->initial == b->initial && a->states == b->states && alphabet_within(a->alphabet, b->alphabet) &&
         alphabet_within(b->alphabet, a->alphabet) &&
         !memcmp(a->first, b->first, ((size_t)a->states + 1) * sizeof *a->first) &&
         !memcmp(a->edges, b->edges, lts_edge_count(a) * sizeof *a->edges);
}
