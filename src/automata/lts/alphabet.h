/* Sets of labels. */
#pragma once
#include "automata/lts/labels.h"

typedef struct {
  uint64_t *bits;
  size_t words;
} Alphabet;

Alphabet *alphabet_new(void);
Alphabet *alphabet_copy(const Alphabet *alphabet);
void alphabet_free(Alphabet *alphabet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Alphabet, alphabet_free)

static inline bool alphabet_has(const Alphabet *alphabet, Label label) {
  return label / 64 < alphabet->words && alphabet->bits[label / 64] >> label % 64 & 1;
}

/* Adding tau does nothing. */
void alphabet_add(Alphabet *alphabet, Label label);
void alphabet_add_all(Alphabet *alphabet, const Alphabet *other);
void alphabet_remove_all(Alphabet *alphabet, const Alphabet *other);

Alphabet *alphabet_intersection(const Alphabet *a, const Alphabet *b);
bool alphabet_meets(const Alphabet *a, const Alphabet *b);
bool alphabet_within(const Alphabet *part, const Alphabet *whole);
size_t alphabet_size(const Alphabet *alphabet);

/* The members of `alphabet` that are in `prefixes`, or that extend one of those after a dot. */
Alphabet *alphabet_matching(const Alphabet *alphabet, const Alphabet *prefixes, const Labels *labels);

/* The least member that is at least `from`, or LABEL_NONE. */
Label alphabet_next(const Alphabet *alphabet, Label from);

#define FOR_EACH_LABEL(label, alphabet)                                                                      \
  for (Label label = alphabet_next(alphabet, 0); (label) != LABEL_NONE;                                      \
       (label) = alphabet_next(alphabet, (label) + 1))
