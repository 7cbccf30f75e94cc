#include "analysis/recommend/recommend_private.h"

static const double BUFFERS_SHARE = 0.3, SEARCH_SHARE = 0.45, CONFIRMING_SHARE = 0.7, RATING_SHARE = 0.2;

/* Recommendations of one kind, best first, with the inputs that the best admits. */
typedef struct {
  json_t *list;
  Phrase best;
} Advice;

static void advice_clear(Advice *advice) { json_decref(advice->list); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Advice, advice_clear)

/* NULL unless the plain checker confirms it. `validity` is NULL, or what is required of memory besides. */
static json_t *confirm(const Adviser *adviser, const char *validity, Precondition precondition,
                       Adaptor adaptor, Budget *budget) {
  const Study *study = adviser->study;
  CheckRequest request = adviser->request->check;
  if (adaptor.code) request.adapted = adaptor.result;
  const char *clauses =
      arena_printf(study->arena, "%srequires %s;", adviser->clauses, precondition.phrase.text);
  Budget share = budget_share(budget, CONFIRMING_SHARE);
  json_auto_t *checked = check_with_clauses(adviser->subject, adviser->function, clauses, request, &share);
  if (!result_confirms(checked)) return NULL;
  const Phrase whole =
      condition_and(study, (Phrase){validity, term_truth(study->terms, true)}, precondition.phrase);
  g_autofree char *smt = term_to_smt(study->terms, precondition.phrase.term, true);
  json_t *recommendation =
      json_pack("{s:o, s:o, s:o?, s:O*, s:s*}", "requires", result_text("%s", whole.text), "smt",
                result_text("%s", smt), "adaptor", adaptor.code ? result_text("%s", adaptor.code) : NULL,
                "reason", json_object_get(checked, "reason"), "warning", precondition.warning);
  result_set_verdict(recommendation, result_verdict(checked));
  return recommendation;
}

static Advice advise(const Adviser *adviser, const char *validity, Adaptor adaptor, size_t room,
                     Budget *budget) {
  const Study *study = adviser->study;
  const Term conforms =
      summary_conforms(study->summary, adaptor.code ? adaptor.result : adviser->request->check.adapted);
  Goal goal = goal_of(study, conforms, conforms);
  goal.grammar = adviser->grammar;
  Precondition found[MOST_PRECONDITIONS];
  Budget share = budget_share(budget, CONFIRMING_SHARE);
  const size_t count = preconditions_find(study, goal, &share, found, room);
  Advice advice = {json_array(), NO_PHRASE};
  for (size_t i = 0; i < count; i++) {
    json_t *recommendation = confirm(adviser, validity, found[i], adaptor, budget);
    if (!recommendation) continue;
    share = budget_share(budget, RATING_SHARE);
    precondition_rate(study, goal, found[i].phrase, &share, recommendation);
    if (validity && json_is_true(json_object_get(recommendation, "weakest")))
      json_object_set_new(recommendation, "weakest", json_null());
    if (!advice.best.text) advice.best = found[i].phrase;
    json_array_append_new(advice.list, recommendation);
  }
  return advice;
}

/* Whether the first admits all that the second does, and more. */
static bool admits_more(const Study *study, Phrase wider, Phrase narrower, Budget *budget) {
  Terms *terms = study->terms;
  if (!wider.text || !narrower.text) return wider.text;
  return study_proves(study, term_implies(terms, narrower.term, wider.term), budget) &&
         study_may_hold(study, term_and(terms, wider.term, term_not(terms, narrower.term)), budget, NULL) ==
             ANSWER_YES;
}

/* Adds to `list`, and returns the best precondition without an adaptor. */
static Phrase advise_on_values(const Adviser *adviser, const char *validity, json_t *list, Budget *budget) {
  const Study *study = adviser->study;
  Budget share = budget_share(budget, RATING_SHARE);
  const Adaptor none = {NULL, NO_TERM},
                adaptor = adviser->request->check.adapted.id ? none : adaptor_find(study, &share);
  share = budget_share(budget, adaptor.code ? SEARCH_SHARE : 1);
  g_auto(Advice) plain = advise(adviser, validity, none, adaptor.code ? 1 : MOST_PRECONDITIONS, &share);
  g_auto(Advice) adapted = adaptor.code ? advise(adviser, validity, adaptor, MOST_PRECONDITIONS, budget)
                                        : (Advice){json_array(), NO_PHRASE};
  const bool is_useful = admits_more(study, adapted.best, plain.best, budget);
  const bool comes_first = is_useful && contract_fixes_result(study, budget);
  json_array_extend(list, comes_first ? adapted.list : plain.list);
  if (is_useful) json_array_extend(list, comes_first ? plain.list : adapted.list);
  return plain.best;
}

