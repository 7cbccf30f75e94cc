/* Starts the jobs, watches them, and sums up what the output folder then holds. */
#include "analysis/explore/campaign.h"
#include "analysis/explore/corpus.h"
#include "analysis/explore/findings.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/workers.h"
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#define HISTORY_FILE "coverage.tsv"
#define LCOV_FILE "coverage.info"

/* For a job that is stuck in one step when its time is up. */
enum { GRACE_SECONDS = 10 };

typedef struct {
  const ExploreOptions *options;
  Rig rig;
  Runner *runner;
  GPtrArray *seeds;
  Tally *tally;
  json_t *result, *unsupported;
  char *failure;

  json_t *history; /* pairs of seconds and blocks, since the folder was made */
  double earlier_seconds;
  gint64 start;
} Exploration;

/* A signal handler has no context. */
static Tally *interruptible;
static void interrupt(G_GNUC_UNUSED int signal_number) { interruptible->stop = true; }

static double elapsed(const Exploration *exploration) {
  return (double)(g_get_monotonic_time() - exploration->start) / G_USEC_PER_SEC;
}

static double latest(const json_t *history, size_t column) {
  return json_number_value(json_array_get(json_array_get(history, json_array_size(history) - 1), column));
}

static void read_history(Exploration *exploration) {
  g_autofree char *path = g_build_filename(exploration->options->output, HISTORY_FILE, NULL),
                  *text = file_read_text(path, NULL);
  g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
  for (char **line = lines; *line; line++) {
    char *rest;
    const double seconds = g_ascii_strtod(*line, &rest);
    if (rest != *line)
      json_array_append_new(exploration->history,
                            json_pack("[fI]", seconds, (json_int_t)g_ascii_strtoll(rest, NULL, 10)));
  }
  exploration->earlier_seconds = latest(exploration->history, 0);
}

static bool extend_history(const Exploration *exploration, uint64_t blocks, GError **error) {
  const double milliseconds = (double)(int64_t)((exploration->earlier_seconds + elapsed(exploration)) * 1000);
  json_array_append_new(exploration->history, json_pack("[fI]", milliseconds / 1000, (json_int_t)blocks));
  g_autoptr(GString) text = g_string_new("seconds\tblocks\n");
  for (size_t i = 0; i < json_array_size(exploration->history); i++) {
    const json_t *point = json_array_get(exploration->history, i);
    g_string_append_printf(text, "%.3f\t%.0f\n", json_number_value(json_array_get(point, 0)),
                           json_number_value(json_array_get(point, 1)));
  }
  g_autofree char *path = g_build_filename(exploration->options->output, HISTORY_FILE, NULL);
  return file_update(path, text->str, -1, error);
}

static void tick(void *context) {
  const Exploration *exploration = context;
  const Tally *tally = exploration->tally;
  const uint64_t blocks = tally->blocks, runs = tally->runs;
  if ((double)blocks > latest(exploration->history, 1)) extend_history(exploration, blocks, NULL);
  progress_show("%.0f s: %" PRIu64 " runs (%.0f a second), %" PRIu64 " blocks, %" PRIu64 " inputs, %" PRIu64
                " crashes, %" PRIu64 " hangs",
                elapsed(exploration), runs, (double)runs / elapsed(exploration), blocks,
                (uint64_t)tally->queued, (uint64_t)tally->crashes, (uint64_t)tally->hangs);
}

static json_t *work(void *context, size_t job) {
  Exploration *exploration = context;
  json_t *answer = campaign_run(exploration->options, &exploration->rig, &exploration->runner,
                                exploration->seeds, exploration->tally, (unsigned)job);
  g_clear_pointer(&exploration->rig.display, display_free);
  return answer;
}

static bool collect(void *context, size_t job, json_t *answer, const char *failure) {
  Exploration *exploration = context;
  if (failure)
    result_append(exploration->result, "warnings", result_text("job %zu ended early: %s", job + 1, failure));
  if (!exploration->failure) exploration->failure = g_strdup(result_string(answer, "error"));
  if (exploration->failure) exploration->tally->stop = true;
  edges_add_blocks(exploration->rig.edges, json_object_get(answer, "blocks"));
  const char *message;
  json_t *count;
  json_object_foreach (json_object_get(answer, "unsupported"), message, count) {
    const json_int_t earlier = json_integer_value(json_object_get(exploration->unsupported, message));
    json_object_set_new(exploration->unsupported, message, json_integer(earlier + json_integer_value(count)));
  }
  json_decref(answer);
  return true;
}

static void run_jobs(Exploration *exploration) {
  const ExploreOptions *options = exploration->options;
  const struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
  struct sigaction on_interrupt, on_termination;
  interruptible = exploration->tally;
  sigaction(SIGINT, &action, &on_interrupt);
  sigaction(SIGTERM, &action, &on_termination);
  workers_run(&(Jobs){
      .count = options->jobs,
      .parallel = options->jobs,
      .context = exploration,
      .work = work,
      .done = collect,
      .tick = tick,
      .kill_after = options->budget.deadline ? budget_seconds_left(&options->budget) + GRACE_SECONDS : 0});
  sigaction(SIGINT, &on_interrupt, NULL);
  sigaction(SIGTERM, &on_termination, NULL);
}

