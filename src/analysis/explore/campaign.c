#include "analysis/explore/campaign_private.h"
#include "analysis/explore/corpus.h"
#include "analysis/explore/findings.h"
#include "analysis/explore/mutate.h"
#include "base/file.h"
#include <math.h>
#include <string.h>

enum {
  LEAST_PATIENCE = 1000000, /* instructions */
  FIRST_DATA_BYTES = 64,
  ROUND_RUNS = 32, /* of mutations of one sample */
  ROUND_UNITS = 50000,
  LEAST_GESTURES = 24, /* new ones in a run */
  INSTRUCTIONS_PER_GESTURE = 250000,
  MEMORY_UNITS = 10000000, /* over which what the solver and mutation found is remembered */
  SYNC_UNITS = 1000000,    /* between looks at what other jobs have found */
};

bool campaign_is_over(const Campaign *campaign) {
  return campaign->error || campaign->tally->stop || budget_exhausted(&campaign->budget);
}

uint64_t campaign_patience(const Campaign *campaign) {
  const uint64_t mean = campaign->queue_instructions / MAX(campaign->queue->len, 1);
  return MIN(LEAST_PATIENCE + 4 * mean, campaign->options->subject.hang_instructions);
}

static RunResult run_once(Campaign *campaign, Sample *sample, uint64_t instructions, unsigned new_gestures) {
  const RunResult result = runner_run(
      campaign->runner, sample,
      &(RunRequest){.instructions = instructions, .new_gestures = new_gestures, .random = campaign->random});
  budget_spend(&campaign->budget, run_cost(&result, sample));
  campaign->tally->runs++;
  if (campaign->rig->edges->block_count > campaign->tally->blocks)
    campaign->tally->blocks = campaign->rig->edges->block_count;
  return result;
}

static bool save_finding(Campaign *campaign, const char *name, const Sample *sample,
                         const RunResult *result) {
  const char *folder = campaign->options->output;
  g_autofree char *record_path = corpus_detail_path(folder, name, "json"),
                  *picture_path = corpus_detail_path(folder, name, "png");
  json_auto_t *record = finding_describe(campaign->runner, result);
  g_autofree char *text = json_dumps(record, JSON_INDENT(2));
  g_autoptr(GBytes) picture = campaign->rig->display ? display_screenshot(campaign->rig->display) : NULL;
  GError **error = campaign->error ? NULL : &campaign->error;
  return (!picture || file_update(picture_path, g_bytes_get_data(picture, NULL),
                                  (gssize)g_bytes_get_size(picture), error)) &&
         file_update(record_path, text, -1, error) &&
         corpus_save(folder, result->ending == ENDING_HANG ? CORPUS_HANGS : CORPUS_CRASHES, name, sample,
                     error);
}

/* It is saved before it is minimised, so that nothing is lost if we are killed meanwhile. */
static void file_finding(Campaign *campaign, const Sample *sample, const RunResult *result) {
  const bool is_hang = result->ending == ENDING_HANG;
  char *name = finding_name(campaign->runner, result);
  g_autofree char *path =
      g_build_filename(campaign->options->output, is_hang ? CORPUS_HANGS : CORPUS_CRASHES, name, NULL);
  if (!g_hash_table_add(campaign->names, name) || g_file_test(path, G_FILE_TEST_EXISTS) ||
      !save_finding(campaign, name, sample, result))
    return;
  ++*(is_hang ? &campaign->tally->hangs : &campaign->tally->crashes);
  g_autoptr(Sample) smallest = sample_copy(sample);
  RunResult quick = *result;
  g_autofree char *before = corpus_name(sample);
  finding_minimise(campaign->runner, smallest, &quick,
                   is_hang ? campaign_patience(campaign) : 2 * result->instructions + LEAST_PATIENCE);
  g_autofree char *after = corpus_name(smallest);
  const RunResult again = g_str_equal(before, after)
                              ? (RunResult){0}
                              : run_once(campaign, smallest, campaign->options->subject.hang_instructions, 0);
  if (again.place == result->place && g_str_equal(again.cause, result->cause))
    save_finding(campaign, name, smallest, &again);
  if (!is_hang && campaign->options->stop_on_crash) campaign->tally->stop = true;
}

static void count_unsupported(const Campaign *campaign, const RunResult *result) {
  json_auto_t *description = finding_describe(campaign->runner, result);
  const char *message = result_string(description, "message");
  json_object_set_new(campaign->unsupported, message,
                      json_integer(json_integer_value(json_object_get(campaign->unsupported, message)) + 1));
}

static void enqueue(Campaign *campaign, const Entry *entry) {
  char *name = corpus_name(entry->sample);
  g_ptr_array_add(campaign->queue, g_memdup2(entry, sizeof *entry));
  campaign->queue_instructions += entry->instructions;
  campaign->discoveries += entry->novelty == NOVELTY_EDGE;
  campaign->longest_run = MAX(campaign->longest_run, entry->instructions);
  if (!g_hash_table_add(campaign->names, name) || campaign->error) return;
  corpus_save(campaign->options->output, CORPUS_QUEUE, name, entry->sample, &campaign->error);
  campaign->tally->queued++;
}

