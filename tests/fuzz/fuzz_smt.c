#include "contract/contract.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const ContractOptions options = {.compiler_flags = (const char *const[]){NULL}, .pointer_width = 64};
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(ContractFile) file =
      contract_file_read(fuzz_file("input.smt2", data, size), terms, &options, &error);
  g_assert_true((file && contract_file_lower(file, "f", &error)) || error);
  return 0;
}
