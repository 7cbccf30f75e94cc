/* IEEE 754 arithmetic on bit patterns, in every format and rounding. */
#pragma once
#include "logic/term/operation.h"
#include <gmp.h>

typedef struct {
  unsigned exponent_bits, precision; /* the precision counts the hidden bit */
} FloatFormat;

FloatFormat float_format(unsigned width);
unsigned float_arity(Operation operation);

/* As word_apply_float, at any width. */
void float_apply(mpz_t result, Operation operation, Rounding rounding, unsigned from, unsigned width,
                 const mpz_srcptr *operands);
