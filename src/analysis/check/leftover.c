/* Puts the inputs that a bound left over in few words. */
#include "analysis/check/check_private.h"

enum { SHORTENING_UNITS = 100000, MOST_QUANTITIES = 6, FARTHEST_THRESHOLD = 1 << 16 };

typedef struct {
  const Call *call;
  GArray *quantities; /* Term: integer parameters, and lengths of strings */
} Survey;

static bool note_quantity(void *context, Term term) {
  const Survey *survey = context;
  const Contract *contract = survey->call->function.contract;
  const Terms *terms = survey->call->subject->terms;
  bool is_quantity = term_operation(terms, term) == OP_FIRST;
  for (size_t i = 0; i < contract->parameter_count; i++)
    is_quantity |=
        term_same(contract->parameters[i].value, term) && contract->parameters[i].type->kind == TYPE_INTEGER;
  if (is_quantity && term_width(terms, term) <= 64) g_array_append_val(survey->quantities, term);
  return !is_quantity;
}

static bool is_signed_parameter(const Contract *contract, Term term) {
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (term_same(contract->parameters[i].value, term)) return contract->parameters[i].type->is_signed;
  return false;
}

static bool implies(const Call *call, Term premise, Term conclusion) {
  Terms *terms = call->subject->terms;
  return solver_may_hold(call->world->solver, call->start->path,
                         term_and(terms, premise, term_not(terms, conclusion)), NULL) == ANSWER_NO;
}

static Term at_least(const Call *call, Term quantity, uint64_t threshold) {
  const bool is_signed = is_signed_parameter(call->function.contract, quantity);
  Terms *terms = call->subject->terms;
  return term_not(terms, term_with(terms, is_signed ? OP_SLT : OP_ULT, quantity, threshold));
}

/* That the quantity is at least the least value from which on everything is left over; false if there is
 * none. */
static Term threshold_of(const Call *call, Term quantity, Term unexplored) {
  Terms *terms = call->subject->terms;
  uint64_t low = 0, high = MIN(FARTHEST_THRESHOLD, word_mask(term_width(terms, quantity)) >> 1);
  if (!implies(call, at_least(call, quantity, high), unexplored)) return term_truth(terms, false);
  while (low < high) {
    const uint64_t middle = (low + high) / 2;
    if (implies(call, at_least(call, quantity, middle), unexplored))
      high = middle;
    else
      low = middle + 1;
  }
  const Term beyond = at_least(call, quantity, high);
  return implies(call, beyond, term_truth(terms, false)) ? term_truth(terms, false) : beyond;
}

Term leftover_shorten(const Call *call, Term unexplored) {
  Terms *terms = call->subject->terms;
  g_autoptr(GArray) quantities = g_array_new(false, false, sizeof(Term));
  term_visit(terms, unexplored, note_quantity, &(Survey){call, quantities});
  Budget budget = budget_start(0, SHORTENING_UNITS);
  Budget *const outer = solver_set_budget(call->world->solver, &budget);
  Term thresholds = term_truth(terms, false);
  for (size_t i = 0; i < MIN(quantities->len, MOST_QUANTITIES); i++)
    thresholds =
        term_or(terms, thresholds, threshold_of(call, g_array_index(quantities, Term, i), unexplored));
  const bool is_all = !budget_exhausted(&budget) && implies(call, unexplored, thresholds);
  solver_set_budget(call->world->solver, outer);
  return is_all ? thresholds : unexplored;
}
