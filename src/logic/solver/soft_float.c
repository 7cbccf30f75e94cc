#include "logic/solver/soft_float_private.h"
#include "logic/term/float.h"

/* Exponents have this width, which none of any format can overflow. Few of those bits are significant, and
 * the facts of terms tell which. */
enum { EXPONENT_WIDTH = 24 };

/* Unless one of the three flags is set, the magnitude is 1.fraction * 2^exponent: the significand, of any
 * width, has its top bit set. Its lowest bit may stand for all that lie below. */
typedef struct {
  Term is_nan, is_infinite, is_zero, sign, exponent, significand;
} Parts;

static unsigned width_of(const Terms *terms, Term term) { return term_width(terms, term); }
static Term bit_at(Terms *terms, Term term, unsigned position) {
  return term_extract(terms, term, position, 1);
}
static Term top_bit(Terms *terms, Term term) { return bit_at(terms, term, width_of(terms, term) - 1); }
static Term is_zero(Terms *terms, Term term) { return term_with(terms, OP_EQ, term, 0); }
static Term any_set(Terms *terms, Term term) { return term_not(terms, is_zero(terms, term)); }
static Term but_not(Terms *terms, Term a, Term b) { return term_and(terms, a, term_not(terms, b)); }
static Term differ(Terms *terms, Term a, Term b) { return term_binary(terms, OP_XOR, a, b); }
static Term less(Terms *terms, Term a, Term b) { return term_binary(terms, OP_SLT, a, b); }
static Term exponent_of(Terms *terms, Integer value) { return term_integer(terms, EXPONENT_WIDTH, value); }
static Term as_exponent(Terms *terms, Term term) { return term_resize(terms, term, EXPONENT_WIDTH, false); }
static Integer bias_of(FloatFormat format) { return integer_power(format.exponent_bits - 1) - 1; }

/* Appends zeros below. */
static Term padded(Terms *terms, Term term, unsigned width) {
  const unsigned extra = width - width_of(terms, term);
  return extra ? term_concat(terms, term, term_constant(terms, extra, 0)) : term;
}

/* The top bits, of which the last says whether any from there down is set. */
static Term shortened(Terms *terms, Term term, unsigned width) {
  const unsigned whole = width_of(terms, term);
  if (whole <= width) return padded(terms, term, width);
  const unsigned dropped = whole - width + 1;
  return term_concat(terms, term_extract(terms, term, dropped, width - 1),
                     any_set(terms, term_extract(terms, term, 0, dropped)));
}

/* An exponent, held between 0 and `most`, as a count for shifting a term of `width` bits. */
static Term shift_count(Terms *terms, Term count, unsigned most, unsigned width) {
  const Term narrow = term_extract(terms, count, 0, integer_bits(most));
  const Term capped = term_ite(terms, less(terms, exponent_of(terms, most), count),
                               term_constant(terms, integer_bits(most), most), narrow);
  const Term is_positive = less(terms, exponent_of(terms, 0), count);
  return term_resize(terms, term_ite(terms, is_positive, capped, term_constant(terms, integer_bits(most), 0)),
                     width, false);
}

/* Shifts to the right, and sets the lowest bit if a one is lost. */
static Term shifted_down(Terms *terms, Term term, Term exponent) {
  const unsigned width = width_of(terms, term);
  const Term count = shift_count(terms, exponent, width, width);
  const Term kept = term_binary(terms, OP_SHL, term_integer(terms, width, -1), count);
  const Term lost = term_resize(terms, any_set(terms, but_not(terms, term, kept)), width, false);
  return term_or(terms, term_binary(terms, OP_LSHR, term, count), lost);
}

/* Brings the highest one to the top, which is known to take a shift of no more than `most`. */
static Parts normalised(Terms *terms, Parts x, unsigned most) {
  const unsigned width = width_of(terms, x.significand);
  Term total = NO_TERM;
  for (unsigned step = 1U << integer_bits(most) >> 1; step; step /= 2) {
    const Term moves = is_zero(terms, term_extract(terms, x.significand, width - step, step));
    x.significand =
        term_ite(terms, moves, padded(terms, term_extract(terms, x.significand, 0, width - step), width),
                 x.significand);
    total = total.id ? term_concat(terms, total, moves) : moves;
  }
  if (total.id) x.exponent = term_sub(terms, x.exponent, as_exponent(terms, total));
  x.significand = term_or(terms, x.significand, padded(terms, term_truth(terms, true), width));
  return x;
}

