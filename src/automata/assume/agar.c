/* Assume-guarantee abstraction refinement. The assumption of each side is an abstraction of the next side
 * with its own assumption, so every premise but the first holds by construction. */
#include "automata/assume/abstraction.h"
#include "automata/assume/rules_private.h"
#include "automata/lts/path.h"
#include "automata/lts/transform.h"

typedef struct {
  const Goal *goal;
  Effort *effort;
  Abstraction *abstractions; /* of each side but the first */
  GPtrArray *earlier;        /* for each side, the alphabet of the property and the sides before it */
  Alphabet *observed;        /* the labels that assumptions may have */
} Agar;

/* Makes the abstraction of a side the assumption of the one before. */
static void publish(Agar *agar, size_t side) {
  const Abstraction *abstraction = &agar->abstractions[side];
  g_autoptr(Alphabet) interface = alphabet_intersection(agar->earlier->pdata[side], agar->observed);
  g_autoptr(Lts) exposed = lts_expose(abstraction->concrete, interface);
  lts_replace(&agar->goal->sides[side - 1].assumption, lts_quotient(exposed, abstraction->block));
  effort_spend(agar->effort, 2 * (uint64_t)lts_edge_count(exposed));
}

/* Rebuilds the abstractions from this side's back to the second's. */
static bool rebuild(Agar *agar, size_t side, Split split) {
  for (; side; side--, split = NO_SPLIT) {
    const Side *own = &agar->goal->sides[side];
    g_autoptr(Network) network = network_new();
    network_add_all(network, own->network);
    if (own->assumption) network_add(network, "", own->assumption);
    if (!abstraction_compose(&agar->abstractions[side], network, split, agar->effort)) return false;
    publish(agar, side);
  }
  return true;
}

/* Marks all that the marked states reach by silent steps within their block. */
static void close_within_block(const Lts *lts, const LtsState *block, bool *marked) {
  g_auto(Numbers) pending = {0};
  for (LtsState state = 0; state < lts->states; state++)
    if (marked[state]) numbers_add(&pending, state);
  while (pending.count) {
    const LtsState state = pending.items[--pending.count];
    FOR_EACH_EDGE (edge, lts, state) {
      if (edge->label != LABEL_TAU || marked[edge->target] || block[edge->target] != block[state]) continue;
      marked[edge->target] = true;
      numbers_add(&pending, edge->target);
    }
  }
}

/* Follows an abstract path with the concrete states. Where none of them can take the next step, it marks the
 * states of that block which can. */
static bool *find_culprits(const Lts *lts, const LtsState *block, const LtsPath *path, Effort *effort) {
  g_autofree bool *reached = g_new0(bool, lts->states);
  reached[lts->initial] = true;
  for (size_t step = 0; step < path->labels.count && effort_spend(effort, lts->states / 2); step++) {
    close_within_block(lts, block, reached);
    g_autofree bool *before = reached, *able = g_new0(bool, lts->states);
    reached = g_new0(bool, lts->states);
    bool goes_on = false;
    for (LtsState state = 0; state < lts->states; state++) {
      if (block[state] != path->states.items[step]) continue;
      FOR_EACH_EDGE (edge, lts, state) {
        if (edge->label != path->labels.items[step] || block[edge->target] != path->states.items[step + 1])
          continue;
        able[state] = true;
        reached[edge->target] |= before[state];
        goes_on |= before[state];
      }
    }
    if (goes_on) continue;
    g_autoptr(Lts) backward = lts_reverse(lts);
    close_within_block(backward, block, able);
    return g_steal_pointer(&able);
  }
  return NULL;
}

