/* What is known about the value of a bit-vector: some of its bits, and its range when read either way. */
#pragma once
#include "logic/term/operation.h"
#include "logic/term/range.h"

typedef struct {
  uint64_t zeros, ones; /* among the lowest 64 bits */
  Range as_unsigned, as_signed;
} Facts;

static inline uint64_t facts_mask(unsigned width) { return width ? word_mask(MIN(width, 64)) : 0; }
static inline Range facts_range(const Facts *facts, bool is_signed) {
  return is_signed ? facts->as_signed : facts->as_unsigned;
}

static inline bool facts_are_contradictory(const Facts *facts) {
  return facts->zeros & facts->ones || range_is_empty(facts->as_unsigned) || range_is_empty(facts->as_signed);
}

static inline bool facts_are_exact(const Facts *facts) {
  return facts->as_signed.least == facts->as_signed.most;
}

static inline bool facts_are_tighter_signed(const Facts *facts) {
  return facts->as_signed.most - facts->as_signed.least < facts->as_unsigned.most - facts->as_unsigned.least;
}

/* How many of the lowest bits are known to be zero. */
static inline unsigned facts_trailing_zeros(const Facts *facts) {
  return (unsigned)word_apply(OP_CTZ, 64, ~facts->zeros, 0);
}

Facts facts_unknown(unsigned width);
Facts facts_of_integer(unsigned width, Integer value);
Facts facts_join(const Facts *a, const Facts *b);
Facts facts_meet(unsigned width, const Facts *a, const Facts *b);

/* Adds that the value is congruent to a number in the range. */
void facts_confine(Facts *facts, unsigned width, Range range);

/* Lets the bits and the two ranges sharpen one another. */
void facts_reconcile(Facts *facts, unsigned width);
