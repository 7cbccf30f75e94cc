#include "analysis/compare/compare.h"
#include "analysis/check/batch.h"
#include "base/progress.h"

typedef struct {
  const Versions *versions;
  GArray *comparisons;
  json_t *results;
  size_t finished;
  bool is_given_used, has_failed;
  GError *absence, *misfit; /* why a function was first left out, and why `given` first did not apply */
  GError **error;
} Run;

static const Contract *lower_given(ContractFile *file, const char *function, const char *aliases,
                                   const char *given, GError **error) {
  g_autofree char *clause = g_strdup_printf("requires %s%s;", aliases, given);
  return contract_file_lower_with(file, function, clause, "--given", error);
}

/* A C library's header may leave a parameter unnamed, or call it __c. */
static const Contract *lower_with_alias(ContractFile *file, const Contract *plain, const char *given) {
  const char *own = plain->parameter_count == 1 ? plain->parameters[0].name : "";
  if (!g_str_equal(own, "arg1") && !g_str_has_prefix(own, "__")) return NULL;
  g_auto(GStrv) words = g_regex_split_simple("\\W+", given, 0, 0);
  const Contract *contract = NULL;
  for (char **word = words; *word && !contract; word++) {
    g_autofree char *alias = g_strdup_printf("\\let %s = %s; ", *word, own);
    if (g_ascii_islower(**word)) contract = lower_given(file, plain->function, alias, given, NULL);
  }
  return contract;
}

const Contract *contract_given(ContractFile *file, const char *function, const char *given, GError **error) {
  const Contract *plain = contract_file_lower(file, function, error);
  if (!plain || !given) return plain;
  const Contract *contract = lower_given(file, function, "", given, NULL);
  if (!contract) contract = lower_with_alias(file, plain, given);
  return contract ? contract : lower_given(file, function, "", given, error);
}

static const char *title_of(const Versions *versions, const Subject *subject) {
  return g_str_equal(versions->old->name, versions->new->name) ? subject->path : subject->name;
}

/* The other side's symbol has no name if the new version lacks the function. */
static void add_comparison(Run *run, Function function) {
  const Versions *versions = run->versions;
  const Contract *narrowed = contract_given(versions->old->contracts, function.contract->function,
                                            versions->given, run->misfit ? NULL : &run->misfit);
  if (narrowed) function.contract = narrowed;
  run->is_given_used |= narrowed != NULL;
  Comparison comparison = {{versions->old, function, title_of(versions, versions->old)},
                           {versions->new, function, title_of(versions, versions->new)},
                           .is_quick = false};
  if (!process_function(versions->new->process, function.contract->symbol, &comparison.other.function.symbol,
                        NULL))
    comparison.other.function.symbol.name = NULL;
  g_array_append_val(run->comparisons, comparison);
}

static bool is_selected(const Run *run, const char *name) {
  for (size_t i = 0; i < run->comparisons->len; i++)
    if (g_str_equal(g_array_index(run->comparisons, Comparison, i).reference.function.name, name))
      return true;
  return false;
}

static bool select_functions(Run *run) {
  const Versions *versions = run->versions;
  ContractFile *header = versions->old->contracts;
  const bool is_chosen = *versions->selectors;
  for (const char *const *name = is_chosen ? versions->selectors : contract_file_functions(header, false);
       name && *name; name++) {
    Function function;
    if (is_selected(run, *name)) continue;
    if (!is_chosen && !contract_file_lower(header, *name, run->error)) return false;
    if (subject_function(versions->old, *name, &function,
                         is_chosen      ? run->error
                         : run->absence ? NULL
                                        : &run->absence))
      add_comparison(run, function);
    else if (is_chosen)
      return false;
  }
  if (!run->comparisons->len)
    return error_at(run->error, (Place){.file = *contract_file_paths(header)},
                    "it declares no function that %s has%s%s", versions->old->name, run->absence ? "\n" : "",
                    run->absence ? run->absence->message : "");
  return run->is_given_used || error_set(run->error, "%s", run->misfit->message);
}

static json_t *compare_one(void *context, size_t job) {
  const Run *run = context;
  const Comparison *comparison = &g_array_index(run->comparisons, Comparison, job);
  const Function *function = &comparison->reference.function;
  if (!comparison->other.function.symbol.name) {
    json_t *result = result_new(function->name, VERDICT_VIOLATED);
    g_autofree char *message = g_strdup_printf("%s no longer has it", comparison->other.title);
    json_object_set_new(result_add_finding(result, function->contract->place, message), "kind",
                        json_string("missing"));
    return result;
  }
  g_autoptr(GError) error = NULL;
  Budget budget = budget_start(run->versions->seconds, run->versions->units);
  json_t *result = equivalence_check(comparison, &budget, &error);
  return result ? result : result_text("%s", error->message);
}

static bool take_result(void *context, size_t job, json_t *answer, const char *failure) {
  Run *run = context;
  const char *name = g_array_index(run->comparisons, Comparison, job).reference.function.name;
  answer = result_from_worker(name, answer, failure, run->error);
  run->has_failed = !answer;
  if (!answer) return false;
  json_array_set_new(run->results, job, answer);
  progress_show("compared %zu of %u: %s", ++run->finished, run->comparisons->len, name);
  return true;
}

static bool run_comparisons(Run *run) {
  const Versions *versions = run->versions;
  for (size_t i = 0; i < run->comparisons->len; i++) json_array_append_new(run->results, json_null());
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  subject_list_inputs(versions->old, inputs);
  subject_list_inputs(versions->new, inputs);
  const Jobs jobs = {.count = run->comparisons->len,
                     .parallel = versions->jobs,
                     .context = run,
                     .work = compare_one,
                     .done = take_result,
                     .kill_after = worker_patience(versions->seconds, versions->units)};
  if (!store_run(&versions->store, &jobs, inputs, run->error) || run->has_failed) return false;
  Writers old = {contract_file_functions(versions->old->contracts, false), NULL}, new = old;
  for (size_t i = 0; i < run->comparisons->len; i++) {
    json_t *result = json_array_get(run->results, i);
    if (json_is_null(result)) continue;
    Budget budget = budget_start(versions->seconds, versions->units);
    equivalence_qualify(&g_array_index(run->comparisons, Comparison, i), result, &old, &new, &budget);
  }
  json_decref(old.footprints);
  json_decref(new.footprints);
  return true;
}

bool compare_versions(const Versions *versions, json_t *results, GError **error) {
  if (!subjects_share_target(versions->old, versions->new, error)) return false;
  g_autoptr(GArray) comparisons = g_array_new(false, false, sizeof(Comparison));
  json_auto_t *own = json_array();
  Run run = {.versions = versions, .comparisons = comparisons, .results = own, .error = error};
  const bool is_done = select_functions(&run) && run_comparisons(&run);
  for (size_t i = 0; is_done && i < json_array_size(own); i++)
    if (!json_is_null(json_array_get(own, i))) json_array_append(results, json_array_get(own, i));
  g_clear_error(&run.absence);
  g_clear_error(&run.misfit);
  return is_done;
}

bool subjects_share_target(const Subject *a, const Subject *b, GError **error) {
  const Arch *first = process_machine(a->process)->arch, *second = process_machine(b->process)->arch;
  return (first->processor == second->processor) ||
         error_set(error, "%s is for %s, but %s is for %s", a->path, first->name, b->path, second->name);
}
