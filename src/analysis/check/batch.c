#include "analysis/check/batch.h"
#include "analysis/check/check_private.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/workers.h"

enum { GRACE_SECONDS = 10, BUDGETS_PER_WORKER = 3, SLOWEST_UNITS_PER_SECOND = 100000 };

typedef struct {
  Subject *subject;
  const Batch *batch;
  GArray *functions;
  json_t *by_name;
  GArray *pending; /* the positions of the functions that this pass works on */
  size_t finished;
  bool has_failed;
  GError **error;
} Run;

static const Function *function_of(const Run *run, size_t job) {
  return &g_array_index(run->functions, Function, g_array_index(run->pending, size_t, job));
}

static json_t *check_one(void *context, size_t job) {
  const Run *run = context;
  const Batch *batch = run->batch;
  g_autoptr(GError) error = NULL;
  Budget budget = budget_start(batch->seconds, batch->units);
  json_t *result =
      batch->analyse ? batch->analyse(batch->context, run->subject, function_of(run, job), &budget, &error)
                     : check_function(run->subject, function_of(run, job), &batch->request, &budget, &error);
  if (!result) return result_text("%s", error->message);
  if (batch->follow_up)
    batch->follow_up(batch->context, run->subject, function_of(run, job), result, &budget);
  return result;
}

static json_t *qualify_one(void *context, size_t job) {
  const Run *run = context;
  const Function *function = function_of(run, job);
  Budget budget = budget_start(run->batch->seconds, run->batch->units);
  json_t *result = json_object_get(run->by_name, function->name);
  check_hidden_state(run->subject, function, &run->batch->request, result, run->by_name, &budget);
  return result;
}

static bool take_result(void *context, size_t job, json_t *answer, const char *failure) {
  Run *run = context;
  const char *name = function_of(run, job)->name;
  answer = result_from_worker(name, answer, failure, run->error);
  run->has_failed = !answer;
  if (!answer) return false;
  if (failure) json_object_set_new(answer, "binary", result_text("%s", run->subject->name));
  json_object_set_new(run->by_name, name, answer);
  progress_show("checked %zu of %u: %s", ++run->finished, run->pending->len, name);
  return true;
}

void subject_list_inputs(const Subject *subject, GPtrArray *paths) {
  g_ptr_array_add(paths, (char *)subject->path);
  const char *const *lists[] = {contract_file_paths(subject->contracts),
                                subject->setup ? contract_file_paths(subject->setup) : NULL,
                                subject->options.links};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    for (const char *const *path = lists[i]; path && *path; path++) g_ptr_array_add(paths, (char *)*path);
}

static bool run_pass(Run *run, const Store *store, json_t *(*work)(void *, size_t), double kill_after) {
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  subject_list_inputs(run->subject, inputs);
  run->finished = 0;
  const Jobs jobs = {.count = run->pending->len,
                     .parallel = run->batch->jobs,
                     .context = run,
                     .work = work,
                     .done = take_result,
                     .kill_after = kill_after};
  return store_run(store, &jobs, inputs, run->error) && !run->has_failed;
}

static bool is_selected(const GArray *functions, const char *name) {
  for (size_t i = 0; i < functions->len; i++)
    if (g_str_equal(g_array_index(functions, Function, i).name, name)) return true;
  return false;
}

/* An annotated function that the binary lacks describes one of its imports, or belongs to another library. */
static bool select_functions(const Run *run, GError **error) {
  Subject *subject = run->subject;
  const bool is_chosen = *run->batch->selectors;
  const char *const *names =
      is_chosen ? run->batch->selectors : contract_file_functions(subject->contracts, !run->batch->analyse);
  g_autoptr(GError) absence = NULL;
  for (const char *const *name = names; name && *name; name++) {
    Function function;
    if (is_selected(run->functions, *name)) continue;
    const Contract *contract = is_chosen ? NULL : contract_file_lower(subject->contracts, *name, error);
    if (!is_chosen && (!contract || !layouts_agree(subject, contract, error))) return false;
    Symbol symbol;
    const bool is_needed =
        is_chosen ||
        (!run->batch->analyse && process_symbol(subject->process, *name, &symbol) && symbol.is_ambiguous);
    if (subject_function(subject, *name, &function, is_needed ? error : absence ? NULL : &absence))
      g_array_append_val(run->functions, function);
    else if (is_needed)
      return false;
  }
  if (run->functions->len) return true;
  const char *path = *contract_file_paths(subject->contracts);
  if (absence)
    return error_at(error, (Place){.file = path}, "none of its annotated functions is in the binary\n%s",
                    absence->message);
  return error_at(error, (Place){.file = path}, "no function is selected: %s",
                  g_str_has_suffix(path, ".smt2") ? "name the one that this contract is for"
                                                  : "none has an ACSL annotation");
}

double worker_patience(double seconds, uint64_t units) {
  if (!seconds) seconds = (double)units / SLOWEST_UNITS_PER_SECOND;
  return seconds ? seconds * BUDGETS_PER_WORKER + GRACE_SECONDS : 0;
}

bool check_batch(Subject *subject, const Batch *batch, json_t *results, GError **error) {
  g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Function));
  g_autoptr(GArray) pending = g_array_new(false, false, sizeof(size_t));
  json_auto_t *by_name = json_object();
  Run run = {.subject = subject,
             .batch = batch,
             .functions = functions,
             .by_name = by_name,
             .pending = pending,
             .error = error};
  for (const char *const *name = subject->options.replaced; name && *name; name++)
    if (!stubs_can_replace(subject, *name, error)) return false;
  const char *const folders[] = {batch->request.reproducers, batch->request.tests};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
    if (folders[i] && !file_make_folder(folders[i], error)) return false;
  if (!select_functions(&run, error)) return false;
  for (size_t i = 0; i < functions->len; i++) g_array_append_val(pending, i);
  if (!run_pass(&run, &batch->store, check_one, worker_patience(batch->seconds, batch->units))) return false;

  g_array_set_size(pending, 0);
  for (size_t i = 0; i < functions->len; i++)
    if (!batch->analyse && json_object_get(by_name, g_array_index(functions, Function, i).name) &&
        check_rests_on_globals(json_object_get(by_name, g_array_index(functions, Function, i).name)))
      g_array_append_val(pending, i);
  if (!run_pass(&run, &(Store){0}, qualify_one, 0)) return false;
  for (size_t i = 0; i < functions->len; i++) {
    json_t *result = json_object_get(by_name, g_array_index(functions, Function, i).name);
    if (result) json_array_append(results, result);
  }
  return true;
}
