#include "analysis/interface/prover.h"

static const double PROOF_SHARE = 0.7;

Prover *prover_new(Component *component, unsigned depth) {
  Prover *prover = g_new(Prover, 1);
  *prover = (Prover){.component = component,
                     .follower = follower_new(component),
                     .depth = depth,
                     .whole = component->budget,
                     .proof = budget_share(component->budget, PROOF_SHARE)};
  component->budget = &prover->proof;
  solver_set_budget(component->solver, component->budget);
  prover->abstraction = abstraction_new(component);
  return prover;
}

void prover_free(Prover *prover) {
  prover->component->budget = prover->whole;
  solver_set_budget(prover->component->solver, NULL);
  abstraction_free(prover->abstraction);
  follower_free(prover->follower);
  g_free(prover);
}

void prover_restart(Prover *prover) {
  abstraction_free(prover->abstraction);
  follower_free(prover->follower);
  prover->follower = follower_new(prover->component);
  prover->abstraction = abstraction_new(prover->component);
  if (budget_exhausted(&prover->proof)) return;
  prover->abandoned = NULL;
  prover->component->budget = &prover->proof;
  solver_set_budget(prover->component->solver, &prover->proof);
}

static void abandon(Prover *prover, const char *reason) {
  prover->abandoned = budget_exhausted(&prover->proof) ? "the budget ended before a proof was found" : reason;
  prover->component->budget = prover->whole;
  solver_set_budget(prover->component->solver, prover->whole);
}

static bool interrupts(const Prover *prover, const Trace *word, const Reach *reach) {
  return reach_is_illegal(reach) && reach->returns && prover->divided &&
         prover->divided(prover->context, word, reach);
}

/* Acts on a doubt that the exact run has settled in the automaton's favour, so that it is not raised again.
 */
static void dispel(Prover *prover, Doubt doubt, const Trace *word, const Reach *reach) {
  Abstraction *abstraction = prover->abstraction;
  if (!reach || doubt == DOUBT_OUT_OF_BOUNDS)
    abandon(prover, "the abstraction has more states than we follow");
  else if (doubt == DOUBT_RESTS_ON_HEAP)
    abstraction_confirm(abstraction, reach_is_illegal(reach));
  else if (doubt == DOUBT_MAY_ESCAPE && reach->is_shortened)
    abstraction_tolerate(abstraction, component_move(prover->component, word->items[word->count - 1]));
  else if (doubt == DOUBT_MAY_PASS && (reach->returns || !abstraction_refine(abstraction)))
    abstraction_excuse(abstraction);
  else if (doubt != DOUBT_MAY_PASS && !abstraction_refine(abstraction))
    abandon(prover, "no predicates were found that prove it for longer sequences");
}

Answer prover_is_legal(Prover *prover, const Trace *word) {
  while (!prover->abandoned) {
    Trace prefix = *word;
    const Doubt doubt = abstraction_ask(prover->abstraction, word, &prefix.count);
    if (doubt == DOUBT_NONE || doubt == DOUBT_SURELY_FAILS)
      return doubt == DOUBT_NONE ? ANSWER_YES : ANSWER_NO;
    const Reach *reach = follower_follow(prover->follower, &prefix);
    if (reach && reach_is_illegal(reach) && doubt != DOUBT_RESTS_ON_HEAP) break;
    dispel(prover, doubt, &prefix, reach);
  }
  const Reach *reach = follower_follow(prover->follower, word);
  if (!reach || interrupts(prover, word, reach)) return ANSWER_UNKNOWN;
  return reach_is_illegal(reach) ? ANSWER_NO : ANSWER_YES;
}

Survey prover_review(Prover *prover, const Lts *automaton, bool permissive, Trace *counterexample) {
  unsigned depth = 0;
  while (!prover->abandoned) {
    counterexample->count = 0;
    const Doubt doubt = abstraction_review(prover->abstraction, automaton, permissive, counterexample);
    if (doubt == DOUBT_NONE) return (Survey){SURVEY_COMPLETE, UINT_MAX};
    depth = MAX(depth, counterexample->count - 1);
    const Reach *reach =
        doubt == DOUBT_OUT_OF_BOUNDS ? NULL : follower_follow(prover->follower, counterexample);
    if (reach && interrupts(prover, counterexample, reach)) return (Survey){SURVEY_BOUNDED, 0};
    const bool is_allowed = doubt == DOUBT_MAY_FAIL || doubt == DOUBT_MAY_ESCAPE;
    if (reach && reach_is_illegal(reach) == is_allowed) return (Survey){SURVEY_REFUTED, depth};
    dispel(prover, doubt, counterexample, reach);
  }
  counterexample->count = 0;
  if (depth >= prover->depth) return (Survey){SURVEY_BOUNDED, depth};
  Survey survey = runs_survey(prover->component, automaton, permissive, prover->depth, counterexample);
  survey.depth = MAX(survey.depth, depth);
  return survey;
}
