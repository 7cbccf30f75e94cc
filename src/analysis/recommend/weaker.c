/* The nearest postcondition that does hold. */
#include "analysis/infer/ranges.h"
#include "analysis/recommend/recommend_private.h"

typedef struct {
  const Adviser *adviser;
  const Study *study;
  Phrase precondition;
  Term considered; /* the inputs on which the new clauses must hold */
  Budget *budget;
} Weakening;

static bool speaks_of_result_alone(const Study *study, const Clause *clause) {
  for (size_t i = 0; i < study->inputs->len; i++)
    if (study_mentions(study, clause->holds, study_input(study, i))) return false;
  return !clause->behavior;
}

/* Then to allow the exception would be to say nothing. */
static bool excludes_only(const Study *study, const Clause *clause, Quantity result, Interval exception) {
  result.term = study->contract->result;
  const Term allowed =
      term_or(study->terms, clause->holds, quantity_within(study->terms, &result, exception));
  return solver_may_hold(study->solver, NULL, term_not(study->terms, allowed), NULL) == ANSWER_NO;
}

/* The one exception, or else the range of the result if the clause is a narrower one. */
static const char *weaken_by_result(const Weakening *weakening, const Clause *clause, Term broken) {
  const Study *study = weakening->study;
  Quantity result = study_result(study);
  const Model *example;
  if (!result.text || study_may_hold(study, broken, weakening->budget, &example) != ANSWER_YES) return NULL;
  const uint64_t rank = quantity_rank(&result, model_word(example, result.term));
  const Interval exception = {rank, rank};
  if (!excludes_only(study, clause, result, exception) &&
      study_proves(study,
                   term_implies(study->terms, broken, quantity_within(study->terms, &result, exception)),
                   weakening->budget))
    return arena_printf(study->arena, "%s || %s", condition_operand(study->arena, clause->text),
                        quantity_range_text(&result, exception, study->arena));
  Interval hull;
  if (!quantity_is_integer(&result) || !speaks_of_result_alone(study, clause) ||
      range_hull(study, &result, weakening->considered, weakening->budget, &hull) != ANSWER_YES)
    return NULL;
  const bool says_little =
      weakening->precondition.text && hull.most - hull.least > word_mask(result.width) / 2;
  return says_little ? NULL : quantity_range_text(&result, hull, study->arena);
}

static const char *weaken(const Weakening *weakening, const Clause *clause, Term broken) {
  const Study *study = weakening->study;
  const char *text = weaken_by_result(weakening, clause, broken), *premise = weakening->precondition.text;
  if (text || !premise) return text;
  const bool reads_memory = study->contract->validity_count || study->contract->global_count;
  return arena_printf(study->arena, reads_memory ? "\\old(%s) ==> %s" : "%s ==> %s", premise,
                      condition_operand(study->arena, clause->text));
}

/* The new clauses come last in `extended`. Each takes the place of the one at its position, within its
 * behaviour. */
static json_t *check_replaced(const Weakening *weakening, const Contract *extended, const GArray *positions) {
  const Adviser *adviser = weakening->adviser;
  Contract replaced = *extended;
  Clause *ensures =
      arena_copy(weakening->study->arena, extended->ensures, extended->ensures_count * sizeof(Clause));
  replaced.ensures = ensures;
  replaced.ensures_count -= positions->len;
  for (size_t i = 0; i < positions->len; i++) {
    Clause *old = &ensures[g_array_index(positions, size_t, i)], fresh = ensures[replaced.ensures_count + i];
    if (old->behavior) fresh.holds = term_implies(weakening->study->terms, old->trigger, fresh.holds);
    *old = fresh;
  }
  return check_with_contract(adviser->subject, adviser->function, &replaced, adviser->request->check,
                             weakening->budget);
}

static bool add_replacements(const Weakening *weakening, json_t *answer, GString *clauses,
                             GArray *positions) {
  const Study *study = weakening->study;
  for (size_t i = 0; i < study->contract->ensures_count; i++) {
    const Clause *clause = &study->contract->ensures[i];
    const Term broken = term_and(study->terms, weakening->considered,
                                 term_not(study->terms, summary_after(study->summary, clause->holds)));
    if (study_may_hold(study, broken, weakening->budget, NULL) == ANSWER_NO) continue;
    const char *text =
        g_str_has_suffix(clause->place.file, ".smt2") ? NULL : weaken(weakening, clause, broken);
    if (!text) return false;
    g_string_append_printf(clauses, "ensures %s; ", text);
    g_array_append_val(positions, i);
    result_append(answer, "ensures",
                  json_pack("{s:o, s:o, s:i}", "text", result_text("%s", text), "replaces",
                            result_text("%s", clause->text), "line", clause->place.line));
  }
  return positions->len;
}

json_t *weaker_postcondition(const Adviser *adviser, Phrase precondition, Budget *budget) {
  const Study *study = adviser->study;
  if (!study->contract->ensures_count || g_str_has_suffix(study->contract->ensures->place.file, ".smt2"))
    return NULL;
  Weakening weakening = {adviser, study, precondition, study->summary->returns, budget};
  json_auto_t *answer = json_pack("{s:n}", "requires");
  g_autoptr(GString) clauses = g_string_new(adviser->clauses);
  if (study_may_hold(study, study->summary->faults, budget, NULL) != ANSWER_NO) {
    Precondition safe;
    Budget share = budget_share(budget, 0.5);
    if (!preconditions_find(study, goal_of(study, study->summary->returns, study->summary->returns), &share,
                            &safe, 1))
      return NULL;
    weakening.considered = term_and(study->terms, weakening.considered, safe.phrase.term);
    g_string_append_printf(clauses, "requires %s; ", safe.phrase.text);
    json_object_set_new(answer, "requires", result_text("%s", safe.phrase.text));
  }
  g_autoptr(GArray) positions = g_array_new(false, false, sizeof(size_t));
  if (!add_replacements(&weakening, answer, clauses, positions)) return NULL;
  const Contract *extended = contract_with_clauses(adviser->subject, adviser->function, clauses->str, NULL);
  json_auto_t *checked =
      extended && !extended->unsupported ? check_replaced(&weakening, extended, positions) : NULL;
  if (!result_confirms(checked)) return NULL;
  result_set_verdict(answer, result_verdict(checked));
  return json_incref(answer);
}
