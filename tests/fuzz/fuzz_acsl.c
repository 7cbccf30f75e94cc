/* The input is the clauses of a function in a fixed header, so that clang seldom runs. */
#include "contract/contract.h"
#include "fuzz.h"

/* The header keeps all that is lowered with it. */
enum { RUNS_PER_HEADER = 500 };

static const char HEADER[] =
    "struct item { int size; unsigned flags : 3; char name[4]; struct item *next; };\n"
    "enum colour { RED, GREEN };\n"
    "extern int count, table[8];\n"
    "/*@ predicate small(integer a) = -9 < a < 9; logic integer twice(integer a) = 2 * a; */\n"
    "long f(int x, unsigned char n, double real, const char *text, struct item *item, int (*call)(int));\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static ContractFile *file;
  static Terms *terms;
  static unsigned runs;
  if (runs++ % RUNS_PER_HEADER == 0) {
    contract_file_free(file);
    if (terms) terms_free(terms);
    terms = terms_new();
    file = contract_file_read(
        fuzz_file("input.h", (const uint8_t *)HEADER, sizeof HEADER - 1), terms,
        &(ContractOptions){.compiler_flags = (const char *const[]){NULL}, .pointer_width = 64}, NULL);
  }
  g_autofree char *clauses = g_utf8_make_valid((const char *)data, (gssize)size);
  g_autoptr(GError) error = NULL;
  g_assert_true(contract_file_lower_only(file, "f", clauses, "input", &error) || error);
  return 0;
}
