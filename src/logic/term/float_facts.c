#include "logic/term/float_facts.h"
#include "logic/term/float.h"

/* A rank numbers the floats in order: +0 has rank 0, and -0 has rank -1. */
static Integer rank_of(uint64_t bits, unsigned width) {
  return bits >> (width - 1) ? -1 - (Integer)(bits & word_mask(width - 1)) : bits;
}

static uint64_t bits_of(Integer rank, unsigned width) {
  return rank < 0 ? (uint64_t)(-1 - rank) | UINT64_C(1) << (width - 1) : (uint64_t)rank;
}

static Range all_numbers(unsigned width) {
  const FloatFormat format = float_format(width);
  const Integer infinity = (Integer)word_mask(format.exponent_bits) << (format.precision - 1);
  return (Range){-1 - infinity, infinity};
}

/* The ranks of one sign that the facts allow, NaNs included. */
static Range ranks_of_sign(const Facts *facts, unsigned width, bool is_negative) {
  const Integer half = integer_power(width - 1), start = is_negative ? half : 0;
  const Range magnitudes = range_meet(range_meet(range_add(facts->as_unsigned, (Range){-start, -start}),
                                                 range_add(facts->as_signed, (Range){start, start})),
                                      (Range){0, half - 1});
  return is_negative ? (Range){-1 - magnitudes.most, -1 - magnitudes.least} : magnitudes;
}

FloatSpan float_span(const Facts *facts, unsigned width) {
  const Range negative = ranks_of_sign(facts, width, true), positive = ranks_of_sign(facts, width, false);
  const Range all = all_numbers(width), both = range_join(negative, positive);
  const Range numbers = range_join(range_meet(negative, all), range_meet(positive, all));
  return (FloatSpan){!range_is_empty(numbers), both.least < all.least || both.most > all.most,
                     bits_of(numbers.least, width), bits_of(numbers.most, width)};
}

static Facts facts_of_ranks(Range ranks, unsigned width) {
  const Facts least = facts_of_integer(width, bits_of(ranks.least, width)),
              most = facts_of_integer(width, bits_of(ranks.most, width));
  Facts facts = facts_join(&least, &most);
  if (ranks.least < 0 && ranks.most >= 0) {
    facts.as_unsigned.least = 0;
    facts.as_signed.least = -integer_power(width - 1);
  }
  facts.zeros = facts.ones = 0;
  if (range_is_empty(ranks)) facts_confine(&facts, width, ranks);
  return facts;
}

/* The two zeros are equal. */
static Range with_both_zeros(Range ranks) {
  return (Range){ranks.least ? ranks.least : -1, ranks.most == -1 ? 0 : ranks.most};
}

static Range ranks_of_span(FloatSpan span, unsigned width) {
  return with_both_zeros((Range){rank_of(span.least, width), rank_of(span.most, width)});
}

Facts float_facts_beyond(FloatSpan span, unsigned width, bool below, bool or_equal) {
  const Integer edge = rank_of(below ? span.most : span.least, width);
  const Range equal = with_both_zeros((Range){edge, edge}), all = all_numbers(width);
  if (below) return facts_of_ranks((Range){all.least, or_equal ? equal.most : equal.least - 1}, width);
  return facts_of_ranks((Range){or_equal ? equal.least : equal.most + 1, all.most}, width);
}

static Range truth_range(Operation operation, unsigned width, FloatSpan a, FloatSpan b) {
  if (!a.may_be_number || !b.may_be_number) return (Range){0, 0};
  if (operation == OP_FEQ)
    return (Range){0, !range_is_empty(range_meet(ranks_of_span(a, width), ranks_of_span(b, width)))};
  const uint64_t must = word_apply_float(operation, ROUND_NEAREST_EVEN, width, 1, a.most, b.least, 0);
  return (Range){must && !a.may_be_nan && !b.may_be_nan,
                 word_apply_float(operation, ROUND_NEAREST_EVEN, width, 1, a.least, b.most, 0)};
}

