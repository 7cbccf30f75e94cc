#include "automata/lts/alphabet.h"
#include <string.h>

Alphabet *alphabet_new(void) { return g_new0(Alphabet, 1); }

Alphabet *alphabet_copy(const Alphabet *alphabet) {
  Alphabet *copy = alphabet_new();
  alphabet_add_all(copy, alphabet);
  return copy;
}

void alphabet_free(Alphabet *alphabet) {
  if (alphabet) g_free(alphabet->bits);
  g_free(alphabet);
}

static void widen(Alphabet *alphabet, size_t words) {
  if (words <= alphabet->words) return;
  alphabet->bits = g_renew(uint64_t, alphabet->bits, words);
  memset(alphabet->bits + alphabet->words, 0, (words - alphabet->words) * sizeof(uint64_t));
  alphabet->words = words;
}

static uint64_t word(const Alphabet *alphabet, size_t i) {
  return i < alphabet->words ? alphabet->bits[i] : 0;
}

void alphabet_add(Alphabet *alphabet, Label label) {
  if (label == LABEL_TAU) return;
  widen(alphabet, label / 64 + 1);
  alphabet->bits[label / 64] |= UINT64_C(1) << label % 64;
}

void alphabet_add_all(Alphabet *alphabet, const Alphabet *other) {
  widen(alphabet, other->words);
  for (size_t i = 0; i < other->words; i++) alphabet->bits[i] |= other->bits[i];
}

void alphabet_remove_all(Alphabet *alphabet, const Alphabet *other) {
  for (size_t i = 0; i < alphabet->words; i++) alphabet->bits[i] &= ~word(other, i);
}

Alphabet *alphabet_intersection(const Alphabet *a, const Alphabet *b) {
  Alphabet *both = alphabet_copy(a);
  for (size_t i = 0; i < both->words; i++) both->bits[i] &= word(b, i);
  return both;
}

bool alphabet_meets(const Alphabet *a, const Alphabet *b) {
  for (size_t i = 0; i < a->words; i++)
    if (a->bits[i] & word(b, i)) return true;
  return false;
}

bool alphabet_within(const Alphabet *part, const Alphabet *whole) {
  for (size_t i = 0; i < part->words; i++)
    if (part->bits[i] & ~word(whole, i)) return false;
  return true;
}

size_t alphabet_size(const Alphabet *alphabet) {
  size_t size = 0;
  for (size_t i = 0; i < alphabet->words; i++) size += __builtin_popcountll(alphabet->bits[i]);
  return size;
}

Alphabet *alphabet_matching(const Alphabet *alphabet, const Alphabet *prefixes, const Labels *labels) {
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH_LABEL (prefix, prefixes) g_hash_table_add(names, (void *)labels_name(labels, prefix));
  Alphabet *matching = alphabet_new();
  FOR_EACH_LABEL (label, alphabet) {
    if (labels_is_internal(labels, label)) continue;
    g_autofree char *name = g_strdup(labels_name(labels, label));
    for (size_t length = strlen(name); length; length = name_shorter_prefix(name, length)) {
      name[length] = 0;
      if (g_hash_table_contains(names, name)) alphabet_add(matching, label);
    }
  }
  return matching;
}

Label alphabet_next(const Alphabet *alphabet, Label from) {
  uint64_t mask = UINT64_MAX << from % 64;
  for (size_t i = from / 64; i < alphabet->words; i++, mask = UINT64_MAX)
    if (alphabet->bits[i] & mask) return i * 64 + __builtin_ctzll(alphabet->bits[i] & mask);
  return LABEL_NONE;
}
