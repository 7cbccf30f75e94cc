/* A range of an index can be safe only because the bytes beside its table happen to fit. This finds the part
 * of it that the table's author is likely to have meant. */
#include "analysis/infer/ranges.h"

static bool depends_on_pointer(const Study *study, Term address) {
  for (size_t i = 0; i < study->inputs->len; i++)
    if (quantity_is_pointer(study_input(study, i)) && study_mentions(study, address, study_input(study, i)))
      return true;
  return false;
}

/* NULL unless the input indexes the program's memory. */
static const Fate *stray_access(const Study *study, const Quantity *input) {
  const GArray *fates = study->summary->found->fates;
  for (size_t i = 0; i < fates->len && quantity_is_integer(input); i++) {
    const Fate *fate = &g_array_index(fates, Fate, i);
    if (fate->kind != FATE_RETURNED && fate->address.id && study_mentions(study, fate->address, input) &&
        !depends_on_pointer(study, fate->address))
      return fate;
  }
  return NULL;
}

/* The indices that stay in the table's symbol, or failing that in its section. Tables count from 0 or from 1.
 */
static bool indices_in_table(const Study *study, const Quantity *input, Interval *indices, bool *is_named) {
  const Term address = stray_access(study, input)->address;
  g_autoptr(Model) probe = model_copy(study->samples->pdata[0]);
  sample_assign(study->terms, probe, input->source, 1);
  const uint64_t element = model_word(probe, address), one = quantity_rank(input, 1);
  Symbol symbol;
  Extent table;
  *is_named = process_symbol_at(study->subject.process, element, &symbol) && !symbol.is_function;
  if (*is_named)
    table = (Extent){symbol.address, symbol.address + symbol.size};
  else if (!process_section_at(study->subject.process, element, &table.start, &table.end))
    return false;
  const World *world = study->call->world;
  const Term is_outside =
      term_not(study->terms, world_within_extent(world, address, world_address(world, 1), table));
  *indices = quantity_limits(input);
  uint64_t first;
  if (sweep_guess(study, (Sweep){input, is_outside, one, indices->least}, probe, &first))
    indices->least = first + 1;
  if (sweep_guess(study, (Sweep){input, is_outside, one, indices->most}, probe, &first))
    indices->most = first - 1;
  return indices->least <= indices->most;
}

typedef struct {
  const Study *study;
  const Quantity *input;
  GArray *landmarks; /* int64_t */
} Survey;

/* A comparison of the input with constants changes its value at a landmark. */
static bool survey_comparison(void *context, Term term) {
  const Survey *survey = context;
  const Study *study = survey->study;
  const Operation operation = term_operation(study->terms, term);
  if (operation < OP_ULT || operation > OP_SLE ||
      (study->contract->result.id && term_depends_on(study->terms, term, study->contract->result)))
    return true;
  const Quantity *input = survey->input;
  uint64_t rank = quantity_rank(input, 0);
  const bool holds_at_zero =
      term_is_true(study->terms, term_replace(study->terms, term, input->term,
                                              term_constant(study->terms, input->width, 0)));
  const Sweep sweep = {input, holds_at_zero ? term_not(study->terms, term) : term, rank,
                       quantity_limits(input).most};
  if (study_mentions(study, term, input) && sweep_guess(study, sweep, study->samples->pdata[0], &rank))
    constants_add(survey->landmarks, (int64_t)quantity_word(input, rank) - holds_at_zero);
  return false;
}

static Interval natural_range(const Study *study, const Quantity *input, Term allowed, Budget *budget) {
  g_autoptr(GArray) landmarks = g_array_new(false, false, sizeof(int64_t));
  g_array_append_vals(landmarks, (const int64_t[]){INT8_MIN, -1, INT8_MAX, UINT8_MAX}, 4);
  for (size_t i = 0; i < study->contract->ensures_count; i++)
    term_visit(study->terms, study->contract->ensures[i].holds, survey_comparison,
               &(Survey){study, input, landmarks});
  const uint64_t zero = quantity_rank(input, 0);
  Interval sure = {zero, zero}, tried = sure;
  for (size_t i = 0; i < landmarks->len; i++) {
    uint64_t rank;
    if (!quantity_rank_of(input, g_array_index(landmarks, int64_t, i), &rank)) continue;
    tried = (Interval){MIN(tried.least, rank), MAX(tried.most, rank)};
    const Interval wider = {MIN(sure.least, rank), MAX(sure.most, rank)};
    if (study_proves(study, term_implies(study->terms, quantity_within(study->terms, input, wider), allowed),
                     budget))
      sure = wider;
  }
  return sure.most > zero ? sure : (Interval){zero, tried.most};
}

Phrase ranges_natural(const Study *study, Term allowed, Budget *budget, bool *is_guess) {
  g_autoptr(GString) text = g_string_new(NULL);
  *is_guess = false;
  for (size_t i = 0; i < study->inputs->len && study->samples->len; i++) {
    const Quantity *input = study_input(study, i);
    if (!stray_access(study, input)) continue;
    Interval indices, natural = natural_range(study, input, allowed, budget);
    bool is_named = false;
    if (indices_in_table(study, input, &indices, &is_named))
      natural =
          is_named ? indices : (Interval){MAX(natural.least, indices.least), MIN(natural.most, indices.most)};
    *is_guess |= !is_named;
    const char *range = quantity_range_text(input, natural, study->arena);
    if (range) g_string_append_printf(text, "%s%s", text->len ? " && " : "", range);
  }
  return text->len ? study_condition(study, "%s", text->str) : NO_PHRASE;
}
