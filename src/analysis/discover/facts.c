/* Simple things that hold of an output whose exact description would be long. */
#include "analysis/discover/discover_private.h"
#include "analysis/infer/ranges.h"

typedef struct {
  const Study *study;
  Draft *draft;
  Budget *budget;
} Survey;

static bool add_if_true(const Survey *survey, Phrase fact) {
  const Study *study = survey->study;
  Budget share = budget_share(survey->budget, 0.2);
  if (!fact.text ||
      !study_proves(study, term_implies(study->terms, study->summary->returns, fact.term), &share))
    return false;
  g_ptr_array_add(survey->draft->ensures, arena_string(survey->draft->arena, fact.text));
  return true;
}

/* Where loops or the search were cut off, a range would only show where, so no more than the sign is kept. */
static void add_range(const Survey *survey, const Quantity *output) {
  const Study *study = survey->study;
  Interval hull;
  Budget share = budget_share(survey->budget, 0.5);
  const Answer is_tight = range_hull(study, output, study->summary->returns, &share, &hull);
  if (is_tight == ANSWER_NO) return;
  const Interval limits = quantity_limits(output);
  const uint64_t zero = quantity_rank(output, 0);
  if (is_tight == ANSWER_UNKNOWN || study->summary->shortfall)
    hull = (Interval){zero && hull.least >= zero - 1 ? MIN(hull.least, zero) : limits.least,
                      hull.most <= zero + 1 ? hull.most : limits.most};
  const char *range = quantity_range_text(output, hull, study->arena);
  if (range) add_if_true(survey, study_guarantee(study, "%s", range));
}

static void add_multiple(const Survey *survey, const Quantity *output) {
  const Study *study = survey->study;
  g_autoptr(GPtrArray) samples = study_samples_where(study, study->summary->returns);
  uint64_t divisor = 0;
  for (size_t i = 0; i < samples->len; i++)
    divisor = greatest_common_divisor(
        divisor, word_magnitude(model_word(samples->pdata[i], quantity_widened(study->terms, output)), 64));
  if (divisor > 1)
    add_if_true(survey, study_guarantee(study, "%s %% %" G_GUINT64_FORMAT " == 0", output->text, divisor));
}

static void add_order(const Survey *survey, const char *output, const char *other) {
  static const char *const orders[] = {"==", "<", ">", "<=", ">="};
  for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
    if (add_if_true(survey, study_guarantee(survey->study, "%s %s %s", output, orders[i], other))) return;
}

static bool is_string(const Study *study, const Quantity *input) {
  const Contract *contract = study->contract;
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++)
    if (validity->is_string && term_same(validity->span.base, input->source)) return true;
  return false;
}

static void add_for_number(const Survey *survey, const Quantity *output) {
  const Study *study = survey->study;
  const bool is_truth =
      study_count(study,
                  term_and(study->terms, study->summary->returns,
                           term_not(study->terms, term_with(study->terms, OP_ULE, output->term, 1)))) == 0 &&
      !study->summary->shortfall;
  add_range(survey, output);
  if (quantity_is_integer(output)) add_multiple(survey, output);
  for (size_t i = 0; i < study->inputs->len && quantity_is_integer(output); i++) {
    const Quantity *input = study_input(study, i);
    if (is_string(study, input))
      add_order(survey, output->text, arena_printf(study->arena, "strlen(%s)", input->text));
    if (quantity_is_integer(input) && study_mentions(study, output->term, input) && !is_truth)
      add_order(survey, output->text, quantity_old_text(input, study->arena));
  }
}

