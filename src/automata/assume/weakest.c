#include "automata/assume/weakest.h"
#include "automata/assume/tracker.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"

Lts *weakest_assumption_direct(const Network *network, const Alphabet *interface, Effort *effort) {
  g_autoptr(Lts) lts = network_compose(network, effort);
  if (!lts) return NULL;
  lts_replace(&lts, lts_expose(lts, interface));
  lts_replace(&lts, lts_minimise(lts, EQUIVALENCE_TRACE, effort));
  if (!lts) return NULL;
  /* What the network cannot do, the environment may try. */
  lts_replace(&lts, lts_complete(lts, lts->states));
  lts_replace(&lts, lts_without_error(lts));
  return lts_minimise(lts, EQUIVALENCE_TRACE, effort);
}

typedef struct {
  Tracker *tracker;
  Effort *effort;
} Oracle;

static Reply is_member(void *oracle, const Trace *word) {
  return tracker_allows(((Oracle *)oracle)->tracker, word);
}

/* Walks the conjecture and the tracker in step, to a shortest word that only one of them allows. */
static Reply review(void *context, const Lts *conjecture, Trace *counterexample) {
  const Oracle *oracle = context;
  if (conjecture->initial == STATE_ERROR) return REPLY_YES;
  g_autoptr(Interner) pairs = interner_new();
  g_auto(Numbers) ways = {0}; /* to each pair but the first: its parent and label */
  interner_add_pair(pairs, conjecture->initial, tracker_start(oracle->tracker));
  for (uint32_t pair = 0; pair < interner_count(pairs); pair++)
    FOR_EACH_LABEL (label, conjecture->alphabet) {
      const LtsState guess = lts_step(conjecture, interner_get(pairs, pair).items[0], label);
      const LtsState truth = tracker_step(oracle->tracker, interner_get(pairs, pair).items[1], label);
      if (!effort_spend(oracle->effort, 4)) return REPLY_UNKNOWN;
      if ((guess == STATE_NONE) != (truth == STATE_ERROR)) {
        numbers_add(counterexample, label);
        for (; pair; pair = ways.items[2 * pair - 2]) numbers_add(counterexample, ways.items[2 * pair - 1]);
        numbers_reverse(counterexample);
        return REPLY_NO;
      }
      if (guess != STATE_NONE && interner_add_pair(pairs, guess, truth) > ways.count / 2)
        numbers_add_all(&ways, (const uint32_t[]){pair, label}, 2);
    }
  return REPLY_YES;
}

Lts *weakest_assumption_learned(const Network *network, const Alphabet *interface, Effort *effort,
                                LearnerCounts *counts) {
  g_autoptr(Tracker) tracker = tracker_new(network, interface, effort);
  Oracle oracle = {tracker, effort};
  g_autoptr(Learner) learner = learner_new(&(Teacher){&oracle, is_member, review}, interface, effort);
  g_autoptr(Lts) learned = learner_run(learner);
  *counts = learner_counts(learner);
  return learned ? lts_reachable(learned) : NULL;
}

bool assumption_is_true(const Lts *assumption) {
  return assumption->initial != STATE_ERROR &&
         lts_edge_count(assumption) == assumption->states * alphabet_size(assumption->alphabet);
}