/* `validity` is NULL, or a predicate about memory that is part of each recommendation. */
static void advise_under(Adviser adviser, const char *validity, json_t *result, Budget *budget) {
  g_autofree char *clauses =
      validity ? g_strdup_printf("%srequires %s; ", adviser.clauses, validity) : g_strdup(adviser.clauses);
  g_autoptr(Study) study =
      study_new(adviser.subject, adviser.function, clauses, &adviser.request->check.call, budget, NULL);
  if (!study || !study->samples->len) return;
  adviser.clauses = clauses;
  adviser.study = study;
  adviser.grammar = adviser.request->grammar ? sygus_grammar(adviser.request->grammar, study) : NULL;
  Budget share = budget_share(budget, 1 - RATING_SHARE);
  const Phrase precondition =
      advise_on_values(&adviser, validity, json_object_get(result, "recommendations"), &share);
  json_t *weaker = validity ? NULL : weaker_postcondition(&adviser, precondition, budget);
  if (weaker) json_object_set_new(result, "weaker_postcondition", weaker);
  if (budget_exhausted(&share))
    result_append(
        result, "hints",
        json_string("the budget ended during the search for advice; this is the best confirmed so far"));
}

static bool has_fault(const json_t *result) {
  const json_t *findings = json_object_get(result, "findings");
  for (size_t i = 0; i < json_array_size(findings); i++)
    if (!g_strcmp0(result_string(json_array_get(findings, i), "kind"), "fault")) return true;
  return false;
}

static const char *missing_validity(const Adviser *adviser, Budget *budget, Arena *arena) {
  Budget share = budget_share(budget, BUFFERS_SHARE);
  const Buffers buffers =
      buffers_extend(buffers_start(adviser->subject, adviser->function, &adviser->request->check.call, arena),
                     adviser->clauses, &share);
  const char *all = buffers.requires->len == 1 ? buffers.requires->pdata[0] : NULL;
  for (size_t i = 0; i < buffers.requires->len && buffers.requires->len > 1; i++)
    all = arena_printf(arena, "%s%s%s", i ? all : "", i ? " && " : "",
                       condition_operand(arena, buffers.requires->pdata[i]));
  return all;
}

/* Then it is more likely an index that is too large than a buffer that is too small. */
static bool has_fixed_array(const Contract *contract, const Terms *terms) {
  uint64_t size;
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++)
    if (validity->is_granted && term_is_constant(terms, validity->span.size, &size) &&
        (size > validity->pointee->size || type_is_record(validity->pointee)))
      return true;
  return false;
}

static json_t *contract_place(const Contract *contract) {
  const Place place = contract->ensures_count    ? contract->ensures->place
                      : contract->assigns_count  ? contract->assigns->clause.place
                      : contract->requires_count ? contract->requires->place
                                                 : contract->place;
  const bool is_annotated = contract->ensures_count || contract->assigns_count || contract->requires_count;
  return json_pack("{s:o, s:i, s:b}", "file", result_text("%s", place.file), "line", place.line, "annotated",
                   is_annotated);
}

void recommend(Subject *subject, const Function *function, const RecommendRequest *request, json_t *result,
               Budget *budget) {
  static const RecommendRequest plain = {0};
  if (result_verdict(result) != VERDICT_VIOLATED) return;
  if (!request) request = &plain;
  g_autoptr(Arena) arena = arena_new();
  const Adviser adviser = {.subject = subject,
                           .function = function,
                           .request = request,
                           .clauses = request->clauses ? request->clauses : ""};
  json_object_update_new(
      result, json_pack("{s:[], s:o}", "recommendations", "contract", contract_place(function->contract)));
  Budget *outer = solver_set_budget(subject->solver, budget);
  const char *validity = has_fault(result) ? missing_validity(&adviser, budget, arena) : NULL;
  const bool values_first = !validity || has_fixed_array(function->contract, subject->terms);
  Budget share = budget_share(budget, validity ? CONFIRMING_SHARE : 1);
  advise_under(adviser, values_first ? NULL : validity, result, &share);
  if (validity && (values_first || !json_array_size(json_object_get(result, "recommendations"))))
    advise_under(adviser, values_first ? validity : NULL, result, budget);
  solver_set_budget(subject->solver, outer);
}
