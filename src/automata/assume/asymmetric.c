/* The rule ASYM, with the assumption learned by L* and the second premise proved by the rule again. */
#include "automata/assume/rules_private.h"
#include "automata/assume/tracker.h"
#include "automata/lts/transform.h"

/* The learning of one side's assumption over one alphabet. */
typedef struct {
  const Goal *goal;
  size_t side;
  const Network *guarded; /* the side with its property */
  const Alphabet *alphabet;
  Tracker *tracker;
  bool is_refuted; /* the later sides can do `refutation`, on which the side fails as far as the alphabet
                      shows */
  Trace refutation;
} Round;

static CheckOutcome prove_from(const Goal *goal, size_t side, const Lts *property, Trace *counterexample);

static Reply is_member(void *round, const Trace *word) {
  return tracker_allows(((Round *)round)->tracker, word);
}

static Reply review(void *context, const Lts *conjecture, Trace *counterexample) {
  Round *round = context;
  const Reply first =
      review_first_premise(round->goal, round->side, round->guarded, conjecture, counterexample);
  if (first != REPLY_YES) return first;
  g_autoptr(Lts) obligation = lts_complete(conjecture, STATE_ERROR);
  const CheckOutcome second = prove_from(round->goal, round->side + 1, obligation, &round->refutation);
  if (second == OUTCOME_HOLDS) explain_step(round->goal, round->side, NULL, NULL, "both premises hold");
  if (second != OUTCOME_VIOLATED) return second == OUTCOME_HOLDS ? REPLY_YES : REPLY_UNKNOWN;
  trace_project(&round->refutation, round->alphabet, counterexample);
  const Reply harmless = tracker_allows(round->tracker, counterexample);
  round->is_refuted = harmless == REPLY_NO;
  explain_step(round->goal, round->side, NULL, &round->refutation,
               round->is_refuted ? "the environment breaks it with a trace on which %s fails"
                                 : "it is too strong, since %s survives what the environment does",
               round->goal->sides[round->side].name);
  return harmless == REPLY_YES ? REPLY_NO : REPLY_UNKNOWN;
}

/* A violation leaves the environment's trace in `refutation`. */
static CheckOutcome learn(const Goal *goal, size_t side, const Network *guarded, const Alphabet *alphabet,
                          Trace *refutation) {
  Effort *effort = goal->reasoning->effort;
  g_autoptr(Tracker) tracker = tracker_new(guarded, alphabet, effort);
  Round round = {goal, side, guarded, alphabet, tracker, false, *refutation};
  g_autoptr(Learner) learner = learner_new(&(Teacher){&round, is_member, review}, alphabet, effort);
  g_autoptr(Lts) assumption = learner_run(learner);
  add_learner_counts(goal->reasoning, learner);
  *refutation = round.refutation;
  return assumption ? OUTCOME_HOLDS : round.is_refuted ? OUTCOME_VIOLATED : OUTCOME_UNKNOWN;
}

static CheckOutcome prove_from(const Goal *goal, size_t side, const Lts *property, Trace *counterexample) {
  Effort *effort = goal->reasoning->effort;
  g_autoptr(Network) guarded = network_with(goal->sides[side].network, "", property);
  if (side + 1 == goal->count || property->initial == STATE_ERROR)
    return network_find_error(guarded, effort, counterexample);
  g_autoptr(Alphabet) own = network_alphabet(guarded),
                      interface = alphabet_intersection(own, goal->sides[side].later);
  g_autoptr(Alphabet) wanted =
      alphabet_copy(goal->reasoning->refine_alphabet ? property->alphabet : interface);
  alphabet_add_all(wanted, goal->sides[side].gained);
  g_autoptr(Alphabet) alphabet = alphabet_intersection(interface, wanted);
  g_auto(Trace) refutation = {0};
  for (;;) {
    CheckOutcome outcome = learn(goal, side, guarded, alphabet, &refutation);
    if (outcome != OUTCOME_VIOLATED) return outcome;
    outcome = find_error_along(guarded, &refutation, interface, effort, counterexample);
    if (outcome == OUTCOME_VIOLATED && trace_weave(counterexample, &refutation, interface)) return outcome;
    if (find_error_along(guarded, &refutation, alphabet, effort, counterexample) != OUTCOME_VIOLATED)
      return OUTCOME_UNKNOWN;
    widen_alphabet(goal, side, counterexample, &refutation, interface, alphabet);
    g_autoptr(Alphabet) added = alphabet_copy(alphabet);
    alphabet_remove_all(added, wanted);
    alphabet_add_all(goal->sides[side].gained, added);
  }
}

CheckOutcome prove_asymmetric(const Goal *goal, Trace *counterexample) {
  return prove_from(goal, 0, goal->property->lts, counterexample);
}
