#include "fuzz.h"
#include "report/baseline.h"
#include "report/report.h"

static const char RESULTS[] =
    "[{\"name\": \"f\", \"verdict\": \"violated\", \"findings\": [{\"kind\": \"fault\", \"message\": "
    "\"traps\"}]},"
    " {\"name\": \"g\", \"verdict\": \"bounded\", \"reason\": \"a loop\", \"assumptions\": [\"it ends\"]}]";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GError) error = NULL;
  json_auto_t *baseline = baseline_read(fuzz_file("input.json", data, size), "check", &error);
  g_assert_true(baseline || error);
  if (!baseline) return 0;
  json_auto_t *results = json_loads(RESULTS, 0, NULL),
              *comparison = baseline_compare(baseline, "input.json", results);
  const Report report = {.command = "check",
                         .words = (char *[]){NULL, NULL},
                         .results = results,
                         .write = text_plain,
                         .baseline = comparison};
  g_free(report_junit(&report));
  g_free(report_sarif(&report));
  return 0;
}
