/* Random operations on forked memories, against plain arrays of bytes. */
#include "binary/machine/memory.h"
#include "logic/term/model.h"
#include "support/unit.h"

enum { BASE = 0x10000, PAGES = 80, SIZE = PAGES * PAGE_BYTES, FORKS = 3, ROUNDS = 20000 };

typedef struct {
  Memory *memory;
  uint8_t bytes[SIZE];
  bool mapped[PAGES];
} Twin;

typedef struct {
  Terms *terms;
  Model *model;
  GRand *random;
  Twin *twins;
} Trial;

static unsigned below(const Trial *trial, unsigned limit) {
  return (unsigned)g_rand_int_range(trial->random, 0, (int)limit);
}

/* Often astride two pages. */
static unsigned some_offset(const Trial *trial) {
  return below(trial, PAGES - 1) * PAGE_BYTES + PAGE_BYTES - 12 + below(trial, 24);
}

static uint64_t evaluate(const Trial *trial, Value value) {
  return value.term.id ? model_word(trial->model, value.term) : value.word;
}

static void remap(const Trial *trial, Twin *twin) {
  const unsigned first = below(trial, PAGES - 2), count = 1 + below(trial, 3);
  const bool maps = below(trial, 4);
  const uint64_t start = BASE + first * PAGE_BYTES, end = start + count * PAGE_BYTES;
  if (maps)
    memory_map(twin->memory, &(Mapping){.start = start, .end = end, .permissions = MAY_READ | MAY_WRITE});
  else
    memory_unmap(twin->memory, start, end);
  memset(twin->bytes + first * PAGE_BYTES, 0, count * PAGE_BYTES);
  memset(twin->mapped + first, maps, count);
}

static void transfer(const Trial *trial, Twin *twin, bool is_store) {
  const unsigned offset = some_offset(trial), size = 1 + below(trial, 8);
  const bool mapped = twin->mapped[offset / PAGE_BYTES] && twin->mapped[(offset + size - 1) / PAGE_BYTES];
  uint64_t word = 0;
  Value value;
  if (!is_store) {
    assert_int_equal(memory_load(twin->memory, BASE + offset, size, &value), mapped);
    memcpy(&word, twin->bytes + offset, size);
    if (mapped) assert_int_equal(evaluate(trial, value), word);
    return;
  }
  word = ((uint64_t)g_rand_int(trial->random) << 32 | g_rand_int(trial->random)) & word_mask(size * 8);
  value =
      below(trial, 2) ? value_word(word) : (Value){.term = term_variable(trial->terms, size * 8, "stored")};
  if (value.term.id) model_set(trial->model, value.term, word);
  assert_int_equal(memory_store(twin->memory, BASE + offset, size, value), mapped);
  if (mapped) memcpy(twin->bytes + offset, &word, size);
}

static Trial trial_begin(void) {
  Terms *terms = terms_new();
  const Trial trial = {terms, model_new(terms), g_rand_new_with_seed(1), g_new0(Twin, FORKS)};
  for (size_t i = 0; i < FORKS; i++) {
    trial.twins[i].memory = memory_new(terms, 64);
    memory_map(trial.twins[i].memory,
               &(Mapping){.start = BASE, .end = BASE + SIZE, .permissions = MAY_READ | MAY_WRITE});
    memset(trial.twins[i].mapped, true, PAGES);
  }
  return trial;
}

static void trial_end(const Trial *trial) {
  for (size_t i = 0; i < FORKS; i++) memory_free(trial->twins[i].memory);
  g_free(trial->twins);
  g_rand_free(trial->random);
  model_free(trial->model);
  terms_free(trial->terms);
}

static void become_fork(Twin *twin, const Twin *parent) {
  Memory *fork = memory_fork(parent->memory);
  memory_free(twin->memory);
  memmove(twin, parent, sizeof *twin);
  twin->memory = fork;
}

TEST(forks_keep_their_own_bytes) {
  const Trial trial = trial_begin();
  for (unsigned round = 0; round < ROUNDS; round++) {
    Twin *twin = &trial.twins[below(&trial, FORKS)];
    const unsigned choice = below(&trial, 100);
    if (choice < 1)
      become_fork(twin, &trial.twins[below(&trial, FORKS)]);
    else if (choice < 4)
      remap(&trial, twin);
    else
      transfer(&trial, twin, choice % 2);
  }
  trial_end(&trial);
}

static void copy_difference(void *context, uint64_t address, unsigned size) {
  const Twin *twins = context;
  Value value;
  assert_true(memory_load(twins[1].memory, address, size, &value));
  memory_store(twins[0].memory, address, size, value);
}

TEST(differences_cover_all_that_changed) {
  const Trial trial = trial_begin();
  for (unsigned i = 0; i < 300; i++) transfer(&trial, &trial.twins[0], true);
  become_fork(&trial.twins[1], &trial.twins[0]);
  for (unsigned i = 0; i < 400; i++) transfer(&trial, &trial.twins[i % 2], true);
  memory_differences(trial.twins[0].memory, trial.twins[1].memory, copy_difference, trial.twins);
  memcpy(trial.twins[0].bytes, trial.twins[1].bytes, SIZE);
  for (unsigned i = 0; i < ROUNDS; i++) transfer(&trial, &trial.twins[0], false);
  trial_end(&trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(forks_keep_their_own_bytes),
                                     cmocka_unit_test(differences_cover_all_that_changed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