static Parts unpack(SoftFloats *floats, Term bits) {
  Terms *terms = floats->terms;
  const uint64_t known = id_map_get(&floats->unpacked, bits.id);
  if (known) return *(const Parts *)(uintptr_t)known;
  const FloatFormat format = float_format(width_of(terms, bits));
  const Term fraction = term_extract(terms, bits, 0, format.precision - 1);
  const Term field = term_extract(terms, bits, format.precision - 1, format.exponent_bits);
  const Term is_special = is_zero(terms, term_not(terms, field)), is_tiny = is_zero(terms, field);
  const Term stored = term_or(terms, field, term_resize(terms, is_tiny, format.exponent_bits, false));
  const Parts parts = {but_not(terms, is_special, is_zero(terms, fraction)),
                       term_and(terms, is_special, is_zero(terms, fraction)),
                       term_and(terms, is_tiny, is_zero(terms, fraction)),
                       top_bit(terms, bits),
                       term_sub(terms, as_exponent(terms, stored), exponent_of(terms, bias_of(format))),
                       term_concat(terms, term_not(terms, is_tiny), fraction)};
  return normalised(terms, parts, format.precision - 1);
}

static Term rounds_outward(Terms *terms, Rounding rounding, Term sign) {
  return rounding == ROUND_DOWN ? sign
         : rounding == ROUND_UP ? term_not(terms, sign)
                                : term_truth(terms, false);
}

/* Drops the two lowest bits of a magnitude, and gives it a bit on top for the carry. */
static Term rounded(Terms *terms, Term magnitude, Term sign, Rounding rounding) {
  const unsigned width = width_of(terms, magnitude) - 2;
  const Term odd = bit_at(terms, magnitude, 2), half = bit_at(terms, magnitude, 1),
             more = bit_at(terms, magnitude, 0);
  const Term up = rounding == ROUND_NEAREST_EVEN ? term_and(terms, half, term_or(terms, more, odd))
                  : rounding == ROUND_NEAREST_AWAY
                      ? half
                      : term_and(terms, term_or(terms, half, more), rounds_outward(terms, rounding, sign));
  return term_add(terms, term_resize(terms, term_extract(terms, magnitude, 2, width), width + 1, false),
                  term_resize(terms, up, width + 1, false));
}

/* The carry of rounding runs on into the exponent, which is right for subnormals and overflow too. */
static Term pack(Terms *terms, Parts x, unsigned width, Rounding rounding) {
  const FloatFormat format = float_format(width);
  const Term field = term_add(terms, x.exponent, exponent_of(terms, bias_of(format)));
  const Term one = exponent_of(terms, 1);
  const Term significand =
      shifted_down(terms, shortened(terms, x.significand, format.precision + 2), term_sub(terms, one, field));
  const Term stored = term_ite(terms, less(terms, field, one), term_constant(terms, format.exponent_bits, 0),
                               term_extract(terms, field, 0, format.exponent_bits));
  const Term unrounded =
      term_concat(terms, stored, term_extract(terms, significand, 0, format.precision + 1));
  const Term infinity = padded(terms, term_integer(terms, format.exponent_bits, -1), width - 1);
  const Term reaches_infinity = rounding == ROUND_NEAREST_EVEN || rounding == ROUND_NEAREST_AWAY
                                    ? term_truth(terms, true)
                                    : rounds_outward(terms, rounding, x.sign);
  Term magnitude = term_extract(terms, rounded(terms, unrounded, x.sign, rounding), 0, width - 1);
  magnitude =
      term_ite(terms, less(terms, exponent_of(terms, bias_of(format)), x.exponent),
               term_ite(terms, reaches_infinity, infinity, term_with(terms, OP_SUB, infinity, 1)), magnitude);
  magnitude = term_ite(terms, x.is_infinite, infinity,
                       term_ite(terms, x.is_zero, term_constant(terms, width - 1, 0), magnitude));
  const Term nan = padded(terms, term_integer(terms, format.exponent_bits + 1, -1), width - 1);
  return term_concat(terms, but_not(terms, x.sign, x.is_nan), term_ite(terms, x.is_nan, nan, magnitude));
}

