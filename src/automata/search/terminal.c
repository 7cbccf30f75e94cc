#include "automata/lts/components.h"
#include "automata/lts/path.h"
#include "automata/search/terminal_private.h"

struct TerminalSets {
  Lts *graph;
  LtsState *component;
  Numbers actions; /* sorted pairs: the first state of a terminal set, and one of its labels or tau */
};

TerminalSets *terminal_sets_new(Lts *graph) {
  TerminalSets *sets = g_new(TerminalSets, 1);
  *sets = (TerminalSets){graph, g_new(LtsState, graph->states), {0}};
  const LtsState *component = sets->component;
  const uint32_t count = lts_components(graph, FOLLOW_ALL_EDGES, sets->component);
  g_autofree bool *can_leave = g_new0(bool, count);
  g_autofree LtsState *first = g_new(LtsState, count);
  for (LtsState state = graph->states; state--;) {
    first[component[state]] = state;
    FOR_EACH_EDGE (edge, graph, state) {
      can_leave[component[state]] |=
          edge->target != STATE_ERROR && component[edge->target] != component[state];
    }
  }
  g_autoptr(Interner) pairs = interner_new();
  for (LtsState state = 0; state < graph->states; state++) {
    if (can_leave[component[state]]) continue;
    if (first[component[state]] == state) interner_add_pair(pairs, state, LABEL_TAU);
    FOR_EACH_EDGE (edge, graph, state) {
      if (edge->target != STATE_ERROR) interner_add_pair(pairs, first[component[state]], edge->label);
    }
  }
  for (uint32_t i = 0; i < interner_count(pairs); i++)
    numbers_add_all(&sets->actions, interner_get(pairs, i).items, 2);
  numbers_make_pair_set(&sets->actions);
  return sets;
}

void terminal_sets_free(TerminalSets *sets) {
  lts_unref(sets->graph);
  g_free(sets->component);
  numbers_clear(&sets->actions);
  g_free(sets);
}

static bool starves(const ProgressProperty *progress, const Alphabet *recurring) {
  if (progress->condition && !alphabet_meets(progress->condition, recurring)) return false;
  return progress->each ? !alphabet_within(progress->actions, recurring)
                        : !alphabet_meets(progress->actions, recurring);
}

LtsState terminal_sets_find_starving(const TerminalSets *sets, const ProgressProperty *progress,
                                     Witness *witness) {
  const Numbers *actions = &sets->actions;
  for (size_t i = 0; i < actions->count;) {
    const LtsState first = actions->items[i];
    g_autoptr(Alphabet) recurring = alphabet_new();
    for (; i < actions->count && actions->items[i] == first; i += 2)
      alphabet_add(recurring, actions->items[i + 1]);
    if (!starves(progress, recurring)) continue;
    witness->is_lasso = true;
    witness->terminal = g_steal_pointer(&recurring);
    lts_find_cycle(sets->graph, sets->component, first, &witness->cycle);
    return first;
  }
  return STATE_NONE;
}
