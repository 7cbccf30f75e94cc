/* Which samples to trace, and which of their decisions to negate. */
#include "analysis/explore/campaign_private.h"
#include "analysis/explore/mutate.h"

enum {
  TRACE_COST = 4,
  ATTEMPT_LIMIT = 6,
  QUERY_UNITS = 150000,
  TRACE_UNITS = 400000,
  THOROUGH_FACTOR = 10,
  FRONTIER_LIMIT = 1024,
  WORD_LIMIT = 512,
  LONGEST_WORD = 48,
  TRIED_LIMIT = 1 << 22
};

/* A first pass over a sample looks for ways that no run has taken. A thorough one tells paths apart as well,
 * and gives the solver longer.
 */
typedef struct {
  Campaign *campaign;
  const Decision *decisions;
  const uint64_t *paths; /* a key for the way to each decision; NULL in a first pass */
} Pass;

/* Returns whether it is new. */
static bool note(const Campaign *campaign, uint64_t key) {
  if (g_hash_table_size(campaign->tried) >= TRIED_LIMIT) g_hash_table_remove_all(campaign->tried);
  return g_hash_table_add(campaign->tried, GSIZE_TO_POINTER(key));
}

/* What failed for one sample may work for another, so each aim gets a few attempts, in different settings. */
static bool may_attempt(const Campaign *campaign, uint64_t aim, uint32_t setting) {
  if (!note(campaign, key_mix(aim, ((uint64_t)setting + 1) << 32))) return false;
  for (unsigned attempt = 0; attempt < ATTEMPT_LIMIT; attempt++)
    if (note(campaign, key_mix(aim, attempt))) return true;
  return false;
}

static bool is_wanted(void *context, const Decision *decision) {
  const Pass *pass = context;
  if (campaign_is_over(pass->campaign)) return false;
  if (pass->paths)
    return note(pass->campaign, key_mix(pass->paths[decision - pass->decisions], decision->other_key));
  Campaign *campaign = pass->campaign;
  if (decision->can_wait || g_hash_table_contains(campaign->tried, GSIZE_TO_POINTER(decision->other_key)))
    return false;
  return may_attempt(campaign, decision->other_key, decision->goal.id);
}

/* Takes the sample. If coverage does not tell it apart, it waits in the queue to be traced. */
static void try_sample(Campaign *campaign, Sample *sample, GQueue *waiting) {
  campaign->tally->solved++;
  if (campaign_try(campaign, sample, 0) && waiting->length < FRONTIER_LIMIT)
    g_queue_push_tail(waiting, sample);
  else
    sample_free(sample);
}

static bool try_solution(void *context, Sample *sample) {
  Campaign *campaign = ((const Pass *)context)->campaign;
  try_sample(campaign, sample, &campaign->frontier);
  return !campaign_is_over(campaign);
}

static void follow_suggestions(Pass *pass, const Tracer *tracer) {
  Campaign *campaign = pass->campaign;
  for (guint i = 0; i < tracer->suggestions->len && !campaign_is_over(campaign); i++) {
    const Suggestion *suggestion = &g_array_index(tracer->suggestions, Suggestion, i);
    const uint64_t key =
        pass->paths ? key_mix(suggestion->key, pass->paths[tracer->decisions->len]) : suggestion->key;
    const GByteArray *bytes = tracer->sample->bytes;
    const size_t end = suggestion->span.start + suggestion->span.length;
    const bool is_delimited = end >= bytes->len || !g_ascii_isalnum(bytes->data[end]);
    if (!may_attempt(campaign, key_mix(key, __builtin_popcount(tracer->matches)),
                     tracer->matches << 1 | is_delimited))
      continue;
    if (campaign->words->len < WORD_LIMIT && g_bytes_get_size(suggestion->bytes) <= LONGEST_WORD &&
        !g_ptr_array_find_with_equal_func(campaign->words, suggestion->bytes, g_bytes_equal, NULL))
      g_ptr_array_add(campaign->words, g_bytes_ref(suggestion->bytes));
    Sample *sample = sample_copy(tracer->sample);
    sample_splice(sample, suggestion->span, g_bytes_get_data(suggestion->bytes, NULL),
                  g_bytes_get_size(suggestion->bytes));
    sample_tidy(sample);
    try_sample(campaign, sample, suggestion->is_word ? &campaign->worded : &campaign->frontier);
  }
}

