/* Guesses constants by solving the specification on the examples. */
#include "logic/synthesis/synthesis.h"

typedef struct {
  const Synthesis *synthesis;
  const Term *unknowns;
  size_t count;
  Term specification;
  uint64_t *values;
  const Path *fits; /* the specification on each of the first `used` examples */
  size_t used;
} ConstantSearch;

static Answer guess_constants(void *context, const GPtrArray *examples, Term *claim) {
  ConstantSearch *search = context;
  Terms *terms = search->synthesis->terms;
  Solver *solver = search->synthesis->solver;
  for (; search->used < examples->len; search->used++)
    search->fits = path_and(solver, search->fits,
                            sample_residue(terms, examples->pdata[search->used], search->specification,
                                           search->unknowns, search->count));
  const Model *model;
  const Answer answer = solver_may_hold(solver, search->fits, term_truth(terms, true), &model);
  if (answer != ANSWER_YES) return answer;
  g_autoptr(Substitution) guess = substitution_new(terms, NULL, NULL);
  Term differs = term_truth(terms, false);
  for (size_t i = 0; i < search->count; i++) {
    search->values[i] = model_word(model, search->unknowns[i]);
    const Term value = model_evaluate(model, search->unknowns[i]);
    substitution_add(guess, search->unknowns[i], value);
    differs = term_or(terms, differs, term_not(terms, term_equal(terms, search->unknowns[i], value)));
  }
  /* Where an unknown is part of an address, the examples alone do not rule a wrong guess out. */
  search->fits = path_and(solver, search->fits, differs);
  *claim = substitution_apply(guess, search->specification);
  return ANSWER_YES;
}

Answer synthesize_constants(const Synthesis *synthesis, const Term *unknowns, size_t count,
                            Term specification, uint64_t *values) {
  ConstantSearch search = {
      .synthesis = synthesis, .unknowns = unknowns, .count = count, .specification = specification};
  search.values = values;
  Budget *outer = solver_set_budget(synthesis->solver, synthesis->budget);
  const Answer answer = synthesize(synthesis, guess_constants, &search);
  solver_set_budget(synthesis->solver, outer);
  return answer;
}
