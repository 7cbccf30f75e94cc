#include "analysis/recommend/sygus.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(Sygus) sygus = sygus_read(fuzz_file("input.sl", data, size), terms, &error);
  g_assert_true(sygus || error);
  return 0;
}
