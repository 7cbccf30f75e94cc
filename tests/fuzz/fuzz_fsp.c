#include "automata/fsp/model.h"
#include "fuzz.h"

enum { STEPS = 200000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(Labels) labels = labels_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(FspModel) model = fsp_read(fuzz_file("input.lts", data, size), labels, NULL, &error);
  g_autoptr(Lts) lts =
      model ? fsp_process(model, fsp_default_target(model), &(Effort){.allowance = STEPS}, &error) : NULL;
  g_assert_true(lts || error);
  return 0;
}
