/* Segala and Lynch's strong simulation: each step of the system must be matched by one step of the
 * specification, whose distribution it can be moved onto. A label outside the specification's alphabet leaves
 * that where it is. */
#pragma once
#include "automata/probabilistic/plts.h"
#include "automata/search/search.h"

/* On a violation, *tree, unless `tree` is NULL, is a stochastic tree of the system that the specification
 * does not simulate either. */
CheckOutcome plts_check_simulation(const Plts *system, const Plts *specification, Effort *effort,
                                   Plts **tree);

/* The same for a product. */
CheckOutcome plts_check_product(const Plts *const *parts, size_t count, const Plts *specification,
                                Effort *effort, Plts **tree);