/* That it points at the end of the input, or into it or nowhere. */
static bool add_position(const Survey *survey, const Quantity *output, const Quantity *base,
                         const char *length, const char *order) {
  const Study *study = survey->study;
  const char *cast = output->type->target->size && base->type->target->size ? "" : "(char *)";
  const char *r = arena_printf(study->arena, "%s%s", cast, output->text),
             *p = arena_printf(study->arena, "%s%s", cast, quantity_old_text(base, study->arena));
  const char *inside = arena_printf(study->arena, "%s <= %s %s %s + %s", p, r, order, p, length);
  return add_if_true(survey, study_guarantee(study, "%s == %s + %s", r, p, length)) ||
         add_if_true(survey, study_guarantee(study, "%s", inside)) ||
         add_if_true(survey, study_guarantee(study, "%s == \\null || %s", output->text, inside));
}

static bool add_relation_to(const Survey *survey, const Quantity *output, const Quantity *base) {
  const Study *study = survey->study;
  if (add_if_true(survey,
                  study_guarantee(study, "%s == %s", output->text, quantity_old_text(base, study->arena))))
    return true;
  if (is_string(study, base) &&
      add_position(survey, output, base, arena_printf(study->arena, "strlen(%s)", base->text), "<="))
    return true;
  for (size_t i = study->inputs->len; i--;)
    if (quantity_is_integer(study_input(study, i)) &&
        add_position(survey, output, base, quantity_old_text(study_input(study, i), study->arena), "<"))
      return true;
  return false;
}

static void add_for_pointer(const Survey *survey, const Quantity *output) {
  const Study *study = survey->study;
  for (size_t i = 0; i < study->inputs->len; i++)
    if (quantity_is_pointer(study_input(study, i)) && add_relation_to(survey, output, study_input(study, i)))
      return;
  add_if_true(survey, study_guarantee(study, "%s != \\null", output->text));
}

void facts_add(const Study *study, const Quantity *output, Draft *draft, Budget *budget) {
  const Survey survey = {study, draft, budget};
  (quantity_is_pointer(output) ? add_for_pointer : add_for_number)(&survey, output);
}

static const char *unused_name(const Study *study) {
  const char *name = "i";
  while (study_condition(study, "%s == %s", name, name).text) name = arena_printf(study->arena, "%si", name);
  return name;
}

/* That each element ends as zero, as an input, or as a copy of another buffer's. */
static void add_contents(const Survey *survey, const char *buffer, const char *last) {
  const Study *study = survey->study;
  Arena *arena = study->arena;
  const bool is_bytes = *buffer == '(';
  const char *index = unused_name(study);
  const char *limit = g_str_has_suffix(last, " - 1")
                          ? arena_printf(arena, "< %.*s", (int)(strlen(last) - strlen(" - 1")), last)
                          : arena_printf(arena, "<= %s", last);
  const char *each = arena_printf(arena, "\\forall integer %s; 0 <= %s %s ==> %s[%s] ==", index, index, limit,
                                  is_bytes ? arena_printf(arena, "(%s)", buffer) : buffer, index);
  bool is_known = add_if_true(survey, study_guarantee(study, "%s 0", each));
  for (size_t i = 0; i < study->inputs->len && !is_known; i++) {
    const Quantity *input = study_input(study, i);
    if (quantity_is_pointer(input))
      is_known = add_if_true(
          survey, study_guarantee(study, is_bytes ? "%s \\old(((char *)%s)[%s])" : "%s \\old(%s[%s])", each,
                                  input->text, index));
    else if (!input->after.id)
      is_known = add_if_true(survey, study_guarantee(study, "%s %s", each, input->text)) ||
                 add_if_true(survey, study_guarantee(study, "%s (char)%s", each, input->text));
  }
}

void facts_add_for_buffers(const Study *study, const Buffers *buffers, Draft *draft, Budget *budget) {
  const Survey survey = {study, draft, budget};
  for (size_t i = 0; i < buffers->written->len; i++) {
    g_auto(GStrv) parts = g_regex_split_simple(" \\+ \\(0 \\.\\. |\\)$", buffers->written->pdata[i], 0, 0);
    if (g_strv_length(parts) > 1) add_contents(&survey, parts[0], parts[1]);
  }
}