typedef enum { TRACE_FIRST, TRACE_THOROUGH, TRACE_LENGTH } TraceKind;

static Tracer *record_run(Campaign *campaign, Sample *sample, TraceKind kind) {
  const RunRequest request = {.instructions = campaign->longest_run + campaign_patience(campaign),
                              .traced = true,
                              .measures = kind == TRACE_LENGTH,
                              .is_wary = kind == TRACE_THOROUGH};
  Tracer *tracer = runner_tracer(campaign->runner);
  RunResult result;
  do {
    result = runner_run(campaign->runner, sample, &request);
    campaign->tally->traced_runs++;
    budget_spend(&campaign->budget,
                 TRACE_COST * (run_cost(&result, sample) + tracer->spelt_bytes + tracer->decisions->len));
  } while (result.met_library && !request.is_wary);
  return tracer;
}

static void trace(Campaign *campaign, const Sample *original, TraceKind kind) {
  const bool is_thorough = kind == TRACE_THOROUGH;
  g_autoptr(Sample) sample = sample_copy(original);
  Tracer *tracer = record_run(campaign, sample, kind);
  const Decision *decisions = (const Decision *)tracer->decisions->data;
  g_autofree uint64_t *paths = g_new0(uint64_t, tracer->decisions->len + 1);
  for (guint i = 0; i < tracer->decisions->len; i++) {
    note(campaign, decisions[i].key);
    paths[i + 1] = key_mix(paths[i], decisions[i].key);
    if (is_thorough) note(campaign, paths[i + 1]);
  }
  Pass pass = {campaign, decisions, is_thorough ? paths : NULL};
  follow_suggestions(&pass, tracer);
  const uint64_t factor = is_thorough ? THOROUGH_FACTOR : 1;
  Budget share = budget_capped(&campaign->budget, factor * TRACE_UNITS);
  tracer_negate(tracer, &(Negation){&pass, is_wanted, try_solution, &share, factor * QUERY_UNITS});
}

/* New coverage comes first, and among equals the latest, which has got furthest. */
static bool outranks(const Entry *a, const Entry *b) {
  return !b || (a->novelty != b->novelty ? a->novelty > b->novelty : a->new_blocks >= b->new_blocks);
}

static Entry *best_entry(const Campaign *campaign, unsigned traces) {
  Entry *best = NULL;
  for (guint i = 0; i < campaign->queue->len; i++) {
    Entry *entry = campaign->queue->pdata[i];
    if (entry->traces == traces && outranks(entry, best)) best = entry;
  }
  return best;
}

/* All has been tried, but only on the samples that happened to come first. */
static void start_afresh(Campaign *campaign) {
  g_hash_table_remove_all(campaign->tried);
  g_autoptr(Sample) sample = sample_copy(campaign_random_entry(campaign)->sample);
  sample_mutate(sample,
                &(Mutator){campaign->random, campaign->words, campaign_random_entry(campaign)->sample});
  trace(campaign, sample, TRACE_FIRST);
}

/* NULL if it is the entry's turn. */
static GQueue *choose_waiting(Campaign *campaign, const Entry *entry) {
  const bool is_edge = entry && entry->novelty == NOVELTY_EDGE;
  if (campaign->worded.length && !g_rand_int_range(campaign->random, 0, is_edge ? 4 : 2))
    return &campaign->worded;
  if (entry && (is_edge || g_rand_boolean(campaign->random))) return NULL;
  return campaign->frontier.length ? &campaign->frontier : campaign->worded.length ? &campaign->worded : NULL;
}

void campaign_solve(Campaign *campaign) {
  Entry *entry = best_entry(campaign, 0);
  GQueue *waiting = choose_waiting(campaign, entry);
  if (waiting) {
    g_autoptr(Sample) sample = g_queue_pop_head(waiting);
    trace(campaign, sample, TRACE_FIRST);
    return;
  }
  if (!entry) entry = best_entry(campaign, 1);
  if (!entry) {
    start_afresh(campaign);
    return;
  }
  if (!entry->traces && entry->novelty == NOVELTY_EDGE && entry->sample->form->has_data)
    trace(campaign, entry->sample, TRACE_LENGTH);
  trace(campaign, entry->sample, entry->traces++ ? TRACE_THOROUGH : TRACE_FIRST);
}