/* A run that outlasts our patience gets the full limit, if it differs from those that did so before. */
static RunResult run_patiently(Campaign *campaign, Sample *sample, unsigned new_gestures) {
  const uint64_t limit = campaign->options->subject.hang_instructions,
                 patience = campaign->queue->len ? campaign_patience(campaign) : limit;
  RunResult result = run_once(campaign, sample, patience, new_gestures);
  if (result.ending != ENDING_HANG || result.instructions < patience || patience == limit) return result;
  if (edges_novelty(campaign->rig->edges, campaign->slow, true) == NOVELTY_EDGE)
    return run_once(campaign, sample, limit, 0);
  result.ending = ENDING_CUT;
  return result;
}

bool campaign_try(Campaign *campaign, Sample *sample, unsigned new_gestures) {
  Rig *rig = campaign->rig;
  const size_t blocks = rig->edges->block_count;
  const RunResult result = run_patiently(campaign, sample, new_gestures);
  if (result.ending == ENDING_CUT) return false;
  if (result.ending == ENDING_UNSUPPORTED) count_unsupported(campaign, &result);
  const bool is_finding = result.ending == ENDING_CRASH || result.ending == ENDING_HANG;
  /* The search needs a start, even if every input so far ends badly. */
  const bool is_first = !campaign->queue->len;
  const Novelty novelty =
      is_finding && !is_first ? NOVELTY_NONE : edges_novelty(rig->edges, rig->known, true);
  const bool is_kept = is_first || novelty > (new_gestures ? NOVELTY_COUNT : NOVELTY_NONE);
  if (is_kept)
    enqueue(campaign, &(Entry){.sample = sample_copy(sample),
                               .instructions = result.ending == ENDING_HANG ? 0 : result.instructions,
                               .new_blocks = rig->edges->block_count - blocks,
                               .novelty = novelty,
                               .wants_more = result.wants_more});
  if (is_finding) file_finding(campaign, sample, &result);
  return !is_kept && result.ending != ENDING_HANG;
}

static void import_queue(Campaign *campaign) {
  const char *folder = campaign->options->output;
  g_autoptr(GPtrArray) names = corpus_list(folder, CORPUS_QUEUE);
  for (guint i = 0; i < names->len && !campaign_is_over(campaign); i++) {
    if (!g_hash_table_add(campaign->names, g_strdup(names->pdata[i]))) continue;
    g_autoptr(Sample) sample = corpus_load(folder, CORPUS_QUEUE, names->pdata[i], &campaign->rig->form, NULL);
    if (sample) campaign_try(campaign, sample, 0);
  }
}

/* A word for each string, and a line of letters for the data, get past the commonest first checks. */
static Sample *first_sample(const SampleForm *form) {
  Sample *sample = sample_new(form);
  g_autofree char *line = g_strnfill(FIRST_DATA_BYTES, 'a');
  line[FIRST_DATA_BYTES - 1] = '\n';
  for (unsigned i = 0; i < sample_part_count(form); i++)
    sample_splice(sample, sample_part(sample, i), line, i < form->string_count ? 1 : FIRST_DATA_BYTES);
  return sample;
}

static void try_seeds(Campaign *campaign, const GPtrArray *seeds) {
  for (guint i = 0; i < MAX(seeds->len, 1) && !campaign_is_over(campaign); i++) {
    g_autoptr(Sample) sample = first_sample(&campaign->rig->form);
    if (seeds->len) sample_set_raw(sample, seeds->pdata[i]);
    campaign_try(campaign, sample, 0);
  }
}

/* Lower is better: few rounds so far, a new edge, and a short and quick input. */
static double cost_of(const Entry *entry) {
  return (1.0 + entry->mutations) * (entry->novelty == NOVELTY_EDGE ? 1 : 4) *
         (double)g_bit_storage(entry->sample->bytes->len + 1) *
         (double)g_bit_storage(entry->instructions >> 10);
}

Entry *campaign_random_entry(const Campaign *campaign) {
  return campaign->queue->pdata[g_rand_int_range(campaign->random, 0, (int)campaign->queue->len)];
}

static Entry *choose_for_mutation(const Campaign *campaign) {
  enum { CONTESTANTS = 8 };
  Entry *best = campaign->queue->pdata[campaign->queue->len - 1];
  for (unsigned i = 0; i < CONTESTANTS; i++) {
    Entry *rival = campaign_random_entry(campaign);
    if (cost_of(rival) < cost_of(best)) best = rival;
  }
  return best;
}

/* A program that read all of its data may have wanted much more, which small mutations would not give it. */
static void try_longer(Campaign *campaign, const Sample *original) {
  const SampleForm *form = original->form;
  g_autoptr(Sample) sample = sample_copy(original);
  for (Span data; (data = sample_part(sample, form->string_count)).length < form->data_bytes &&
                  !campaign_is_over(campaign);) {
    g_autofree char *more = g_strnfill(3 * data.length + 4, 'a');
    sample_splice(sample, (Span){data.start + data.length, 0}, more, strlen(more));
    campaign_try(campaign, sample, 0);
  }
}

