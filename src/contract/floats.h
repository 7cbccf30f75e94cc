/* Questions about terms that hold IEEE bit patterns. */
#pragma once
#include "logic/term/term.h"

/* Of the significand, with its hidden bit, in the format of this width; 0 if there is no such format. */
static inline unsigned float_precision(unsigned width) {
  return width == 16 ? 11 : width == 32 ? 24 : width == 64 ? 53 : width == 128 ? 113 : 0;
}

static inline Term float_sign(Terms *terms, Term a) {
  return term_extract(terms, a, term_width(terms, a) - 1, 1);
}
static inline Term float_magnitude(Terms *terms, Term a) {
  return term_extract(terms, a, 0, term_width(terms, a) - 1);
}

static inline Term float_negate(Terms *terms, Term a) {
  return term_concat(terms, term_not(terms, float_sign(terms, a)), float_magnitude(terms, a));
}

static inline Term float_absolute(Terms *terms, Term a) {
  return term_concat(terms, term_truth(terms, false), float_magnitude(terms, a));
}

static inline Term float_exponent(Terms *terms, Term a) {
  const unsigned width = term_width(terms, a), precision = float_precision(width);
  return term_extract(terms, a, precision - 1, width - precision);
}

static inline Term float_infinity(Terms *terms, unsigned width) {
  const unsigned precision = float_precision(width);
  const Term exponent = term_constant(terms, width - precision + 1, word_mask(width - precision));
  return term_concat(terms, exponent, term_constant(terms, precision - 1, 0));
}

/* OP_FEQ, OP_FLT or OP_FLE. */
static inline Term float_compare(Terms *terms, Operation operation, Term a, Term b) {
  return term_float(terms, operation, ROUND_NEAREST_EVEN, 1, a, b, NO_TERM);
}

static inline Term float_is_nan(Terms *terms, Term a) {
  const Term infinity = float_infinity(terms, term_width(terms, a));
  return term_binary(terms, OP_ULT, float_magnitude(terms, infinity), float_magnitude(terms, a));
}

static inline Term float_is_infinite(Terms *terms, Term a) {
  const Term infinity = float_infinity(terms, term_width(terms, a));
  return term_equal(terms, float_magnitude(terms, a), float_magnitude(terms, infinity));
}

static inline Term float_is_finite(Terms *terms, Term a) {
  return term_not(terms, term_with(terms, OP_EQ, float_exponent(terms, a), UINT64_MAX));
}

static inline Term float_is_zero(Terms *terms, Term a) {
  return term_with(terms, OP_EQ, float_magnitude(terms, a), 0);
}
