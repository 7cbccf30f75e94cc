/* The rule SYM, with one learner for each side. */
#include "automata/assume/rules_private.h"
#include "automata/assume/tracker.h"
#include "automata/lts/transform.h"

typedef struct {
  const Goal *goal;
  size_t side;
  Network *guarded; /* the side with the property */
  Tracker *tracker;
  Learner *learner;
  bool is_settled; /* its assumption meets its premise */
} Pupil;

static Reply is_member(void *pupil, const Trace *word) {
  return tracker_allows(((Pupil *)pupil)->tracker, word);
}

static Reply review(void *context, const Lts *conjecture, Trace *counterexample) {
  const Pupil *pupil = context;
  return review_first_premise(pupil->goal, pupil->side, pupil->guarded, conjecture, counterexample);
}

/* A process that allows every word, and offers `refused` after those that `lts` refuses. */
static Lts *complement(const Lts *lts, Label refused, bool then_fails) {
  const LtsState sink = lts->states;
  LtsBuilder builder = {0};
  for (LtsState state = 0; state <= sink; state++)
    FOR_EACH_LABEL (label, lts->alphabet)
      lts_add_edge(&builder, state, label, MIN(lts_step(lts, state, label), sink));
  lts_add_edge(&builder, sink, refused, then_fails ? STATE_ERROR : sink);
  return lts_build(&builder, MIN(lts->initial, sink), lts->alphabet);
}

/* Is there a word that the property and all of the assumptions refuse? */
static CheckOutcome check_last_premise(const Goal *goal, Label refused, Trace *word) {
  g_autoptr(Network) complements = network_new();
  for (size_t i = 0; i < goal->count; i++) {
    g_autoptr(Lts) lts = complement(goal->sides[i].assumption, refused, false);
    network_add(complements, "", lts);
  }
  g_autoptr(Lts) violation = complement(goal->property->lts, refused, true);
  const CheckOutcome outcome = find_error_with(complements, violation, goal->reasoning->effort, word);
  if (outcome == OUTCOME_VIOLATED) word->count--;
  return outcome;
}

/* Refines each assumption that refuses the word without need. Yes means that there was one. */
static Reply weaken_assumptions(const Goal *goal, Pupil *pupils, const Trace *word) {
  Reply weakened = REPLY_NO;
  for (Pupil *pupil = pupils; pupil < pupils + goal->count; pupil++) {
    const Reply harmless = tracker_allows(pupil->tracker, word);
    if (harmless == REPLY_NO) continue;
    if (harmless == REPLY_UNKNOWN || !learner_refine(pupil->learner, word)) return REPLY_UNKNOWN;
    pupil->is_settled = false;
    weakened = REPLY_YES;
  }
  return weakened;
}

/* A violation is a word on which every side fails. */
static CheckOutcome learn(const Goal *goal, Pupil *pupils, Label refused, Trace *word) {
  for (;;) {
    for (Pupil *pupil = pupils; pupil < pupils + goal->count; pupil++) {
      if (pupil->is_settled) continue;
      g_autoptr(Lts) assumption = learner_run(pupil->learner);
      if (!assumption) return OUTCOME_UNKNOWN;
      pupil->is_settled = true;
    }
    const CheckOutcome outcome = check_last_premise(goal, refused, word);
    if (outcome == OUTCOME_HOLDS) explain_step(goal, 0, NULL, NULL, "all premises hold");
    if (outcome != OUTCOME_VIOLATED) return outcome;
    explain_step(goal, 0, NULL, word, "every assumption refuses a trace that violates the property");
    const Reply weakened = weaken_assumptions(goal, pupils, word);
    if (weakened != REPLY_YES) return weakened == REPLY_NO ? OUTCOME_VIOLATED : OUTCOME_UNKNOWN;
  }
}

static CheckOutcome learn_over(const Goal *goal, const Alphabet *alphabet, Label refused, Trace *word) {
  Effort *effort = goal->reasoning->effort;
  g_autofree Pupil *pupils = g_new(Pupil, goal->count);
  for (size_t i = 0; i < goal->count; i++) {
    Network *guarded = network_with(goal->sides[i].network, "", goal->property->lts);
    pupils[i] = (Pupil){goal,
                        i,
                        guarded,
                        tracker_new(guarded, alphabet, effort),
                        learner_new(&(Teacher){&pupils[i], is_member, review}, alphabet, effort),
                        false};
  }
  const CheckOutcome outcome = learn(goal, pupils, refused, word);
  for (Pupil *pupil = pupils; pupil < pupils + goal->count; pupil++) {
    add_learner_counts(goal->reasoning, pupil->learner);
    learner_free(pupil->learner);
    tracker_free(pupil->tracker);
    network_free(pupil->guarded);
  }
  return outcome;
}

/* Weaves the sides' ways of failing on the word into one. Where they conflict, it widens the alphabet
 * instead, and says no. */
static Reply weave_failures(const Goal *goal, const Trace *word, Alphabet *alphabet, Trace *counterexample) {
  g_autoptr(Alphabet) earlier = alphabet_new();
  g_auto(Trace) own = {0};
  for (size_t i = 0; i < goal->count; i++) {
    g_autoptr(Network) guarded = network_with(goal->sides[i].network, "", goal->property->lts);
    if (find_error_along(guarded, word, alphabet, goal->reasoning->effort, i ? &own : counterexample) !=
        OUTCOME_VIOLATED)
      return REPLY_UNKNOWN;
    g_autoptr(Alphabet) shared = alphabet_intersection(earlier, goal->sides[i].alphabet);
    alphabet_add_all(shared, alphabet);
    if (i && !trace_weave(counterexample, &own, shared)) {
      widen_alphabet(goal, i, counterexample, &own, shared, alphabet);
      return REPLY_NO;
    }
    alphabet_add_all(earlier, goal->sides[i].alphabet);
  }
  return REPLY_YES;
}

CheckOutcome prove_symmetric(const Goal *goal, Trace *counterexample) {
  const Label refused = labels_add_internal(goal->reasoning->labels, "refused");
  g_autoptr(Alphabet) alphabet = alphabet_copy(goal->property->lts->alphabet);
  for (size_t i = 0; i < goal->count && !goal->reasoning->refine_alphabet; i++) {
    g_autoptr(Alphabet) shared = alphabet_intersection(goal->sides[i].alphabet, goal->sides[i].later);
    alphabet_add_all(alphabet, shared);
  }
  g_auto(Trace) word = {0};
  for (;;) {
    const CheckOutcome outcome = learn_over(goal, alphabet, refused, &word);
    if (outcome != OUTCOME_VIOLATED) return outcome;
    const Reply is_real = weave_failures(goal, &word, alphabet, counterexample);
    if (is_real != REPLY_NO) return is_real == REPLY_YES ? OUTCOME_VIOLATED : OUTCOME_UNKNOWN;
  }
}
