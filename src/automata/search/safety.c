#include "automata/search/safety.h"
#include "automata/lts/components.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"
#include "automata/search/monitor_private.h"
#include "automata/search/network.h"

/* The monitor's states keep their numbers, and the last state stands for its verdict that anything may
 * follow. */
static Lts *unfold(Monitor *monitor, const Alphabet *alphabet, Effort *effort) {
  g_auto(Numbers) edges = {0};
  LtsState states = MONITOR_START + 1;
  for (LtsState state = 0; state < states && effort_spend(effort, alphabet_size(alphabet)); state++)
    FOR_EACH_LABEL (label, alphabet) {
      const Numbers targets = monitor_step(monitor, state, label);
      for (size_t i = 0; i < targets.count; i++) {
        numbers_add_all(&edges, (const uint32_t[]){state, label, targets.items[i]}, 3);
        if (targets.items[i] != STATE_ERROR) states = MAX(states, targets.items[i] + 1);
      }
    }
  if (effort->stop) return NULL;
  g_auto(LtsBuilder) builder = {.states = states + 1};
  for (size_t i = 0; i < edges.count; i += 3)
    lts_add_edge(&builder, edges.items[i], edges.items[i + 1], MIN(edges.items[i + 2], states));
  FOR_EACH_LABEL (label, alphabet) lts_add_edge(&builder, states, label, states);
  return lts_build(&builder, MONITOR_START, alphabet);
}

/* Keeps the edges to states from which an accepting cycle can be reached, and of those the ones in `kept`. */
static Lts *live_part(const Lts *graph, const Monitor *monitor, const Alphabet *kept) {
  g_autofree LtsState *component = g_new(LtsState, graph->states);
  g_autofree bool *is_live = g_new0(bool, lts_components(graph, FOLLOW_ALL_EDGES, component));
  g_auto(Numbers) order = {0};
  for (LtsState state = 0; state < graph->states; state++)
    numbers_add_all(&order, (const uint32_t[]){component[state], state}, 2);
  numbers_make_pair_set(&order);
  for (size_t i = 0; i < order.count; i += 2) {
    const LtsState state = order.items[i + 1];
    const bool accepts = state + 1 == graph->states || monitor_accepts(monitor, state);
    FOR_EACH_EDGE (edge, graph, state)
      is_live[component[state]] |=
          component[edge->target] == component[state] ? accepts : is_live[component[edge->target]];
  }
  g_auto(LtsBuilder) builder = {.states = graph->states};
  for (LtsState state = 0; state < graph->states; state++)
    FOR_EACH_EDGE (edge, graph, state)
      if (is_live[component[edge->target]] && alphabet_has(kept, edge->label))
        lts_add_edge(&builder, state, edge->label, edge->target);
  return lts_build(&builder, is_live[component[graph->initial]] ? graph->initial : STATE_ERROR, kept);
}

static CheckOutcome check_all_runs(const Lts *lts, const Assertion *assertion, const Labels *labels,
                                   Effort *effort) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Network) network = network_new();
  network_add(network, assertion->name, lts);
  g_autoptr(Explorer) explorer = explorer_new(network_system(arena, network), labels);
  g_auto(Witness) witness = {0};
  return explorer_decide(explorer, &(Question){.kind = QUESTION_ASSERTION, .assertion = *assertion}, effort,
                         &witness);
}

Lts *assertion_to_process(const Assertion *assertion, Labels *labels, Effort *effort, bool *is_safety) {
  g_autoptr(Alphabet) named = formulas_alphabet(assertion->formulas), all = alphabet_copy(named);
  alphabet_add(all, labels_intern(labels, "any other action"));
  Question opposite = {.kind = QUESTION_ASSERTION, .assertion = *assertion};
  opposite.assertion.formula = formula_not(assertion->formula);
  Monitor *monitor = monitor_new(&opposite, labels);
  monitor_set_effort(monitor, effort);
  g_autoptr(Lts) graph = unfold(monitor, all, effort),
                 closure = graph ? live_part(graph, monitor, all) : NULL,
                 process = graph ? live_part(graph, monitor, named) : NULL;
  monitor_free(monitor);
  *is_safety = !graph || closure->initial == STATE_ERROR ||
               check_all_runs(closure, assertion, labels, effort) != OUTCOME_VIOLATED;
  return *is_safety && !effort->stop ? lts_minimise(process, EQUIVALENCE_TRACE, effort) : NULL;
}
