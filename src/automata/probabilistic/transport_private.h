/* Can one distribution be moved onto another along related pairs of states? */
#pragma once
#include "automata/probabilistic/plts.h"

/* `related` has a row for each chance of `from`. If the answer is no, `blocking`, unless NULL, marks in the
 * same layout unrelated pairs that are enough to make it so. The answer means nothing if the effort stops. */
bool transport_exists(const Fractions *fractions, Distribution from, Distribution to, const bool *related,
                      bool *blocking, Effort *effort);
