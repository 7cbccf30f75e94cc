/* Weakens a draft until it holds. What fits only the paths that were followed would pass a bounded check, so
 * such a draft must also survive trials on inputs beyond them. */
#include "analysis/discover/discover_private.h"
#include "analysis/infer/trials.h"

enum { TRIALS = 48 };
static const double TRIALS_SHARE = 0.25, ATTEMPT_SHARE = 0.5, LAST_SHARE = 0.9;

static void widen_assigns(Draft *draft, const Subject *subject) {
  Symbol symbol;
  if (process_symbol(subject->process, "errno", &symbol) &&
      !g_ptr_array_find_with_equal_func(draft->assigns, "errno", g_str_equal, NULL))
    g_ptr_array_add(draft->assigns, (char *)"errno");
  else
    draft->assigns = NULL;
}

/* Removes the clause that is blamed, or else the most ambitious part. False if nothing would help. */
static bool retreat(Draft *draft, const Subject *subject, const char *kind, const char *text) {
  guint position;
  draft->is_exact = false;
  if (!g_strcmp0(kind, "fault")) return false;
  if (!g_strcmp0(kind, "assigns") && draft->assigns)
    widen_assigns(draft, subject);
  else if (text && g_ptr_array_find_with_equal_func(draft->ensures, text, g_str_equal, &position))
    g_ptr_array_remove_index(draft->ensures, position);
  else if (draft->behaviors->len)
    g_array_set_size(draft->behaviors, 0);
  else if (draft->ensures->len)
    g_ptr_array_set_size(draft->ensures, 0);
  else if (draft->assigns)
    draft->assigns = NULL;
  else
    return false;
  return true;
}

typedef struct {
  const Study *study;
  const char *kind, *text; /* of the clause that was broken, or what the fault does */
} Refutation;

static bool note_refutation(void *context, const Model *inputs, const Failure *failure) {
  Refutation *refutation = context;
  const Study *study = refutation->study;
  const bool is_fault = failure->kind == FAILURE_FAULT;
  refutation->kind = is_fault ? "fault" : failure->clause->kind;
  refutation->text =
      is_fault ? arena_printf(study->arena, "%s %s", study_describe(study, inputs), failure->fate->what)
               : failure->clause->text;
  return true;
}

/* NULL, or a result that says why no weaker draft would do. */
static json_t *try_out(Draft *draft, const Study *explored, Subject *subject, const Function *function,
                       Budget *budget) {
  for (;;) {
    g_autoptr(Study) study = study_of_inputs(subject, function, draft_text(draft), NULL, NULL);
    if (!study) return NULL;
    g_array_append_vals(study->constants, explored->constants->data, explored->constants->len);
    if (!study->contract->validity_count) study_sample(study, term_truth(study->terms, true), TRIALS, budget);
    Refutation refutation = {.study = study};
    if (!trials_run(study, TRIALS, budget, note_refutation, &refutation)) return NULL;
    if (retreat(draft, subject, refutation.kind, refutation.text)) continue;
    json_t *result = result_new(function->name, VERDICT_VIOLATED);
    result_append(result, "findings", json_pack("{s:o}", "message", result_text("%s", refutation.text)));
    return result;
  }
}

json_t *draft_confirm(Draft *draft, const Study *study, Subject *subject, const Function *function,
                      Budget *budget) {
  Budget share = budget_share(budget, TRIALS_SHARE);
  json_t *checked = study->summary->shortfall ? try_out(draft, study, subject, function, &share) : NULL;
  if (checked) return checked;
  CheckRequest request = {.call.is_hard = study->call->options.is_hard};
  for (;;) {
    const bool is_bare = !draft->assigns && !draft->ensures->len && !draft->behaviors->len;
    share = budget_share(budget, is_bare ? LAST_SHARE : ATTEMPT_SHARE);
    checked = check_with_clauses(subject, function, draft_text(draft), request, &share);
    const json_t *finding = json_array_get(json_object_get(checked, "findings"), 0);
    if (result_confirms(checked) || !retreat(draft, subject, result_string(finding, "kind"),
                                             result_string(json_object_get(finding, "clause"), "text")))
      return checked;
    json_decref(checked);
  }
}
