#pragma once
#include "automata/lts/lts.h"

/* The block of each state under branching bisimulation. Each silent edge must lead to a lower state or ERROR.
 */
LtsState *coarsest_partition(const Lts *lts, Effort *effort);
