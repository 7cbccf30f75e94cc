#include "automata/lts/path.h"
#include "automata/lts/transform.h"
#include "automata/reduce/tree_private.h"
#include "automata/search/product.h"
#include "automata/search/search.h"

Lts *minimise_composition(const Network *inputs, const Alphabet *visible, Equivalence equivalence,
                          Effort *effort) {
  enum { DETERMINISATION_STEPS_PER_EDGE = 64 };
  g_autoptr(Lts) lts = inputs->count == 1 ? lts_ref(inputs->parts[0].lts) : network_compose(inputs, effort);
  if (!lts || !effort_spend(effort, 4 * (uint64_t)lts_edge_count(lts))) return NULL;
  lts_replace(&lts, lts_expose(lts, visible));
  if (equivalence >= EQUIVALENCE_BRANCHING) return lts_minimise(lts, equivalence, effort);
  if (equivalence == EQUIVALENCE_TRACE) lts_replace(&lts, lts_propagate_error(lts));
  lts_replace(&lts,
              lts_minimise(lts,
                           equivalence == EQUIVALENCE_TRACE ? EQUIVALENCE_BRANCHING : EQUIVALENCE_DIVERGENCE,
                           effort));
  if (!lts || lts_is_deterministic(lts)) return g_steal_pointer(&lts);
  /* The normal form is usually smaller, but can be exponentially larger. */
  Effort trial = effort_trial(effort, DETERMINISATION_STEPS_PER_EDGE * ((uint64_t)lts_edge_count(lts) + 64));
  g_autoptr(Lts) normal = lts_minimise(lts, equivalence, &trial);
  if (effort->stop) return NULL;
  return lts_ref(normal && normal->states <= 2 * lts->states ? normal : lts);
}

/* The states that are at rest, offer no more than `end` does, and have not ended unless it has. */
static bool *find_as_stuck(const Lts *graph, const Lts *result, LtsState end) {
  bool *goal = g_new(bool, graph->states);
  for (LtsState state = 0; state < graph->states; state++) {
    goal[state] = lts_has_ended(graph, state) <= lts_has_ended(result, end);
    FOR_EACH_EDGE (edge, graph, state) goal[state] &= lts_find_edge(result, end, edge->label) != NULL;
  }
  return goal;
}

static bool *find_goal(const Expansion *expansion, const Lts *graph, const Lts *result, LtsState end) {
  if (expansion->equivalence == EQUIVALENCE_FAILURES) return find_as_stuck(graph, result, end);
  g_autoptr(Lts) exposed = lts_expose(graph, result->alphabet);
  return lts_equivalent_states(exposed, result, end, expansion->equivalence, expansion->effort);
}

/* Finds the word in the product of the cluster's inputs, and sets `ends` to where that leaves each of them.
 */
static bool find_in_inputs(const Expansion *expansion, const Cluster *cluster, const LtsState *end,
                           Trace *word, Numbers *ends) {
  g_autoptr(Arena) arena = arena_new();
  Product *product = product_new(arena, cluster->inputs);
  g_autoptr(LtsSearch) search = lts_search_new(product_system(product), KEEP_GRAPH);
  if (!lts_search_run(search, UNTIL_COMPLETE, expansion->effort)) return false;
  g_autoptr(Lts) graph = lts_search_take_graph(search);
  g_autofree bool *goal = end ? find_goal(expansion, graph, cluster->result, *end) : NULL;
  const PathRequest request = {word, cluster->result->alphabet, goal, !end && lts_has_error(cluster->result)};
  g_auto(LtsPath) path = {0};
  if ((end && !goal) || !lts_find_path(graph, &request, &path, expansion->effort)) return false;
  numbers_assign(word, &path.labels);
  if (end)
    product_part_states(
        product, state_table_get(lts_search_states(search), path.states.items[path.labels.count]), ends);
  return true;
}

static bool expand_word(const Expansion *expansion, const Cluster *cluster, const LtsState *end,
                        Trace *word) {
  g_auto(Numbers) ends = {0};
  return find_in_inputs(expansion, cluster, end, word, &ends) &&
         (!cluster->children[0] || clusters_expand_trace(expansion, cluster->children, 2, ends.items, word));
}

/* Moves a cluster's hidden steps, up to its next visible one, from the end of its reversed trace to `woven`.
 * False if none is left, which means that it has reached ERROR. */
static bool catch_up(const Cluster *cluster, Trace *reversed, Trace *woven) {
  while (reversed->count) {
    const Label label = reversed->items[--reversed->count];
    if (alphabet_has(cluster->result->alphabet, label)) return true;
    numbers_add(woven, label);
  }
  return false;
}

static void weave(Cluster *const *clusters, size_t count, Trace *reversed, const Trace *trace, Trace *woven) {
  for (size_t step = 0; step < trace->count; step++) {
    const Label label = trace->items[step];
    for (size_t i = 0; i < count; i++)
      if (alphabet_has(clusters[i]->result->alphabet, label) && !catch_up(clusters[i], &reversed[i], woven))
        return;
    if (label != LABEL_TAU) numbers_add(woven, label);
  }
  for (size_t i = 0; i < count; i++) catch_up(clusters[i], &reversed[i], woven);
}

bool clusters_expand_trace(const Expansion *expansion, Cluster *const *clusters, size_t count,
                           const LtsState *ends, Trace *trace) {
  g_autofree Trace *own = g_new0(Trace, count);
  bool expanded = true;
  for (size_t i = 0; i < count && expanded; i++) {
    trace_project(trace, clusters[i]->result->alphabet, &own[i]);
    expanded = expand_word(expansion, clusters[i], ends ? &ends[i] : NULL, &own[i]);
    numbers_reverse(&own[i]);
  }
  g_auto(Trace) woven = {0};
  if (expanded) weave(clusters, count, own, trace, &woven);
  numbers_assign(trace, &woven);
  for (size_t i = 0; i < count; i++) numbers_clear(&own[i]);
  return expanded;
}
