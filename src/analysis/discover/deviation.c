/* The least bound, to three significant digits, on the distance between a result and a reference formula. */
#include "analysis/discover/discover_private.h"

/* Bounds are numbered: 0 is zero, and then come the 900 of each decade. */
enum {
  PER_DECADE = 900,
  LEAST_EXPONENT = -20,
  DECADES = 42,
  LAST_BOUND = PER_DECADE * DECADES,
  MORE_SAMPLES = 768
};

typedef struct {
  const Study *study;
  const char *formula;
  Model *worst;
} Deviation;

static const char *bound_text(unsigned number, Arena *arena) {
  if (!number) return "0";
  const char *exact = arena_printf(arena, "%ue%d", 100 + (number - 1) % PER_DECADE,
                                   LEAST_EXPONENT - 2 + (int)((number - 1) / PER_DECADE));
  return arena_printf(arena, "%.6g", g_ascii_strtod(exact, NULL));
}

static Phrase within(const Deviation *deviation, unsigned number) {
  return study_guarantee(deviation->study, "\\abs(\\result - (%s)) <= %s", deviation->formula,
                         bound_text(number, deviation->study->arena));
}

static Term exceeds(const Deviation *deviation, unsigned number) {
  const Study *study = deviation->study;
  const Phrase bound = within(deviation, number);
  return bound.text ? term_and(study->terms, study->summary->returns, term_not(study->terms, bound.term))
                    : study->summary->returns;
}

/* The least bound, from `low` on, that all the models keep. Notes one that breaks the bound before it. */
static unsigned bound_of(Deviation *deviation, const GPtrArray *models, unsigned low) {
  g_autoptr(GPtrArray) suspects = g_ptr_array_copy((GPtrArray *)models, NULL, NULL);
  g_ptr_array_set_free_func(suspects, NULL);
  for (unsigned high = LAST_BOUND + 1; low < high;) {
    const unsigned middle = low + (high - low) / 2;
    const Term is_beyond = exceeds(deviation, middle);
    g_autoptr(GPtrArray) beyond = g_ptr_array_new();
    for (size_t i = 0; i < suspects->len; i++)
      if (model_satisfies(suspects->pdata[i], is_beyond)) g_ptr_array_add(beyond, suspects->pdata[i]);
    if (!beyond->len) {
      high = middle;
      continue;
    }
    low = middle + 1;
    model_free(deviation->worst);
    deviation->worst = model_copy(beyond->pdata[0]);
    g_ptr_array_set_size(suspects, 0);
    g_ptr_array_extend(suspects, beyond, NULL, NULL);
  }
  return low;
}

json_t *deviation_add(const Study *study, const char *formula, Draft *draft, Budget *budget) {
  Deviation deviation = {study, formula, NULL};
  study_sample(study, study->summary->returns, MORE_SAMPLES, budget);
  /* No bound below `least` holds, and `proved` does. Proofs with more slack are easier, so they are tried
   * when one fails. */
  unsigned least = bound_of(&deviation, study->samples, 0), proved = LAST_BOUND + 1, from = least;
  for (unsigned slack = 0; from < proved && !budget_exhausted(budget);) {
    const unsigned tried = MIN(from + slack, from + (proved - from) / 2);
    Budget share = budget_share(budget, 0.3);
    const Model *model;
    const Answer answer = study_may_hold(study, exceeds(&deviation, tried), &share, &model);
    slack = 4 * slack + 1;
    if (answer == ANSWER_NO) proved = tried;
    if (answer == ANSWER_UNKNOWN) from = tried + PER_DECADE / 8;
    if (answer != ANSWER_YES) continue;
    g_autoptr(GPtrArray) found = samples_new();
    g_ptr_array_add(found, model_copy(model));
    from = least = bound_of(&deviation, found, tried);
  }
  g_autoptr(Model) worst = deviation.worst;
  json_t *error =
      json_pack("{s:o, s:s?, s:b}", "formula", result_text("%s", formula), "bound",
                proved <= LAST_BOUND ? bound_text(proved, study->arena) : NULL, "tight", proved == least);
  if (worst) {
    const Quantity result = study_result(study);
    json_object_update_new(
        error, json_pack("{s:{s:o, s:s, s:s}}", "worst", "call",
                         result_text("%s", study_describe(study, worst)), "result",
                         quantity_value_text(&result, quantity_rank(&result, model_word(worst, result.term)),
                                             study->arena),
                         "exceeds", bound_text(least - 1, study->arena)));
  }
  if (proved <= LAST_BOUND)
    g_ptr_array_add(draft->ensures, arena_string(draft->arena, within(&deviation, proved).text));
  return error;
}