static Parts either(Terms *terms, Term condition, Parts a, Parts b) {
  return (Parts){term_ite(terms, condition, a.is_nan, b.is_nan),
                 term_ite(terms, condition, a.is_infinite, b.is_infinite),
                 term_ite(terms, condition, a.is_zero, b.is_zero),
                 term_ite(terms, condition, a.sign, b.sign),
                 term_ite(terms, condition, a.exponent, b.exponent),
                 term_ite(terms, condition, a.significand, b.significand)};
}

/* The flag is_zero counts only where the other two are clear, and is_infinite only where is_nan is. */
static Term is_plain_zero(Terms *terms, Parts x) { return but_not(terms, x.is_zero, x.is_infinite); }

static Parts add(Terms *terms, Parts a, Parts b, Rounding rounding, unsigned precision) {
  const unsigned width =
      MAX(precision, MAX(width_of(terms, a.significand), width_of(terms, b.significand))) + 3;
  a.significand = padded(terms, a.significand, width);
  b.significand = padded(terms, b.significand, width);
  const Term is_less =
      term_ite(terms, term_equal(terms, a.exponent, b.exponent),
               term_binary(terms, OP_ULT, a.significand, b.significand), less(terms, a.exponent, b.exponent));
  const Term swaps = term_or(terms, a.is_zero, but_not(terms, is_less, b.is_zero));
  const Parts large = either(terms, swaps, b, a), small = either(terms, swaps, a, b);
  const Term subtracts = differ(terms, a.sign, b.sign);
  const Term aligned =
      shifted_down(terms, small.significand, term_sub(terms, large.exponent, small.exponent));
  const Term x = term_resize(terms, large.significand, width + 1, false);
  const Term y = term_resize(terms, term_ite(terms, small.is_zero, term_constant(terms, width, 0), aligned),
                             width + 1, false);
  Parts sum = {.exponent = term_with(terms, OP_ADD, large.exponent, 1),
               .significand = term_ite(terms, subtracts, term_sub(terms, x, y), term_add(terms, x, y))};
  const Term opposes = term_and(terms, subtracts, term_and(terms, a.is_infinite, b.is_infinite));
  sum.is_nan = term_or(terms, term_or(terms, a.is_nan, b.is_nan), opposes);
  sum.is_infinite = term_or(terms, a.is_infinite, b.is_infinite);
  sum.is_zero = term_or(terms, large.is_zero, is_zero(terms, sum.significand));
  const Term zero_sign = term_ite(terms, subtracts, term_truth(terms, rounding == ROUND_DOWN), a.sign);
  sum.sign =
      term_ite(terms, a.is_infinite, a.sign,
               term_ite(terms, b.is_infinite, b.sign, term_ite(terms, sum.is_zero, zero_sign, large.sign)));
  return normalised(terms, sum, width);
}

static Parts multiply(Terms *terms, Parts a, Parts b) {
  const unsigned width = width_of(terms, a.significand) + width_of(terms, b.significand);
  const Term is_infinite = term_or(terms, a.is_infinite, b.is_infinite),
             vanishes = term_or(terms, a.is_zero, b.is_zero);
  const Parts product = {
      term_or(terms, term_or(terms, a.is_nan, b.is_nan), term_and(terms, is_infinite, vanishes)),
      is_infinite,
      vanishes,
      differ(terms, a.sign, b.sign),
      term_with(terms, OP_ADD, term_add(terms, a.exponent, b.exponent), 1),
      term_binary(terms, OP_MUL, term_resize(terms, a.significand, width, false),
                  term_resize(terms, b.significand, width, false))};
  return normalised(terms, product, 1);
}