static json_t *list_findings(const Exploration *exploration, const char *shelf) {
  const char *folder = exploration->options->output;
  const SampleForm *form = &exploration->rig.form;
  g_autoptr(GPtrArray) names = corpus_list(folder, shelf);
  json_t *findings = json_array();
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *path = corpus_detail_path(folder, names->pdata[i], "json");
    g_autoptr(Sample) sample = corpus_load(folder, shelf, names->pdata[i], form, NULL);
    json_auto_t *finding = json_load_file(path, 0, NULL);
    if (!sample || !result_string(finding, "message")) continue;
    corpus_add_paths(finding, folder, shelf, names->pdata[i], form);
    finding_add_command(finding, &exploration->options->subject,
                        runner_program(exploration->runner)->machine->arch, sample);
    json_array_append(findings, finding);
  }
  return findings;
}

static void add_verdict(json_t *result, const Tally *tally) {
  size_t position;
  json_t *finding;
  json_array_foreach (json_object_get(result, "crashes"), position, finding) {
    finding_add_to(result, finding);
    result_set_verdict(result, VERDICT_VIOLATED);
  }
  if (result_verdict(result) == VERDICT_BOUNDED)
    json_object_set_new(
        result, "reason",
        result_text("no crash in %" PRIu64 " runs; other inputs were not tried", (uint64_t)tally->runs));
}

static bool sum_up(const Exploration *exploration, GError **error) {
  const char *folder = exploration->options->output;
  const Tally *tally = exploration->tally;
  const json_int_t blocks = MAX((json_int_t)MAX(exploration->rig.edges->block_count, tally->blocks),
                                (json_int_t)latest(exploration->history, 1));
  g_autofree char *lcov = edges_lcov(exploration->rig.edges, runner_program(exploration->runner)->modules);
  g_autofree char *lcov_path = g_build_filename(folder, LCOV_FILE, NULL);
  if (!extend_history(exploration, (uint64_t)blocks, error) ||
      (lcov && !file_update(lcov_path, lcov, -1, error)))
    return false;
  g_autoptr(GPtrArray) queue = corpus_list(folder, CORPUS_QUEUE);
  json_t *unsupported = json_array(), *count;
  const char *message;
  json_object_foreach (exploration->unsupported, message, count)
    json_array_append_new(unsupported, json_pack("{ss sO}", "message", message, "runs", count));
  json_object_update_new(exploration->result,
                         json_pack("{so sI sI sI sI si sf sO so? so so so}", "output",
                                   result_text("%s", folder), "runs", (json_int_t)tally->runs, "traced_runs",
                                   (json_int_t)tally->traced_runs, "solved_inputs", (json_int_t)tally->solved,
                                   "blocks", blocks, "queue", queue->len, "seconds", elapsed(exploration),
                                   "coverage_over_time", exploration->history, "lcov",
                                   lcov ? result_text("%s", lcov_path) : NULL, "unsupported", unsupported,
                                   "crashes", list_findings(exploration, CORPUS_CRASHES), "hangs",
                                   list_findings(exploration, CORPUS_HANGS)));
  add_verdict(exploration->result, tally);
  return true;
}

static uint64_t count_files(const char *folder, const char *shelf) {
  g_autoptr(GPtrArray) names = corpus_list(folder, shelf);
  return names->len;
}

static bool run(Exploration *exploration, GError **error) {
  const ExploreOptions *options = exploration->options;
  const ProgramUnderTest *subject = &options->subject;
  if (exploration->rig.form.has_file + subject->standard_input + subject->network > 1)
    return error_set(error, "only one of " FILE_MARK ", --stdin and --net can be explored at a time");
  exploration->seeds = corpus_read_seeds(options->seeds, error);
  if (exploration->seeds) exploration->runner = runner_new(&exploration->rig, error);
  if (!exploration->runner || !corpus_open(options->output, subject, error)) return false;
  exploration->tally->queued = count_files(options->output, CORPUS_QUEUE);
  exploration->tally->crashes = count_files(options->output, CORPUS_CRASHES);
  exploration->tally->hangs = count_files(options->output, CORPUS_HANGS);
  read_history(exploration);
  run_jobs(exploration);
  return exploration->failure ? error_set(error, "%s", exploration->failure) : sum_up(exploration, error);
}

json_t *explore(const ExploreOptions *options, GError **error) {
  g_autofree char *name = g_path_get_basename(options->subject.command[0]);
  json_auto_t *result = result_new(name, VERDICT_BOUNDED), *unsupported = json_object(),
              *history = json_array();
  Exploration exploration = {
      .options = options,
      .result = result,
      .unsupported = unsupported,
      .history = history,
      .start = g_get_monotonic_time(),
      .tally = mmap(NULL, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
  rig_init(&exploration.rig, &options->subject);
  const bool succeeded = run(&exploration, error);
  runner_free(exploration.runner);
  rig_clear(&exploration.rig);
  if (exploration.seeds) g_ptr_array_unref(exploration.seeds);
  g_free(exploration.failure);
  munmap(exploration.tally, sizeof(Tally));
  return succeeded ? json_incref(result) : NULL;
}
