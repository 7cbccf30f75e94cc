#include "analysis/check/certificate.h"
#include "base/containers.h"
#include "base/result.h"

static char *claim_of(const Failure *failure) {
  const Clause *clause = failure->clause;
  if (clause)
    return g_strdup_printf("%s %s (%s:%u)", clause->kind, clause->text, clause->place.file,
                           clause->place.line);
  return g_strdup(failure->kind == FAILURE_FAULT     ? "it does not fault"
                  : failure->kind == FAILURE_ASSIGNS ? "it writes only what it may"
                                                     : "it keeps its limits");
}

static void add_obligation(json_t *obligations, Terms *terms, const char *claim, Term refutation) {
  g_autofree char *script = term_to_smt_script(terms, refutation);
  json_array_append_new(obligations, json_pack("{s:o, s:o}", "name", result_text("%s", claim), "smt",
                                               result_text("%s", script)));
}

static Term inputs_missed(const Call *call, const Exploration *found) {
  Terms *terms = call->subject->terms;
  Term missed = path_since(call->world->solver, call->start->path, NULL);
  for (guint i = 0; i < found->fates->len; i++)
    missed =
        term_and(terms, missed,
                 term_not(terms, path_since(call->world->solver, g_array_index(found->fates, Fate, i).path,
                                            call->start->path)));
  return missed;
}

/* That each invariant holds at first and is kept, that the loop ends, and that the branches left out cannot
 * be taken. */
static void add_induction(json_t *obligations, Terms *terms, const GArray *refuted) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  FOR_EACH (const Term, formula, refuted)
    if (!term_is_false(terms, *formula) && g_hash_table_add(seen, GUINT_TO_POINTER(formula->id)))
      add_obligation(obligations, terms, "a step of the induction over its loops", *formula);
}

void certificate_describe(json_t *result, const Call *call, const Exploration *found,
                          const GArray *failures) {
  Terms *terms = call->subject->terms;
  g_autofree bool *is_covered = g_new0(bool, failures->len);
  json_t *obligations = json_array();
  for (guint first = 0; first < failures->len; first++) {
    const Failure *kind = &g_array_index(failures, Failure, first);
    if (is_covered[first]) continue;
    Term fails = term_truth(terms, false);
    for (guint i = first; i < failures->len; i++) {
      const Failure *failure = &g_array_index(failures, Failure, i);
      if (failure->kind != kind->kind || failure->clause != kind->clause) continue;
      is_covered[i] = true;
      const Term on_path = path_since(call->world->solver, failure->path, NULL);
      fails =
          term_or(terms, fails, term_and(terms, on_path, term_or(terms, failure->condition, failure->doubt)));
    }
    g_autofree char *claim = claim_of(kind);
    add_obligation(obligations, terms, claim, fails);
  }
  /* Induction drops the paths that come back to a loop's head, and assumes its invariant on the others. */
  if (!found->generalised)
    add_obligation(obligations, terms, "the paths cover every input", inputs_missed(call, found));
  else if (found->refuted)
    add_induction(obligations, terms, found->refuted);
  json_object_set_new(result, "certificate", obligations);
}