static Parts divide(Terms *terms, Parts a, Parts b, unsigned precision) {
  const unsigned width = MAX(width_of(terms, a.significand), width_of(terms, b.significand)),
                 extra = precision + 2;
  const Term x = padded(terms, a.significand, width + extra);
  const Term y = term_resize(terms, padded(terms, b.significand, width), width + extra, false);
  const Term undefined =
      term_or(terms, term_and(terms, a.is_zero, b.is_zero), term_and(terms, a.is_infinite, b.is_infinite));
  const Parts quotient = {term_or(terms, term_or(terms, a.is_nan, b.is_nan), undefined),
                          term_or(terms, a.is_infinite, b.is_zero),
                          term_or(terms, a.is_zero, b.is_infinite),
                          differ(terms, a.sign, b.sign),
                          term_sub(terms, a.exponent, b.exponent),
                          term_concat(terms,
                                      term_extract(terms, term_binary(terms, OP_UDIV, x, y), 0, extra + 1),
                                      any_set(terms, term_binary(terms, OP_UREM, x, y)))};
  return normalised(terms, quotient, 1);
}

/* Digit by digit, as by hand. */
static Parts square_root(Terms *terms, Parts a, unsigned precision) {
  const unsigned digits = precision + 1;
  const Term full = padded(terms, a.significand, 2 * digits);
  const Term radicand =
      term_ite(terms, bit_at(terms, a.exponent, 0), full, term_with(terms, OP_LSHR, full, 1));
  Term root = term_truth(terms, false), rest = term_truth(terms, false);
  for (unsigned i = 1; i <= digits; i++) {
    rest = term_concat(terms, rest, term_extract(terms, radicand, 2 * (digits - i), 2));
    const Term trial = term_concat(terms, root, term_constant(terms, 2, 1));
    const Term fits = term_binary(terms, OP_ULE, trial, rest);
    rest = term_extract(terms, term_ite(terms, fits, term_sub(terms, rest, trial), rest), 0, i + 1);
    root = term_concat(terms, root, fits);
  }
  a.is_nan = term_or(terms, a.is_nan, but_not(terms, a.sign, a.is_zero));
  a.exponent = term_with(terms, OP_ASHR, a.exponent, 1);
  a.significand = term_concat(terms, term_extract(terms, root, 0, digits), any_set(terms, rest));
  return a;
}

/* The nearest whole magnitude, in `width` + 1 bits, of a number below 2^width. */
static Term whole_magnitude(Terms *terms, Parts x, unsigned width, Rounding rounding) {
  const Term count = term_sub(terms, exponent_of(terms, width - 1), x.exponent);
  const Term fixed = shifted_down(terms, shortened(terms, x.significand, width + 2), count);
  return term_ite(terms, x.is_zero, term_constant(terms, width + 1, 0),
                  rounded(terms, fixed, x.sign, rounding));
}

static Parts from_magnitude(Terms *terms, Term magnitude, Term sign) {
  const unsigned width = width_of(terms, magnitude);
  const Term no = term_truth(terms, false);
  return normalised(
      terms, (Parts){no, no, is_zero(terms, magnitude), sign, exponent_of(terms, width - 1), magnitude},
      width - 1);
}

static Parts from_integer(Terms *terms, Term value, bool is_signed) {
  const Range range = facts_range(&node_of(terms, value)->facts, is_signed);
  const Term sign = is_signed ? top_bit(terms, value) : term_truth(terms, false);
  const unsigned width =
      range_is_bounded(range) ? MAX(1, integer_bits(MAX(range.most, -range.least))) : width_of(terms, value);
  return from_magnitude(
      terms, term_extract(terms, term_ite(terms, sign, term_unary(terms, OP_NEG, value), value), 0, width),
      sign);
}

static Parts round_to_whole(Terms *terms, Parts x, Rounding rounding, unsigned precision) {
  const Parts whole = from_magnitude(terms, whole_magnitude(terms, x, precision, rounding), x.sign);
  x.significand = padded(terms, x.significand, precision + 1);
  const Term is_large = less(terms, exponent_of(terms, precision - 1), x.exponent);
  return either(terms, term_or(terms, is_large, term_or(terms, x.is_nan, x.is_infinite)), x, whole);
}

