#include "logic/synthesis/synthesis.h"

static const Model *refuter(const GPtrArray *models, Term claim) {
  for (size_t i = 0; models && i < models->len; i++)
    if (!model_satisfies(models->pdata[i], claim)) return models->pdata[i];
  return NULL;
}

Answer synthesis_test(const Synthesis *synthesis, Term claim) {
  Terms *terms = synthesis->terms;
  budget_spend(synthesis->budget, synthesis->examples->len + 1);
  if (refuter(synthesis->examples, claim)) return ANSWER_NO;
  const Model *counterexample = refuter(
      synthesis->samples, term_implies(terms, path_since(synthesis->solver, synthesis->path, NULL), claim));
  if (!counterexample) {
    Budget *outer = solver_set_budget(synthesis->solver, synthesis->budget);
    const Answer may_fail =
        solver_may_hold(synthesis->solver, synthesis->path, term_not(terms, claim), &counterexample);
    solver_set_budget(synthesis->solver, outer);
    if (may_fail != ANSWER_YES) return may_fail == ANSWER_NO ? ANSWER_YES : ANSWER_UNKNOWN;
  }
  g_ptr_array_add(synthesis->examples, model_copy(counterexample));
  return ANSWER_NO;
}

Answer synthesize(const Synthesis *synthesis, Guesser *guess, void *context) {
  while (!budget_exhausted(synthesis->budget)) {
    Term claim;
    const Answer has_guess = guess(context, synthesis->examples, &claim);
    if (has_guess != ANSWER_YES) return has_guess;
    const Answer holds = synthesis_test(synthesis, claim);
    if (holds != ANSWER_NO) return holds;
  }
  return ANSWER_UNKNOWN;
}
