#include "automata/lts/transform.h"

typedef struct {
  const Lts *lts;
  Interner *subsets;
  bool *in_subset;
  Numbers subset;
} Construction;

static void include(Construction *construction, LtsState state) {
  if (construction->in_subset[state]) return;
  construction->in_subset[state] = true;
  numbers_add(&construction->subset, state);
}

/* The number of the silent closure of the states included since the last call. */
static LtsState close_subset(Construction *construction) {
  Numbers *subset = &construction->subset;
  for (size_t i = 0; i < subset->count; i++) {
    const LtsState state = subset->items[i];
    FOR_EACH_EDGE (edge, construction->lts, state) {
      if (edge->label != LABEL_TAU) break;
      include(construction, edge->target);
    }
  }
  for (size_t i = 0; i < subset->count; i++) construction->in_subset[subset->items[i]] = false;
  numbers_make_set(subset);
  return interner_add(construction->subsets, subset->items, subset->count);
}

/* `moves` holds sorted pairs of label and target, so ERROR is the last target of its label. */
static size_t add_edges(Construction *construction, LtsBuilder *builder, LtsState source,
                        const Numbers *moves) {
  size_t steps = moves->count;
  for (size_t start = 0, end = 0; start < moves->count; start = end) {
    const Label label = moves->items[start];
    while (end < moves->count && moves->items[end] == label) end += 2;
    const bool fails = moves->items[end - 1] == STATE_ERROR;
    construction->subset.count = 0;
    for (size_t i = start; i < end && !fails; i += 2) include(construction, moves->items[i + 1]);
    lts_add_edge(builder, source, label, fails ? STATE_ERROR : close_subset(construction));
    steps += construction->subset.count;
  }
  return steps;
}

Lts *lts_determinise(const Lts *original, Effort *effort) {
  g_autoptr(Lts) lts = lts_propagate_error(original);
  if (lts->initial == STATE_ERROR) return lts_reachable(lts);
  g_autoptr(Interner) subsets = interner_new();
  g_autofree bool *in_subset = g_new0(bool, lts->states);
  Construction construction = {lts, subsets, in_subset, {0}};
  include(&construction, lts->initial);
  close_subset(&construction);
  g_auto(LtsBuilder) builder = {0};
  g_auto(Numbers) moves = {0};
  for (LtsState source = 0; source < interner_count(subsets) && !effort->stop; source++) {
    const Numbers members = interner_get(subsets, source);
    bool ended = false;
    moves.count = 0;
    for (size_t i = 0; i < members.count; i++) {
      ended |= lts_has_ended(lts, members.items[i]);
      FOR_EACH_EDGE (edge, lts, members.items[i]) {
        if (edge->label != LABEL_TAU)
          numbers_add_all(&moves, (const uint32_t[]){edge->label, edge->target}, 2);
      }
    }
    if (ended && !moves.count) lts_add_end(&builder, source);
    numbers_make_pair_set(&moves);
    effort_spend(effort, add_edges(&construction, &builder, source, &moves));
  }
  numbers_clear(&construction.subset);
  effort_note_states(effort, interner_count(subsets));
  return effort->stop ? NULL : lts_build(&builder, 0, lts->alphabet);
}
