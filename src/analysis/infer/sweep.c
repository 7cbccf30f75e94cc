/* Finds the nearest value at which a formula can hold: by evaluation as far as that goes, and then by the
 * solver. */
#include "analysis/infer/ranges.h"

enum { SINGLE_STEPS = 32 };

static uint64_t length_of(const Sweep *sweep) {
  return MAX(sweep->from, sweep->to) - MIN(sweep->from, sweep->to);
}
static uint64_t rank_at(const Sweep *sweep, uint64_t distance) {
  return sweep->from <= sweep->to ? sweep->from + distance : sweep->from - distance;
}

static uint64_t distance_of(const Sweep *sweep, uint64_t rank) {
  return sweep->from <= sweep->to ? rank - sweep->from : sweep->from - rank;
}

static uint64_t distance_in(const Sweep *sweep, const Model *model) {
  return distance_of(sweep, quantity_rank(sweep->quantity, model_word(model, sweep->quantity->term)));
}

static Term goal_between(const Study *study, const Sweep *sweep, uint64_t near, uint64_t far) {
  const uint64_t a = rank_at(sweep, near), b = rank_at(sweep, far);
  return term_and(study->terms,
                  quantity_within(study->terms, sweep->quantity, (Interval){MIN(a, b), MAX(a, b)}),
                  sweep->goal);
}

static bool holds_at(const Study *study, const Sweep *sweep, Model *model, uint64_t distance) {
  sample_assign(study->terms, model, sweep->quantity->source,
                quantity_word(sweep->quantity, rank_at(sweep, distance)));
  return model_satisfies(model, sweep->goal) && distance_in(sweep, model) == distance &&
         model_satisfies(model, path_since(study->solver, study->path, NULL));
}

/* The goal holds at `far`. Returns a distance, not below `near`, at which it begins to. */
static uint64_t bisect(const Study *study, const Sweep *sweep, Model *model, uint64_t near, uint64_t far) {
  while (near < far) {
    const uint64_t middle = near + (far - near) / 2;
    if (holds_at(study, sweep, model, middle))
      far = middle;
    else
      near = middle + 1;
  }
  return far;
}

bool sweep_guess(const Study *study, Sweep sweep, const Model *model, uint64_t *found) {
  g_autoptr(Model) trial = model_copy(model);
  const uint64_t length = length_of(&sweep);
  for (uint64_t near = 0, far = 0;;
       near = far + 1, far += MIN(length - far, far < SINGLE_STEPS ? 1 : far / 2)) {
    if (holds_at(study, &sweep, trial, far)) {
      *found = rank_at(&sweep, bisect(study, &sweep, trial, near, far));
      return true;
    }
    if (far == length) return false;
  }
}

/* A distance at which the goal holds, no greater than the model's. */
static uint64_t improve(const Study *study, const Sweep *sweep, const Model *model, uint64_t near) {
  if (!sweep->quantity->source.id) return distance_in(sweep, model);
  g_autoptr(Model) trial = model_copy(model);
  return bisect(study, sweep, trial, near, distance_in(sweep, model));
}

static bool guess_distance(const Study *study, const Sweep *sweep, uint64_t *distance) {
  g_autoptr(GPtrArray) hits = study_samples_where(study, goal_between(study, sweep, 0, length_of(sweep)));
  const Model *nearest = NULL;
  for (size_t i = 0; i < hits->len; i++)
    if (!nearest || distance_in(sweep, hits->pdata[i]) < distance_in(sweep, nearest))
      nearest = hits->pdata[i];
  *distance = nearest ? improve(study, sweep, nearest, 0) : UINT64_MAX;
  uint64_t rank;
  if (!sweep->quantity->source.id || !study->samples->len ||
      !sweep_guess(study, *sweep, nearest ? nearest : study->samples->pdata[0], &rank))
    return nearest;
  *distance = MIN(*distance, distance_of(sweep, rank));
  return true;
}

Answer sweep_first(const Study *study, Sweep sweep, Budget *budget, uint64_t *found) {
  uint64_t near = 0, best;
  bool has_best = guess_distance(study, &sweep, &best);
  Answer answer = ANSWER_YES;
  /* Rounds alternate between proving that the best is the first, and halving what is left. */
  for (unsigned round = 0; (!has_best || near < best) && answer != ANSWER_UNKNOWN; round++) {
    const uint64_t last = has_best ? best - 1 : length_of(&sweep),
                   far = round % 2 ? near + (last - near) / 2 : last;
    const Model *model;
    answer = study_may_hold(study, goal_between(study, &sweep, near, far), budget, &model);
    if (answer == ANSWER_NO && !has_best) return ANSWER_NO;
    if (answer == ANSWER_NO) near = far + 1;
    if (answer == ANSWER_YES) best = improve(study, &sweep, model, near);
    has_best |= answer == ANSWER_YES;
  }
  *found = rank_at(&sweep, near);
  return answer == ANSWER_UNKNOWN ? ANSWER_UNKNOWN : ANSWER_YES;
}

Answer range_hull(const Study *study, const Quantity *quantity, Term formula, Budget *budget,
                  Interval *hull) {
  const Interval limits = quantity_limits(quantity);
  Budget half = budget_share(budget, 0.5);
  const Answer lower =
      sweep_first(study, (Sweep){quantity, formula, limits.least, limits.most}, &half, &hull->least);
  if (lower == ANSWER_NO) return lower;
  const Answer upper =
      sweep_first(study, (Sweep){quantity, formula, limits.most, hull->least}, budget, &hull->most);
  return upper == ANSWER_YES ? lower : upper;
}