static void mutate_round(Campaign *campaign) {
  Entry *entry = choose_for_mutation(campaign);
  const SampleForm *form = entry->sample->form;
  if (!entry->mutations++ && entry->wants_more && entry->novelty == NOVELTY_EDGE)
    try_longer(campaign, entry->sample);
  /* A program that is slow to start gets more use out of each start. */
  const unsigned gestures =
      (unsigned)MIN(LEAST_GESTURES + entry->instructions / INSTRUCTIONS_PER_GESTURE, GESTURE_LIMIT / 2);
  const uint64_t end = campaign->budget.spent + ROUND_UNITS;
  for (unsigned i = 0; i < ROUND_RUNS && campaign->budget.spent < end && !campaign_is_over(campaign); i++) {
    g_autoptr(Sample) sample = sample_copy(entry->sample);
    const bool changes_bytes =
        sample_part_count(form) && (!form->has_gestures || !g_rand_int_range(campaign->random, 0, 3));
    if (changes_bytes)
      sample_mutate(sample,
                    &(Mutator){campaign->random, campaign->words, campaign_random_entry(campaign)->sample});
    const bool starts_earlier = sample->gestures->len && (sample->gestures->len > GESTURE_LIMIT / 2 ||
                                                          !g_rand_int_range(campaign->random, 0, 4));
    if (starts_earlier)
      g_array_set_size(sample->gestures,
                       (guint)g_rand_int_range(campaign->random, 0, (int)sample->gestures->len));
    campaign_try(campaign, sample, form->has_gestures ? gestures : 0);
  }
}

/* What one way of making inputs has lately cost and found. */
typedef struct {
  double units, discoveries;
} Yield;

/* Each way gets between a fifth and four fifths of the work, by what it has lately found. */
static bool is_solvers_turn(const Yield *solving, const Yield *mutating) {
  const double advantage = (solving->discoveries + 1) / (solving->units + ROUND_UNITS) /
                           ((mutating->discoveries + 1) / (mutating->units + ROUND_UNITS));
  return solving->units < mutating->units * CLAMP(advantage, 0.25, 4);
}

static void account(Yield *worker, Yield *other, uint64_t units, uint64_t discoveries) {
  const double fading = exp(-(double)units / MEMORY_UNITS);
  *worker =
      (Yield){worker->units * fading + (double)units, worker->discoveries * fading + (double)discoveries};
  *other = (Yield){other->units * fading, other->discoveries * fading};
}

static void search(Campaign *campaign) {
  const bool solves = campaign->options->use_solver && sample_part_count(&campaign->rig->form);
  Yield solving = {0}, mutating = {0};
  uint64_t next_sync = SYNC_UNITS;
  while (!campaign_is_over(campaign) && campaign->queue->len) {
    const uint64_t units = campaign->budget.spent, discoveries = campaign->discoveries;
    const bool solved = solves && is_solvers_turn(&solving, &mutating);
    (solved ? campaign_solve : mutate_round)(campaign);
    account(solved ? &solving : &mutating, solved ? &mutating : &solving, campaign->budget.spent - units,
            campaign->discoveries - discoveries);
    if (runner_is_bloated(campaign->runner)) {
      runner_free(campaign->runner);
      campaign->runner = runner_new(campaign->rig, &campaign->error);
    }
    if (campaign->budget.spent < next_sync) continue;
    import_queue(campaign);
    next_sync = campaign->budget.spent + SYNC_UNITS;
  }
}

static void free_entry(void *entry) {
  sample_free(((Entry *)entry)->sample);
  g_free(entry);
}

json_t *campaign_run(const ExploreOptions *options, Rig *rig, Runner **runner, const GPtrArray *seeds,
                     Tally *tally, unsigned job) {
  g_autoptr(GRand) random = g_rand_new_with_seed_array((const guint32[]){options->seed, job}, 2);
  g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(free_entry),
                       words = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        tried = g_hash_table_new(NULL, NULL);
  g_autofree KnownEdges *slow = g_new0(KnownEdges, 1);
  Campaign campaign = {.options = options,
                       .rig = rig,
                       .runner = *runner,
                       .tally = tally,
                       .budget = options->budget,
                       .random = random,
                       .queue = queue,
                       .names = names,
                       .slow = slow,
                       .unsupported = json_object(),
                       .tried = tried,
                       .words = words};
  rig->budget = &campaign.budget;
  rig->stop = &tally->stop;
  if (rig_open_display(rig, &campaign.error)) {
    import_queue(&campaign);
    try_seeds(&campaign, seeds);
    search(&campaign);
  }
  rig->budget = NULL;
  *runner = campaign.runner;
  g_queue_clear_full(&campaign.frontier, (GDestroyNotify)sample_free);
  g_queue_clear_full(&campaign.worded, (GDestroyNotify)sample_free);
  g_autoptr(GError) error = campaign.error;
  return json_pack("{so so so*}", "blocks", edges_blocks(rig->edges), "unsupported", campaign.unsupported,
                   "error", error ? result_text("%s", error->message) : NULL);
}
