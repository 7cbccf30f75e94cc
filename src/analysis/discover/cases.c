/* Says on which inputs each of an output's few forms holds. */
#include "analysis/discover/discover_private.h"

enum { SHORT_CONDITION = 8 };

/* The lowest value of the first input among the samples that the case explains. */
static uint64_t first_use(const Study *study, const Case *of) {
  g_autoptr(GPtrArray) samples = study_samples_where(study, of->guarantee.term);
  uint64_t least = UINT64_MAX;
  for (size_t i = 0; i < samples->len; i++)
    least = MIN(least, quantity_rank(study_input(study, 0),
                                     model_word(samples->pdata[i], study_input(study, 0)->term)));
  return least;
}

static int by_first_use(const void *first, const void *second, void *study) {
  const uint64_t a = first_use(study, first), b = first_use(study, second);
  return (a > b) - (a < b);
}

static int by_rarity(const void *first, const void *second, void *study) {
  return (int)study_count(study, ((const Case *)first)->guarantee.term) -
         (int)study_count(study, ((const Case *)second)->guarantee.term);
}

/* The commonest is last, since it can be described as all the rest. */
static void order_cases(const Study *study, GArray *cases) {
  g_array_sort_with_data(cases, by_rarity, (void *)study);
  if (cases->len > 2 && study->inputs->len == 1)
    g_qsort_with_data(cases->data, (gint)cases->len - 1, sizeof(Case), by_first_use, (void *)study);
}

static size_t length_without_ties(const char *text) {
  size_t length = 0;
  for (; *text; text++) length += *text != '=';
  return length;
}

/* The cases before `position` have their conditions, which leave `open`. Where a later case holds too, either
 * may have the input. */
static Phrase condition_of(const Study *study, const GArray *cases, size_t position, Term open,
                           Budget *budget) {
  Terms *terms = study->terms;
  const Term allowed = term_and(terms, open, g_array_index(cases, Case, position).guarantee.term),
             widest = term_and(terms, allowed, study->summary->returns);
  Term wanted = widest;
  for (size_t i = position + 1; i < cases->len; i++)
    wanted = term_and(terms, wanted, term_not(terms, g_array_index(cases, Case, i).guarantee.term));
  Budget share = budget_share(budget, 0.5);
  const Phrase narrow = condition_exact(study, goal_of(study, wanted, allowed), &share);
  /* A comparison that includes its ties leaves simpler conditions to the later cases. */
  if (!narrow.text || !strpbrk(narrow.text, "<>") || study->inputs->len == 1) return narrow;
  share = budget_share(budget, 0.3);
  if (study_proves(study, term_implies(terms, widest, narrow.term), &share)) return narrow;
  const Phrase wide = condition_exact(study, goal_of(study, widest, allowed), &share);
  return wide.text && length_without_ties(wide.text) <= length_without_ties(narrow.text) ? wide : narrow;
}

static const char *negation_of_all(const Study *study, const GPtrArray *conditions) {
  const char *text = NULL;
  for (size_t i = 0; i < conditions->len; i++)
    text = arena_printf(study->arena, "%s%s!(%s)", i ? text : "", i ? " && " : "",
                        (const char *)conditions->pdata[i]);
  return text;
}

/* A case whose condition is not found may still be last, and take what the others leave. */
static GPtrArray *find_conditions(const Study *study, GArray *cases, Budget *budget) {
  GPtrArray *conditions = texts_new(study->arena);
  Term open = term_truth(study->terms, true);
  bool has_moved = false;
  while (conditions->len + 1 < cases->len) {
    const Phrase condition = condition_of(study, cases, conditions->len, open, budget);
    if (condition.text) {
      g_ptr_array_add(conditions, (char *)condition.text);
      open = term_and(study->terms, open, term_not(study->terms, condition.term));
      continue;
    }
    if (has_moved) return NULL;
    has_moved = true;
    const Case hard = g_array_index(cases, Case, conditions->len);
    g_array_append_val(g_array_remove_index(cases, conditions->len), hard);
  }
  const char *rest = negation_of_all(study, conditions),
             *own = has_moved ? NULL : condition_of(study, cases, conditions->len, open, budget).text;
  g_ptr_array_add(conditions,
                  (char *)(own && strlen(own) <= strlen(rest) * 2 / 3 + SHORT_CONDITION ? own : rest));
  return conditions;
}

static const char *behavior_name(const Quantity *output, const Case *of, size_t position, Arena *arena) {
  const bool is_word = of->value && g_regex_match_simple("^-?\\w+$", of->value, 0, 0);
  if (!is_word || !g_str_equal(output->text, "\\result"))
    return arena_printf(arena, "case_%zu", position + 1);
  return arena_printf(arena, "returns_%s%s", *of->value == '-' ? "minus_" : "",
                      of->value + (*of->value == '-'));
}

bool cases_add(const Study *study, const Quantity *output, Draft *draft, Budget *budget) {
  Budget share = budget_share(budget, 0.5);
  GArray *cases = values_find(study, output, &share);
  order_cases(study, cases);
  share = budget_share(budget, 0.8);
  const GPtrArray *conditions = cases->len > 1 ? find_conditions(study, cases, &share) : NULL;
  if (cases->len != 1 && !conditions) return transcript_add(study, output, draft, budget);
  const bool as_behaviors = conditions && !draft->behaviors->len,
             reads_memory = study->contract->validity_count || study->contract->global_count;
  for (size_t i = 0; i < cases->len; i++) {
    const Case *each = &g_array_index(cases, Case, i);
    char *guarantee = arena_string(draft->arena, each->guarantee.text);
    const char *condition = conditions ? arena_string(draft->arena, conditions->pdata[i]) : NULL;
    if (as_behaviors)
      g_array_append_vals(draft->behaviors,
                          (&(Behavior){behavior_name(output, each, i, draft->arena), condition, guarantee}),
                          1);
    else
      g_ptr_array_add(draft->ensures,
                      condition ? arena_printf(draft->arena, reads_memory ? "\\old(%s) ==> %s" : "%s ==> %s",
                                               condition, guarantee)
                                : guarantee);
  }
  return true;
}
