/* A term as a constant plus multiples of other terms, modulo 2^width. */
#pragma once
#include "logic/term/node.h"

enum { SUM_CAPACITY = 16 };

typedef struct {
  Term term;
  Integer factor; /* signed, and never 0 */
} Multiple;

typedef struct {
  unsigned width, count;
  Integer constant;
  Multiple multiples[SUM_CAPACITY];
} Sum;

/* These add a multiple of a term, or of a shape with an operation in ON_SUMS. They return false, and leave
 * the sum meaningless, if it grows too long. */
bool sum_add(Terms *terms, Sum *sum, Term term, Integer factor);
bool sum_add_shape(Terms *terms, Sum *sum, const Node *shape, Integer factor);

/* Equal sums give one term, which adds the constant last. */
Term sum_build(Terms *terms, const Sum *sum);
