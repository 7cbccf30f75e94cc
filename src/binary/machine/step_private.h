/* Steps on words. */
#pragma once
#include "binary/lift/block.h"

__extension__ typedef unsigned __int128 DoubleWord;
__extension__ typedef __int128 SignedDoubleWord;

static inline uint64_t multiply_high(uint64_t a, uint64_t b, bool is_signed) {
  return (
      uint64_t)((is_signed ? (DoubleWord)((SignedDoubleWord)(int64_t)a * (int64_t)b) : (DoubleWord)a * b) >>
                64);
}

/* Total in the way that OP_UDIV and OP_SDIV are. */
static inline uint64_t divide_wide(uint64_t high, uint64_t low, uint64_t divisor, bool is_signed) {
  const bool negative_dividend = is_signed && (int64_t)high < 0,
             negative_divisor = is_signed && (int64_t)divisor < 0;
  const DoubleWord dividend = (DoubleWord)high << 64 | low;
  const uint64_t quotient =
      divisor
          ? (uint64_t)((negative_dividend ? -dividend : dividend) / (negative_divisor ? -divisor : divisor))
          : UINT64_MAX;
  return negative_dividend != negative_divisor ? -quotient : quotient;
}

static inline uint64_t word_extract(uint64_t word, unsigned lowest_bit, unsigned width) {
  return word >> lowest_bit & word_mask(width);
}

/* A step below STEP_ARBITRARY. */
static inline uint64_t step_word(const Step *step, uint64_t a, uint64_t b, uint64_t c) {
  if (step->code <= OP_SLE) return word_apply(step->code, step->from, a, b);
  switch (step->code) {
  case OP_ITE: return a ? b : c;
  case OP_EXTRACT: return word_extract(a, step->detail, step->width);
  case OP_CONCAT: return a << step->detail | b;
  case OP_SEXT: return (uint64_t)word_signed(a, step->from) & word_mask(step->width);
  case OP_ZEXT:
  case STEP_MOVE: return a;
  case STEP_MUL_HIGH: return multiply_high(a, b, step->detail);
  case STEP_DIV_WIDE: return divide_wide(a, b, c, step->detail);
  default: return word_apply_float(step->code, step->detail, step->from, step->width, a, b, c);
  }
}
