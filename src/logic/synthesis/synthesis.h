/* Counterexample-guided synthesis: guess from examples, test on samples, and only then ask the solver.
 *
 * ANSWER_YES means that the last guess holds on the whole path, ANSWER_NO that no guess is left, and
 * ANSWER_UNKNOWN that the budget ended or the solver gave up. */
#pragma once
#include "logic/synthesis/enumerate.h"
#include "logic/synthesis/samples.h"

typedef struct {
  Terms *terms;
  Solver *solver;
  const Path *path;         /* the inputs that matter */
  const GPtrArray *samples; /* NULL, or Models; those off the path are ignored */
  GPtrArray
      *examples; /* from samples_new, on the path; it gains each counterexample, and may be used again */
  Budget *budget;
} Synthesis;

/* On ANSWER_YES, *claim is the formula that says that the new guess is right. A guess need not fit the
 * examples, but one that does not adds no example, so the guesser itself must then move on. */
typedef Answer Guesser(void *context, const GPtrArray *examples, Term *claim);

Answer synthesize(const Synthesis *synthesis, Guesser *guess, void *context);

/* One round of that: does the claim hold on the whole path? On ANSWER_NO one of the examples refutes it. */
Answer synthesis_test(const Synthesis *synthesis, Term claim);

/* Values for the variables `unknowns`, of at most 64 bits each, that make `specification` hold. The solver
 * guesses. The unknowns must not occur on the path. */
Answer synthesize_constants(const Synthesis *synthesis, const Term *unknowns, size_t count,
                            Term specification, uint64_t *values);
