#include "analysis/system/system.h"
#include "fuzz.h"

enum { UNITS = 1000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GError) error = NULL;
  json_t *results = json_array();
  const SystemOptions options = {.jobs = 1, .steps = 1, .units = UNITS};
  g_assert_true(system_verify(fuzz_file("input.yaml", data, size), &options, results, &error) || error);
  json_decref(results);
  return 0;
}
