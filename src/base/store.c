#include "base/store.h"
#include "base/file.h"

typedef struct {
  const Store *store;
  const Jobs *jobs;
  GArray *pending; /* the numbers of the jobs to run */
  GError **error;
  bool has_failed;
} Run;

static char *manifest_path(const char *folder) { return g_build_filename(folder, "run.json", NULL); }
static char *answer_path(const char *folder, size_t job) {
  return g_strdup_printf("%s/%zu.json", folder, job);
}

static bool write_json(const char *path, const json_t *value, GError **error) {
  g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
  return file_write(path, text, -1, error);
}

/* Words are escaped, since a path need not be UTF-8. */
static json_t *describe_run(const Run *run, const GPtrArray *inputs) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  for (size_t i = 0; i < inputs->len; i++) {
    g_autoptr(GBytes) bytes = file_map(inputs->pdata[i], NULL);
    if (bytes) g_checksum_update(checksum, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
  }
  json_t *words = json_array();
  for (const char *const *word = run->store->words; *word; word++) {
    g_autofree char *escaped = g_strescape(*word, NULL);
    json_array_append_new(words, json_string(escaped));
  }
  return json_pack("{s:s, s:o, s:I, s:s}", "version", PROVISO_VERSION, "words", words, "jobs",
                   (json_int_t)run->jobs->count, "inputs", g_checksum_get_string(checksum));
}

static bool claim_folder(const Run *run, const GPtrArray *inputs) {
  const char *folder = run->store->folder;
  if (!file_make_folder(folder, run->error)) return false;
  g_autofree char *path = manifest_path(folder);
  json_auto_t *ours = describe_run(run, inputs);
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) return write_json(path, ours, run->error);
  json_auto_t *theirs = json_load_file(path, 0, NULL);
  const bool is_same_command = json_equal(json_object_get(ours, "words"), json_object_get(theirs, "words"));
  return json_equal(ours, theirs) ||
         error_at(run->error, (Place){.file = folder},
                  "it holds the results of %s; name another folder, or remove it",
                  is_same_command ? "other input files, or of another version" : "another command");
}

static size_t job_at(const Run *run, size_t position) {
  return g_array_index(run->pending, size_t, position);
}

static json_t *work(void *context, size_t position) {
  const Run *run = context;
  return run->jobs->work(run->jobs->context, job_at(run, position));
}

/* A job whose worker died is recorded as null: it has ended, but is worth another try. */
static bool keep(void *context, size_t position, json_t *answer, const char *failure) {
  Run *run = context;
  g_autofree char *path = answer_path(run->store->folder, job_at(run, position));
  if ((!answer || json_is_object(answer)) && !write_json(path, answer ? answer : json_null(), run->error)) {
    json_decref(answer);
    run->has_failed = true;
    return false;
  }
  return run->jobs->done(run->jobs->context, job_at(run, position), answer, failure);
}

bool store_run(const Store *store, const Jobs *jobs, const GPtrArray *inputs, GError **error) {
  if (!store->folder) {
    workers_run(jobs);
    return true;
  }
  g_autoptr(GArray) pending = g_array_new(false, false, sizeof(size_t));
  Run run = {store, jobs, pending, error, false};
  if (!claim_folder(&run, inputs)) return false;
  for (size_t job = MAX(store->shard, 1) - 1; job < jobs->count; job += MAX(store->shards, 1)) {
    g_autofree char *path = answer_path(store->folder, job);
    json_auto_t *answer = json_load_file(path, JSON_ALLOW_NUL, NULL);
    if (!json_is_object(answer))
      g_array_append_val(pending, job);
    else if (!jobs->done(jobs->context, job, json_incref(answer), NULL))
      return true;
  }
  workers_run(&(Jobs){.count = pending->len,
                      .parallel = jobs->parallel,
                      .kill_after = jobs->kill_after,
                      .context = &run,
                      .work = work,
                      .done = keep});
  return !run.has_failed;
}

char **store_finished_command(const char *folder, GError **error) {
  g_autofree char *path = manifest_path(folder);
  json_auto_t *manifest = json_load_file(path, 0, NULL);
  const json_t *words = json_object_get(manifest, "words");
  const size_t count = json_integer_value(json_object_get(manifest, "jobs"));
  if (!json_array_size(words)) {
    error_at(error, (Place){.file = folder}, "no run has left its --results here");
    return NULL;
  }
  for (size_t job = 0; job < count; job++) {
    g_autofree char *answer = answer_path(folder, job);
    if (g_file_test(answer, G_FILE_TEST_EXISTS)) continue;
    error_at(error, (Place){.file = folder},
             "result %zu of %zu is missing; run the shards again, and they will resume", job + 1, count);
    return NULL;
  }
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (size_t i = 0; i < json_array_size(words); i++) {
    const char *escaped = json_string_value(json_array_get(words, i));
    g_autofree char *word = g_strcompress(escaped ? escaped : "");
    g_strv_builder_add(builder, word);
  }
  return g_strv_builder_end(builder);
}
