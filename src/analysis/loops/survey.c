/* A worker for each file, and the funnel over all their loops. */
#include "analysis/loops/loops_private.h"
#include "base/progress.h"

typedef struct {
  const GArray *units;
  const LoopsOptions *options;
  json_t **answers;
  size_t done;
} Batch;

static json_t *work(void *context, size_t job) {
  const Batch *batch = context;
  return survey_file(&g_array_index(batch->units, Unit, job), batch->options);
}

static bool done(void *context, size_t job, json_t *answer, const char *failure) {
  Batch *batch = context;
  batch->answers[job] =
      answer ? answer
             : json_pack("{s:o}", "error",
                         result_text("%s: %s", g_array_index(batch->units, Unit, job).name, failure));
  progress_show("%zu of %u files", ++batch->done, batch->units->len);
  return true;
}

static void count(json_t *tally, const char *member, bool counts) {
  json_object_set_new(tally, member,
                      json_integer(json_integer_value(json_object_get(tally, member)) + counts));
}

/* Counts a loop for each of the names up to `last`, which is NULL for none. Returns whether that is all of
 * them. */
static bool count_stages(json_t *tally, const char *const *names, size_t name_count, const char *last) {
  bool passes = last, passes_all = false;
  for (size_t i = 0; i < name_count; i++) {
    count(tally, names[i], passes_all = passes);
    passes = passes && !g_str_equal(last, names[i]);
  }
  return passes_all;
}

static void count_loop(json_t *overall, const json_t *result) {
  const bool is_summarised = result && result_verdict(result) == VERDICT_PROVED;
  const bool passes_all = count_stages(json_object_get(overall, "funnel"), stage_names, STAGE_COUNT,
                                       result_string(result, "stage"));
  const bool is_in_scope = count_stages(json_object_get(overall, "scope"), scope_names, SCOPE_COUNT,
                                        result_string(result, "scope"));
  count(overall, "summarised", is_summarised);
  count(overall, "summarised_past_filters", is_summarised && passes_all);
  count(overall, "summarised_in_scope", is_summarised && is_in_scope);
  count(overall, "patched", json_is_true(json_object_get(result, "patched")));
  if (result && result_verdict(result) < result_verdict(overall))
    result_set_verdict(overall, result_verdict(result));
}

static void add_answer(json_t *results, const Unit *unit, const json_t *answer, GString *patch) {
  json_t *overall = json_array_get(results, 0);
  const char *failure = result_string(answer, "error");
  count(overall, "files", true);
  count(overall, "unread_files", failure);
  if (failure) {
    json_t *result = result_new(unit->name, VERDICT_UNKNOWN);
    outcome_give_up(result, VERDICT_UNKNOWN, failure);
    json_array_append_new(results, result);
    if (result_verdict(overall) == VERDICT_NONE) result_set_verdict(overall, VERDICT_UNKNOWN);
    return;
  }
  json_t *loops = json_object_get(answer, "results");
  for (size_t i = 0; i < json_array_size(loops); i++) count_loop(overall, json_array_get(loops, i));
  json_array_extend(results, loops);
  gsize size;
  g_autofree guchar *diff = g_base64_decode(result_string(answer, "patch"), &size);
  if (patch) g_string_append_len(patch, (const char *)diff, (gssize)size);
}

json_t *loops_survey(const GArray *units, const LoopsOptions *options, GString *patch, GError **error) {
  g_autofree json_t **answers = g_new0(json_t *, units->len);
  Batch batch = {units, options, answers, 0};
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  for (size_t i = 0; i < units->len; i++) g_ptr_array_add(inputs, (char *)g_array_index(units, Unit, i).name);
  const Jobs jobs = {
      .count = units->len, .parallel = options->jobs, .context = &batch, .work = work, .done = done};
  if (!store_run(&options->store, &jobs, inputs, error)) return NULL;
  progress_clear();
  json_t *overall = result_new("funnel", VERDICT_NONE);
  json_auto_t *results = json_pack("[o]", overall);
  json_object_set_new(overall, "funnel", json_object());
  json_object_set_new(overall, "scope", json_object());
  count_loop(overall, NULL);
  for (size_t i = 0; i < units->len; i++) {
    if (answers[i]) add_answer(results, &g_array_index(units, Unit, i), answers[i], patch);
    json_decref(answers[i]);
  }
  if (!units->len || json_integer_value(json_object_get(overall, "unread_files")) < units->len)
    return json_incref(results);
  error_set(error, "%s", result_string(json_array_get(results, 1), "reason"));
  return NULL;
}
