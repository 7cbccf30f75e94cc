/* Deciding a query by trying values: all of them where they are few, and otherwise likely ones. */
#pragma once
#include "logic/solver/solver.h"
#include "logic/solver/tape_private.h"

/* About how many nanoseconds it takes to try every input that the outline's facts allow. */
double enumeration_cost(const Tape *tape);

/* Calls `found` with each lane on which the formula holds, until that returns false. Returns whether it tried
 * every input. */
bool enumerate(const Tape *tape, Budget *budget,
               bool (*found)(void *context, const Tape *tape, unsigned lane), void *context);

/* Looks for a model near `start`, for so many runs of the tape. NULL if it finds none. */
Model *guess(const Tape *tape, const Model *start, unsigned runs, Budget *budget);