/* While no operand changes sign, each operation is monotonic in each; so its extremes, and any NaN, are at
 * the corners. Bit i of `signs` is the sign of operand i. */
static Range ranks_at_corners(const Node *shape, unsigned from, const Facts *const *operands,
                              unsigned signs) {
  Range sides[3], result = {1, 0};
  for (unsigned i = 0; i < shape->arity; i++) {
    sides[i] = range_meet(ranks_of_sign(operands[i], from, signs >> i & 1), all_numbers(from));
    if (range_is_empty(sides[i])) return result;
  }
  for (unsigned corner = 0; corner < 1U << shape->arity; corner++) {
    uint64_t words[3] = {0};
    for (unsigned i = 0; i < shape->arity; i++)
      words[i] = bits_of(corner >> i & 1 ? sides[i].most : sides[i].least, from);
    const Integer rank = rank_of(
        word_apply_float(shape->operation, shape->detail, from, shape->width, words[0], words[1], words[2]),
        shape->width);
    if (!range_has(all_numbers(shape->width), rank)) return RANGE_ALL;
    result = range_join(result, (Range){rank, rank});
  }
  return result;
}

static Facts infer_arithmetic(const Node *shape, unsigned from, const Facts *const *operands) {
  const Operation operation = shape->operation;
  Range ranks = {1, 0};
  for (unsigned i = 0; i < shape->arity; i++)
    if (float_span(operands[i], from).may_be_nan) return facts_unknown(shape->width);
  for (unsigned signs = 0; signs < 1U << shape->arity; signs++)
    if (!term_same(shape->operands[0], shape->operands[1]) || !((signs ^ signs >> 1) & 1))
      ranks = range_join(ranks, ranks_at_corners(shape, from, operands, signs));
  if (!range_is_bounded(ranks) || range_is_empty(ranks)) return facts_unknown(shape->width);
  return facts_of_ranks(
      operation == OP_FADD || operation == OP_FSUB || operation == OP_FMA ? with_both_zeros(ranks) : ranks,
      shape->width);
}

static uint64_t convert(const Node *shape, unsigned from, Integer operand) {
  return word_apply_float(shape->operation, shape->detail, from, shape->width,
                          (uint64_t)operand & word_mask(from), 0, 0);
}

static Range converted_integers(const Node *shape, unsigned from, FloatSpan span) {
  const bool is_signed = shape->operation == OP_TO_SIGNED;
  if (!span.may_be_number) return (Range){0, 0};
  const Range range = {integer_wrap(convert(shape, from, span.least), shape->width, is_signed),
                       integer_wrap(convert(shape, from, span.most), shape->width, is_signed)};
  return span.may_be_nan ? range_join(range, (Range){0, 0}) : range;
}

Facts float_facts_infer(const Terms *terms, const Node *shape, const Facts *const *operands) {
  const Operation operation = shape->operation;
  const unsigned from = node_operand(terms, shape, 0)->width, width = shape->width;
  Facts result = facts_unknown(width);
  if (from > 64 || width > 64) return result;
  if (operation == OP_FROM_SIGNED || operation == OP_FROM_UNSIGNED) {
    const Range range = facts_range(operands[0], operation == OP_FROM_SIGNED);
    return facts_of_ranks((Range){rank_of(convert(shape, from, range.least), width),
                                  rank_of(convert(shape, from, range.most), width)},
                          width);
  }
  if (operation == OP_FEQ && term_same(shape->operands[0], shape->operands[1]))
    result.as_unsigned.least = !float_span(operands[0], from).may_be_nan;
  else if (operation >= OP_FEQ && operation <= OP_FLE)
    result.as_unsigned =
        truth_range(operation, from, float_span(operands[0], from), float_span(operands[1], from));
  else if (operation >= OP_TO_SIGNED)
    facts_confine(&result, width, converted_integers(shape, from, float_span(operands[0], from)));
  else
    result = infer_arithmetic(shape, from, operands);
  return result;
}
