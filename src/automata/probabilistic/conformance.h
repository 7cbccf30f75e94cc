/* Assume-guarantee proofs that a specification simulates a product of probabilistic systems, after
 * Komuravelli, Pasareanu and Clarke. Each part but the last gets an assumption, which simulates the parts
 * after it. */
#pragma once
#include "automata/probabilistic/simulation.h"

typedef struct {
  const Plts *specification;
  const Plts *const *parts;
  size_t count;
  Effort *effort;

  /* What a proof fills in. */
  Plts **assumptions; /* room for one for each part; zeroed */
  Plts *tree;         /* the counterexample, a tree of the whole product */
  uint64_t conjectures;
} Conformance;

/* The assumptions are quotients, which spurious counterexamples refine. */
CheckOutcome conformance_by_abstraction(Conformance *conformance);

/* The assumptions are learned from trees that they must and must not simulate. */
CheckOutcome conformance_by_learning(Conformance *conformance);
