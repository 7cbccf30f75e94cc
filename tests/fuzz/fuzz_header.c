/* The input is a whole header, so this also tries how annotations are found and placed. */
#include "contract/contract.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  /* An input that named a device would never end. */
  if (memmem(data, size, "include", strlen("include"))) return 0;
  const ContractOptions options = {.compiler_flags = (const char *const[]){NULL}, .pointer_width = 64};
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(ContractFile) file =
      contract_file_read(fuzz_file("input.h", data, size), terms, &options, &error);
  g_assert_true(file || error);
  if (!file) return 0;
  for (const char *const *name = contract_file_functions(file, false); *name; name++) {
    g_autoptr(GError) fault = NULL;
    g_assert_true(contract_file_lower(file, *name, &fault) || fault);
  }
  return 0;
}
