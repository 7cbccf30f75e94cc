/* Local search over vocabularies. It drops each word, the least used first, unless fewer loops are then
 * summarised; takes one back if more are; and goes round again while that gains a loop. A trial reads only
 * the files that can change. */
#include "analysis/loops/loops_private.h"

static bool uses(const json_t *result, const Word *word) {
  const json_t *used = json_object_get(result, "words");
  for (size_t i = 0; i < json_array_size(used); i++)
    if (g_str_equal(json_string_value(json_array_get(used, i)), word->name)) return true;
  return false;
}

/* `latest` maps the name of each loop to its result. */
static size_t count_loops(json_t *latest, const Word *word) {
  size_t count = 0;
  const char *name;
  json_t *result;
  json_object_foreach (latest, name, result)
    count += result_verdict(result) == VERDICT_PROVED && (!word || uses(result, word));
  return count;
}

static void record(json_t *latest, const json_t *results) {
  for (size_t i = 0; i < json_array_size(results); i++) {
    json_t *result = json_array_get(results, i);
    if (json_is_true(json_object_get(result, "extracted")))
      json_object_set(latest, result_string(result, "name"), result);
  }
}

typedef struct {
  const GArray *units;
  LoopsOptions options; /* with the best vocabulary so far */
  json_t *first;        /* the results with the vocabulary that was given */
  json_t *latest;
} Tuning;

/* A loop that no program fits with all the words has none with fewer. */
static GArray *affected_units(const Tuning *tuning, const Word *word) {
  g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
  const char *name;
  json_t *result;
  json_object_foreach (tuning->latest, name, result) {
    const bool may_gain = result_verdict(result) != VERDICT_PROVED && json_object_get(result, "seconds") &&
                          result_verdict(json_object_get(tuning->first, name)) != VERDICT_NONE;
    if (uses(result, word) || may_gain) g_hash_table_add(files, (void *)result_string(result, "file"));
  }
  GArray *affected = g_array_new(false, false, sizeof(Unit));
  for (size_t i = 0; i < tuning->units->len; i++)
    if (g_hash_table_contains(files, g_array_index(tuning->units, Unit, i).name))
      g_array_append_val(affected, g_array_index(tuning->units, Unit, i));
  return affected;
}

/* Drops the word or takes it back, if that pays. */
static void try_change(Tuning *tuning, const Word *word) {
  LoopsOptions trial = tuning->options;
  trial.vocabulary ^= word_bit(word);
  const bool takes_back = trial.vocabulary & word_bit(word);
  g_autoptr(GArray) affected = affected_units(tuning, word);
  json_auto_t *changed = loops_survey(affected, &trial, NULL, NULL), *outcome = json_copy(tuning->latest);
  record(outcome, changed);
  if (!changed || count_loops(outcome, NULL) < count_loops(tuning->latest, NULL) + takes_back) return;
  tuning->options = trial;
  json_object_update(tuning->latest, outcome);
}

static const Word *least_used(json_t *latest, Vocabulary untried) {
  const Word *least = NULL;
  for (const Word *word = words; word < words + WORD_COUNT; word++)
    if (untried & word_bit(word) && (!least || count_loops(latest, word) < count_loops(latest, least)))
      least = word;
  return least;
}

void loops_tune(const GArray *units, const LoopsOptions *options, json_t *results) {
  json_auto_t *first = json_object();
  record(first, results);
  json_auto_t *latest = json_copy(first);
  Tuning tuning = {units, *options, first, latest};
  tuning.options.measures = false;
  size_t before;
  do {
    before = count_loops(latest, NULL);
    for (Vocabulary untried = tuning.options.vocabulary & ~word_bit(&words[WORD_RETURN_CURSOR]); untried;) {
      const Word *word = least_used(latest, untried);
      untried &= ~word_bit(word);
      try_change(&tuning, word);
    }
    for (const Word *word = words; word < words + WORD_COUNT; word++)
      if (options->vocabulary & ~tuning.options.vocabulary & word_bit(word)) try_change(&tuning, word);
  } while (count_loops(latest, NULL) > before);
  g_autofree char *list = vocabulary_format(tuning.options.vocabulary);
  json_object_set_new(
      json_array_get(results, 0), "tuned",
      json_pack("{s:s, s:I}", "vocabulary", list, "summarised", (json_int_t)count_loops(latest, NULL)));
}
