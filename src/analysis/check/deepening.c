/* Small bounds first: they find shallow faults at once, and show what larger ones would cost. */
#include "analysis/check/check_private.h"

enum { FIRST_BOUND = 8, GROWTH = 4, EXPECTED_COST_GROWTH = 10, LARGEST_CONFINED = 4096 };

void deepening_restart_clock(Deepening *deepening) {
  deepening->seconds_left = budget_seconds_left(deepening->budget);
  deepening->units_left = budget_units_left(deepening->budget);
}

static void start_round(Deepening *deepening, uint64_t bound) {
  deepening->bound = bound;
  deepening->bounds = (Bounds){.unwind = MIN(bound, deepening->limits.unwind),
                               .max_bytes = MIN(bound, deepening->limits.max_bytes)};
  deepening_restart_clock(deepening);
}

/* The value's greatest magnitude, if the precondition keeps that small enough to unroll; otherwise 0. */
static uint64_t confined_magnitude(const Call *call, Term value) {
  const uint64_t most = solver_estimate(call->world->solver, call->start->path, value).most;
  return most <= LARGEST_CONFINED ? most : 0;
}

Deepening deepening_start(const Call *call, Budget *budget) {
  const SubjectOptions *options = &call->subject->options;
  const Contract *contract = call->function.contract;
  Deepening deepening = {.budget = budget,
                         .limits = {.unwind = options->unwind, .max_bytes = options->max_bytes}};
  uint64_t confined = 0;
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (contract->parameters[i].type->kind == TYPE_INTEGER &&
        contract->parameters[i].type->size <= sizeof(uint64_t))
      confined = MAX(confined, confined_magnitude(call, call->arguments[i]));
  for (size_t i = 0; i < call->world->regions->len; i++)
    confined = MAX(confined, confined_magnitude(call, g_array_index(call->world->regions, Region, i).size));
  if (!options->are_bounds_fixed)
    deepening.limits = (Bounds){.unwind = MAX(options->unwind, confined + 1),
                                .max_bytes = MAX(options->max_bytes, confined)};
  start_round(&deepening, FIRST_BOUND);
  return deepening;
}

Bounds single_paths(const Call *call) {
  const SubjectOptions *options = &call->subject->options;
  return (Bounds){.unwind = MIN(FIRST_BOUND, options->unwind),
                  .max_bytes = MIN(FIRST_BOUND, options->max_bytes),
                  .singly = true};
}

static bool is_affordable(const Deepening *deepening) {
  const double seconds = budget_seconds_left(deepening->budget);
  const uint64_t units = budget_units_left(deepening->budget);
  return !((deepening->seconds_left - seconds) * EXPECTED_COST_GROWTH > seconds) &&
         deepening->units_left - units <= units / EXPECTED_COST_GROWTH;
}

bool deepening_next(Deepening *deepening) {
  if (deepening->bound >= MAX(deepening->limits.unwind, deepening->limits.max_bytes) ||
      !is_affordable(deepening))
    return false;
  start_round(deepening,
              deepening->bound == FIRST_BOUND ? FIRST_BOUND * 2 * GROWTH : deepening->bound * GROWTH);
  return true;
}
