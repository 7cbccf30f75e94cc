/* Runs on concrete inputs, which go on where a search was cut off, and refute a wrong guess at little cost.
 */
#pragma once
#include "analysis/infer/study.h"

/* Each pointer of a trial has this much of the address space to itself, on either side. */
enum { TRIAL_SURROUNDINGS = 1 << 19 };

/* Returns whether that is enough. */
typedef bool TrialVisitor(void *context, const Model *inputs, const Failure *failure);

/* Replays the call on inputs that meet its precondition, the same on every run, and visits each way in which
 * it breaks the contract. The study needs no summary. Returns whether the visitor had enough. */
bool trials_run(const Study *study, size_t count, Budget *budget, TrialVisitor *visit, void *context);
