/* The smallest automaton that is equivalent to another. ERROR and END are always told from other states. */
#pragma once
#include "automata/lts/lts.h"

typedef enum {
  EQUIVALENCE_TRACE,     /* the same traces, and the same traces to ERROR; the result is deterministic */
  EQUIVALENCE_FAILURES,  /* the same traces and refusals at rest, and therefore deadlocks; there must be no
                            ERROR */
  EQUIVALENCE_WEAK,      /* Milner's observational equivalence, which FSP's `minimal` asks for */
  EQUIVALENCE_BRANCHING, /* branching bisimulation */
  EQUIVALENCE_DIVERGENCE /* branching bisimulation that keeps silent loops */
} Equivalence;

/* States are numbered breadth first, so automata with the same traces minimise to identical ones. */
Lts *lts_minimise(const Lts *lts, Equivalence equivalence, Effort *effort);

/* For each state of `lts`, whether it is equivalent to a state of `other`, under one of the branching kinds.
 */
bool *lts_equivalent_states(const Lts *lts, const Lts *other, LtsState state, Equivalence equivalence,
                            Effort *effort);

/* Do they have the same alphabet, numbering and edges? */
bool lts_identical(const Lts *a, const Lts *b);
