#include "analysis/conform/history.h"
#include "fuzz.h"

static const char HEADER[] = "void start(void); int set(int level, char unit); void other(void);",
                  MODEL[] = "USE = (start -> ON), ON = (set[0..3] -> ON | start -> USE).";

static Referee referee_new(void) {
  Terms *terms = terms_new();
  const ContractOptions options = {.compiler_flags = (const char *const[]){NULL}, .pointer_width = 64};
  ContractFile *header = contract_file_read(fuzz_file("input.h", (const uint8_t *)HEADER, sizeof HEADER - 1),
                                            terms, &options, NULL);
  const char *model = fuzz_file("input.lts", (const uint8_t *)MODEL, sizeof MODEL - 1);
  const ProtocolOptions use = {model, NULL, NULL, (const char *const[]){NULL}};
  return (Referee){protocol_read(&use, header, NULL), header, terms};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Referee referee;
  if (!referee.terms) referee = referee_new();
  g_autoptr(GError) error = NULL;
  json_auto_t *result = history_check_trace(&referee, fuzz_file("input.trace", data, size), &error);
  g_assert_true(result || error);
  return 0;
}