/* Splits a block, because the side's abstraction can do the request's word and the side cannot. */
static bool refine(Agar *agar, size_t side, const PathRequest *request) {
  Abstraction *abstraction = &agar->abstractions[side];
  g_auto(LtsPath) path = {0};
  if (!lts_find_path(agar->goal->sides[side - 1].assumption, request, &path, agar->effort)) return false;
  g_autoptr(Lts) exposed = lts_expose(abstraction->concrete, request->visible);
  g_autofree bool *culprits = find_culprits(exposed, abstraction->block, &path, agar->effort);
  if (!culprits) return false;
  const Split split = abstraction_split(abstraction, culprits);
  explain_step(agar->goal, side - 1, NULL, request->word, "a state is split, since %s cannot follow",
               agar->goal->sides[side].name);
  publish(agar, side);
  return rebuild(agar, side - 1, split);
}

/* Extends a counterexample through each side in turn. No means that it was spurious, and has led to a
 * refinement. */
static Reply confirm(Agar *agar, Trace *counterexample) {
  g_auto(Trace) word = {0};
  g_auto(LtsPath) path = {0};
  for (size_t side = 1; side < agar->goal->count; side++) {
    const Lts *concrete = agar->abstractions[side].concrete;
    g_autoptr(Alphabet) interface = alphabet_copy(agar->goal->sides[side - 1].assumption->alphabet);
    trace_project(counterexample, interface, &word);
    const PathRequest request = {.word = &word, .visible = interface};
    if (!lts_find_path(concrete, &request, &path, agar->effort))
      return refine(agar, side, &request) ? REPLY_NO : REPLY_UNKNOWN;
    g_autoptr(Alphabet) shared = alphabet_intersection(agar->earlier->pdata[side], concrete->alphabet);
    if (trace_weave(counterexample, &path.labels, shared)) continue;
    widen_alphabet(agar->goal, side - 1, counterexample, &path.labels, shared, agar->observed);
    return rebuild(agar, agar->goal->count - 1, NO_SPLIT) ? REPLY_NO : REPLY_UNKNOWN;
  }
  return REPLY_YES;
}

static CheckOutcome iterate(Agar *agar, Trace *counterexample) {
  const Goal *goal = agar->goal;
  g_autoptr(Network) guarded = network_with(goal->sides[0].network, "", goal->property->lts);
  Reply is_real = rebuild(agar, goal->count - 1, NO_SPLIT) ? REPLY_NO : REPLY_UNKNOWN;
  while (is_real == REPLY_NO) {
    goal->reasoning->counts.conjectures++;
    explain_step(goal, 0, goal->sides[0].assumption, NULL, "abstraction of the environment of %s",
                 goal->sides[0].name);
    const CheckOutcome outcome =
        find_error_with(guarded, goal->sides[0].assumption, agar->effort, counterexample);
    if (outcome == OUTCOME_HOLDS) explain_step(goal, 0, NULL, NULL, "the first premise holds");
    if (outcome != OUTCOME_VIOLATED) return outcome;
    explain_step(goal, 0, NULL, counterexample, "%s can fail beside it", goal->sides[0].name);
    is_real = confirm(agar, counterexample);
  }
  return is_real == REPLY_YES ? OUTCOME_VIOLATED : OUTCOME_UNKNOWN;
}

CheckOutcome prove_by_abstraction(const Goal *goal, Trace *counterexample) {
  g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func((GDestroyNotify)alphabet_free);
  g_autoptr(Alphabet) all = alphabet_copy(goal->property->lts->alphabet);
  for (size_t side = 0; side < goal->count; side++) {
    g_ptr_array_add(earlier, alphabet_copy(all));
    alphabet_add_all(all, goal->sides[side].alphabet);
  }
  g_autoptr(Alphabet) observed =
      alphabet_copy(goal->reasoning->refine_alphabet ? goal->property->lts->alphabet : all);
  g_autofree Abstraction *abstractions = g_new0(Abstraction, goal->count);
  const CheckOutcome outcome =
      iterate(&(Agar){goal, goal->reasoning->effort, abstractions, earlier, observed}, counterexample);
  for (size_t side = 0; side < goal->count; side++) abstraction_clear(&abstractions[side]);
  return outcome;
}
