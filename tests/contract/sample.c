#include "contract/sample.h"
#include "base/file.h"
#include "support/unit.h"
#include <string.h>

Sample sample_read(const char *name, const char *text, ...) {
  Sample sample = {.terms = terms_new(), .scratch = scratch_new(NULL)};
  const char *path = scratch_path(sample.scratch, name);
  assert_true(file_write(path, text, -1, NULL));
  va_list others;
  va_start(others, text);
  while ((name = va_arg(others, const char *)))
    assert_true(file_write(scratch_path(sample.scratch, name), va_arg(others, const char *), -1, NULL));
  va_end(others);
  const ContractOptions options = {(const char *[]){"--target=x86_64-linux-gnu", NULL}, 64};
  sample.file = contract_file_read(path, sample.terms, &options, &sample.error);
  return sample;
}

void sample_clear(Sample *sample) {
  contract_file_free(sample->file);
  terms_free(sample->terms);
  scratch_free(sample->scratch);
  g_clear_error(&sample->error);
}

static const Contract *usable(const Sample *sample, const Contract *contract, const char *what) {
  if (!contract) fail_msg("%s: %s", what, sample->error->message);
  if (contract->unsupported) fail_msg("%s: %s", what, contract->unsupported);
  return contract;
}

const Contract *sample_contract(Sample *sample, const char *function) {
  return usable(sample, sample->file ? contract_file_lower(sample->file, function, &sample->error) : NULL,
                function);
}

const Contract *sample_ensuring(Sample *sample, const char *predicate) {
  g_autofree char *clause = g_strdup_printf("ensures %s;", predicate);
  return usable(sample,
                sample->file ? contract_file_lower_only(sample->file, "f", clause, "test", &sample->error)
                             : NULL,
                clause);
}

uint64_t random_word(GRand *random) {
  static const unsigned EDGES[] = {7, 8, 15, 16, 31, 32, 63};
  const uint64_t nearby = (uint64_t)g_rand_int_range(random, -3, 4);
  switch (g_rand_int_range(random, 0, 4)) {
  case 0: return nearby;
  case 1: return (uint64_t)g_rand_int_range(random, -130, 260);
  case 2: return (UINT64_C(1) << EDGES[g_rand_int_range(random, 0, G_N_ELEMENTS(EDGES))]) + nearby;
  default: {
    const uint64_t high = g_rand_int(random);
    return high << 32 | g_rand_int(random);
  }
  }
}

void assert_contains(const char *text, const char *part) {
  if (!text || !strstr(text, part)) fail_msg("expected \"%s\" in: %s", part, text ? text : "nothing");
}