static Term to_integer(Terms *terms, Parts x, unsigned width, bool is_signed, Rounding rounding) {
  const Term magnitude = whole_magnitude(terms, x, width, rounding);
  const Term least = padded(terms, term_truth(terms, is_signed), width);
  const Term limit = term_ite(terms, x.sign, least, term_not(terms, least));
  const Term is_large = but_not(terms, less(terms, exponent_of(terms, width - 1), x.exponent), x.is_zero);
  const Term exceeds = term_binary(terms, OP_ULT, term_resize(terms, limit, width + 1, false), magnitude);
  const Term value = term_extract(terms, magnitude, 0, width);
  const Term saturated = term_ite(terms, term_or(terms, x.is_infinite, term_or(terms, is_large, exceeds)),
                                  limit, term_ite(terms, x.sign, term_unary(terms, OP_NEG, value), value));
  return term_ite(terms, x.is_nan, term_constant(terms, width, 0), saturated);
}

/* Bit patterns of one sign are ordered as their magnitudes are. */
static Term compare(SoftFloats *floats, Operation operation, Term a, Term b) {
  Terms *terms = floats->terms;
  const Parts x = unpack(floats, a), y = unpack(floats, b);
  const Term is_equal = term_or(terms, term_equal(terms, a, b), term_and(terms, x.is_zero, y.is_zero));
  const Term is_below = differ(terms, term_binary(terms, OP_ULT, a, b), term_or(terms, x.sign, y.sign));
  const Term holds = operation == OP_FEQ   ? is_equal
                     : operation == OP_FLT ? but_not(terms, is_below, is_equal)
                                           : term_or(terms, is_below, is_equal);
  return but_not(terms, holds, term_or(terms, x.is_nan, y.is_nan));
}

static Parts calculate(SoftFloats *floats, const Node *node) {
  Terms *terms = floats->terms;
  if (node->operation >= OP_FROM_SIGNED)
    return from_integer(terms, node->operands[0], node->operation == OP_FROM_SIGNED);
  Parts x[3] = {0};
  for (unsigned i = 0; i < node->arity; i++) x[i] = unpack(floats, node->operands[i]);
  const unsigned precision = float_format(node->width).precision;
  switch (node->operation) {
  case OP_FSUB:
    x[1].sign = term_not(terms, x[1].sign);
    return add(terms, x[0], x[1], node->detail, precision);
  case OP_FADD: return add(terms, x[0], x[1], node->detail, precision);
  case OP_FMUL: return multiply(terms, x[0], x[1]);
  case OP_FDIV: return divide(terms, x[0], x[1], precision);
  case OP_FSQRT: return square_root(terms, x[0], precision);
  case OP_FMA: return add(terms, multiply(terms, x[0], x[1]), x[2], node->detail, precision);
  case OP_FROUND: return round_to_whole(terms, x[0], node->detail, precision);
  default: return x[0];
  }
}

static bool needs_no_rounding(const Terms *terms, Parts x, FloatFormat format) {
  const Range exponent = node_of(terms, x.exponent)->facts.as_signed;
  return width_of(terms, x.significand) <= format.precision && exponent.least >= 1 - bias_of(format) &&
         exponent.most <= bias_of(format);
}

Term soft_float(SoftFloats *floats, Term operation) {
  Terms *terms = floats->terms;
  const Node *node = node_of(terms, operation);
  if (node->operation >= OP_FEQ && node->operation <= OP_FLE)
    return compare(floats, node->operation, node->operands[0], node->operands[1]);
  if (node->operation >= OP_TO_SIGNED)
    return to_integer(terms, unpack(floats, node->operands[0]), node->width, node->operation == OP_TO_SIGNED,
                      node->detail);
  Parts result = calculate(floats, node);
  result.is_zero = is_plain_zero(terms, result);
  if (needs_no_rounding(terms, result, float_format(node->width)))
    id_map_put(&floats->unpacked, operation.id, (uintptr_t)arena_copy(floats->arena, &result, sizeof result));
  return pack(terms, result, node->width, node->detail);
}
