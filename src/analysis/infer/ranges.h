/* Where, along one quantity, a formula starts and stops holding. All values here are ranks. */
#pragma once
#include "analysis/infer/study.h"

/* Looks from one value toward another, in either direction, both included. */
typedef struct {
  const Quantity *quantity;
  Term goal;
  uint64_t from, to;
} Sweep;

/* The first value that the quantity has on some input that meets the precondition and the goal.
 * On ANSWER_UNKNOWN, it has none before *found. */
Answer sweep_first(const Study *study, Sweep sweep, Budget *budget, uint64_t *found);

/* A quick guess at that, which changes only this input of the model. The goal does hold at *found. */
bool sweep_guess(const Study *study, Sweep sweep, const Model *model, uint64_t *found);

/* Holds all of the quantity's values within its limits where the formula holds, loosely on ANSWER_UNKNOWN.
 * ANSWER_NO if it has none. */
Answer range_hull(const Study *study, const Quantity *quantity, Term formula, Budget *budget, Interval *hull);

/* A few ranges of one input that hold its values where `wanted` holds, and none where `allowed` fails. */
Phrase ranges_between(const Study *study, const Quantity *input, Term wanted, Term allowed, Budget *budget);

/* A range for each input that matters, such that `allowed` holds throughout and none can be widened. */
Phrase ranges_widest(const Study *study, Term allowed, Budget *budget);

/* For inputs that index a table in the program's own memory, and can stray from it: the table's extent if a
 * symbol gives it. Otherwise *is_guess is set, and the bounds are a byte's limits or constants that the
 * contract compares them with, as far as `allowed` holds. No phrase if no input is of that kind. */
Phrase ranges_natural(const Study *study, Term allowed, Budget *budget, bool *is_guess);
