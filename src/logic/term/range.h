/* Intervals of mathematical integers. */
#pragma once
#include <glib.h>
#include <stdbool.h>

__extension__ typedef __int128 Integer;
__extension__ typedef unsigned __int128 Natural;

/* Inclusive. An end at RANGE_INFINITY, or at its negation, is no bound. */
typedef struct {
  Integer least, most;
} Range;

enum { RANGE_BITS = 120 };
#define RANGE_INFINITY ((Integer)1 << RANGE_BITS)
#define RANGE_ALL ((Range){-RANGE_INFINITY, RANGE_INFINITY})

static inline Integer integer_power(unsigned exponent) { return (Integer)1 << exponent; }
static inline Integer integer_magnitude(Integer value) { return value < 0 ? -value : value; }

/* The number that is congruent to `value` and has `width` bits, at most RANGE_BITS. */
static inline Integer integer_wrap(Integer value, unsigned width, bool is_signed) {
  const Natural top = (Natural)value << (128 - width);
  return is_signed ? (Integer)top >> (128 - width) : (Integer)(top >> (128 - width));
}

/* How many bits a number that is not negative has. */
static inline unsigned integer_bits(Integer value) {
  if (value >> 64) return 128 - (unsigned)__builtin_clzll((unsigned long long)(value >> 64));
  return value ? 64 - (unsigned)__builtin_clzll((unsigned long long)value) : 0;
}

static inline bool range_is_bounded(Range a) { return a.least > -RANGE_INFINITY && a.most < RANGE_INFINITY; }
static inline bool range_is_empty(Range a) { return a.least > a.most; }
static inline bool range_has(Range a, Integer value) { return a.least <= value && value <= a.most; }
static inline Range range_meet(Range a, Range b) {
  return (Range){MAX(a.least, b.least), MIN(a.most, b.most)};
}

static inline Range range_join(Range a, Range b) {
  if (range_is_empty(a) || range_is_empty(b)) return range_is_empty(a) ? b : a;
  return (Range){MIN(a.least, b.least), MAX(a.most, b.most)};
}

/* Every value of a bit-vector. */
static inline Range range_of_width(unsigned width, bool is_signed) {
  if (width > RANGE_BITS) return (Range){is_signed ? -RANGE_INFINITY : 0, RANGE_INFINITY};
  const Integer least = is_signed ? -integer_power(width - 1) : 0;
  return (Range){least, least + integer_power(width) - 1};
}

static inline bool range_fits(Range a, unsigned width, bool is_signed) {
  const Range all = range_of_width(width, is_signed);
  return range_is_bounded(a) && all.least <= a.least && a.most <= all.most;
}

static inline Range range_add(Range a, Range b) {
  return range_is_bounded(a) && range_is_bounded(b) ? (Range){a.least + b.least, a.most + b.most} : RANGE_ALL;
}

static inline Range range_negate(Range a) { return (Range){-a.most, -a.least}; }

static inline Range range_multiply(Range a, Range b) {
  Integer p, q, r, s;
  if (!range_is_bounded(a) || !range_is_bounded(b) || __builtin_mul_overflow(a.least, b.least, &p) ||
      __builtin_mul_overflow(a.least, b.most, &q) || __builtin_mul_overflow(a.most, b.least, &r) ||
      __builtin_mul_overflow(a.most, b.most, &s))
    return RANGE_ALL;
  return (Range){MIN(MIN(p, q), MIN(r, s)), MAX(MAX(p, q), MAX(r, s))};
}

/* Divides by a power of two, rounding down. */
static inline Range range_shift(Range a, unsigned bits) {
  return range_is_bounded(a) ? (Range){a.least >> MIN(bits, 127), a.most >> MIN(bits, 127)} : RANGE_ALL;
}

/* Holds what the numbers of `a` become in a bit-vector. */
static inline Range range_wrap(Range a, unsigned width, bool is_signed) {
  if (range_fits(a, width, is_signed)) return a;
  if (range_is_bounded(a) && width <= RANGE_BITS) {
    const Integer least = integer_wrap(a.least, width, is_signed);
    const Range moved = {least, least + (a.most - a.least)};
    if (range_fits(moved, width, is_signed)) return moved;
  }
  return range_of_width(width, is_signed);
}
