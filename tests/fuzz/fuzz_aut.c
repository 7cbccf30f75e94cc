#include "automata/lts/aut.h"
#include "automata/probabilistic/plts.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *path = fuzz_file("input.aut", data, size);
  g_autoptr(Labels) labels = labels_new();
  g_autoptr(Alphabet) silent = alphabet_new();
  g_autoptr(Fractions) fractions = fractions_new();
  g_autoptr(GError) plain_error = NULL, error = NULL;
  g_autoptr(Lts) plain = lts_read_aut(path, labels, &plain_error);
  g_autoptr(Plts) probabilistic = plts_read(path, labels, silent, fractions, &error);
  g_assert_true((plain || plain_error) && (probabilistic || error));
  return 0;
}
