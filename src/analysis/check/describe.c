/* What a result says beside its verdict and findings. */
#include "analysis/check/certificate.h"
#include "analysis/check/harness/harness.h"
#include "analysis/check/round_private.h"
#include "contract/print.h"

enum { LONGEST_FORMULA = 1 << 16, LONGEST_PREDICATE = 200 };

void describe_program(const Checker *checker, json_t *result, const char *member, const char *folder,
                      const char *prefix, char *program) {
  g_autoptr(GError) error = NULL;
  g_autofree char *path = harness_write(folder, prefix, checker->call, program, &error);
  g_free(program);
  if (path)
    json_object_set_new(result, member, result_text("%s", path));
  else
    result_append(result, "unwritten", result_text("%s", error->message));
}

static void describe_unexplored(const Checker *checker, json_t *result, Term unexplored) {
  Terms *terms = checker->call->subject->terms;
  g_autofree char *smt = term_to_smt(terms, unexplored, true);
  g_autofree char *acsl = strlen(smt) < LONGEST_FORMULA
                              ? print_predicate(terms, checker->call->function.contract,
                                                leftover_shorten(checker->call, unexplored))
                              : NULL;
  json_object_set_new(
      result, "unexplored",
      json_pack("{s:s, s:s?}", "smt", smt, "acsl", acsl && strlen(acsl) <= LONGEST_PREDICATE ? acsl : NULL));
}

static void append_strings(json_t *result, const char *member, const char *const *strings, size_t count) {
  for (size_t i = 0; strings && i < count && strings[i]; i++)
    result_append(result, member, result_text("%s", strings[i]));
}

void describe_round(const Checker *checker, const Round *round) {
  const Call *call = checker->call;
  const Exploration *found = round->found;
  json_t *result = round->result;
  Terms *terms = call->subject->terms;
  append_strings(result, "assumptions", (const char *const *)call->assumptions->pdata,
                 call->assumptions->len);
  append_strings(result, "assumptions", (const char *const *)found->assumptions->pdata,
                 found->assumptions->len);
  globals_describe(result, call, found);
  devices_describe(result, call->subject, found);
  if (found->generalised) json_object_set_new(result, "method", json_string("induction"));
  if (checker->request->is_quick || result_verdict(result) == VERDICT_VIOLATED) return;
  if (call->subject->options.certify && result_verdict(result) <= VERDICT_BOUNDED) {
    g_autoptr(GArray) failures = round_failures(checker, found);
    certificate_describe(result, call, found, failures);
  }
  Term unexplored = term_truth(terms, false);
  for (size_t i = 0; i < found->fates->len; i++) {
    const Fate *fate = &g_array_index(found->fates, Fate, i);
    if (fate->kind >= FATE_CUT)
      unexplored = term_or(terms, unexplored, path_since(call->world->solver, fate->path, call->start->path));
  }
  const bool is_complete = term_is_false(terms, unexplored);
  if (!is_complete && result_verdict(result) != VERDICT_PROVED)
    describe_unexplored(checker, result, unexplored);
  Budget budget = budget_share(checker->budget, DETAIL_SHARE);
  solver_set_budget(call->world->solver, &budget);
  resources_describe(result, call, found, is_complete, &budget);
  coverage_describe(result, call, found, is_complete);
  if (checker->request->tests)
    describe_program(checker, result, "tests", checker->request->tests, "test_",
                     harness_tests(call, found, checker->budget));
  solver_set_budget(call->world->solver, checker->budget);
}

static void describe_clause(json_t *result, const Clause *clause) {
  const json_t *findings = json_object_get(result, "findings");
  json_t *entry = clause_describe(clause);
  Verdict verdict = result_verdict(result) == VERDICT_VIOLATED ? VERDICT_UNKNOWN : result_verdict(result);
  for (size_t i = 0; i < json_array_size(findings); i++)
    if (json_equal(json_object_get(json_array_get(findings, i), "clause"), entry)) verdict = VERDICT_VIOLATED;
  result_set_verdict(entry, verdict);
  result_append(result, "clauses", entry);
}

void describe_contract(json_t *result, const Call *call) {
  const Contract *contract = call->function.contract;
  json_object_set_new(result, "binary", result_text("%s", call->subject->name));
  if (call->function.symbol.variant)
    json_object_set_new(result, "variant", result_text("%s", call->function.symbol.variant));
  if (contract->unsupported) return;
  append_strings(result, "built_ins", contract->built_ins, SIZE_MAX);
  append_strings(result, "not_checked", contract->not_checked, SIZE_MAX);
  for (size_t i = 0; i < contract->ensures_count; i++) describe_clause(result, &contract->ensures[i]);
  for (size_t i = 0; i < contract->assigns_count; i++) describe_clause(result, &contract->assigns[i].clause);
  for (size_t i = 0; i < contract->claim_count; i++) describe_clause(result, &contract->claims[i]);
  if (contract->terminates) describe_clause(result, contract->terminates);
}
