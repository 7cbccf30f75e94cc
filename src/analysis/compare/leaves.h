/* The numbers and pointers within a C value, without its padding. */
#pragma once
#include "base/containers.h"
#include "contract/type.h"
#include "logic/term/term.h"

typedef struct {
  const char *path;       /* "" for the value itself, or such as ".origin.x" or ".taps[2]" */
  const Type *type;       /* a union or a long array of integers is one leaf */
  unsigned offset, width; /* in bits */
} Leaf;

/* An array of Leaf, which the arena owns. */
const GArray *leaves_of(const Type *type, Arena *arena);

static inline Term leaf_in(Terms *terms, const Leaf *leaf, Term whole) {
  return term_extract(terms, whole, leaf->offset, leaf->width);
}

/* "name.x", or "name->x" in what `name` points to. */
const char *place_text(Arena *arena, const char *name, bool is_pointee, const Leaf *leaf);

/* By their bits, except that all NaNs count as one. */
Term values_differ(Terms *terms, const Type *type, Term a, Term b);
