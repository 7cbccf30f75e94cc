/* The weakest assumption of a network over an interface: the minimal deterministic process that allows just
 * the words on which the network cannot reach ERROR. Its initial state is ERROR if no environment can prevent
 * that. */
#pragma once
#include "automata/learn/lstar.h"
#include "automata/search/network.h"

/* The interface must lie within the network's alphabet. */
Lts *weakest_assumption_direct(const Network *network, const Alphabet *interface, Effort *effort);
Lts *weakest_assumption_learned(const Network *network, const Alphabet *interface, Effort *effort,
                                LearnerCounts *counts);

/* Does the assumption allow every word? */
bool assumption_is_true(const Lts *assumption);
