#include "binary/lift/ieee_private.h"

static uint64_t quiet_bit(unsigned width) { return sign_mask(float_fraction_width(width)); }
static uint64_t infinity(unsigned width) {
  return word_mask(width - 1) & ~word_mask(float_fraction_width(width));
}
static Node quieted(Node a) { return bit_or(a, like(a, quiet_bit(a->width))); }
static Node signed_zero(Node a) { return masked(a, sign_mask(a->width)); }
static Node compare(Operation operation, Node a, Node b) {
  return node_float(operation, ROUND_NEAREST_EVEN, 1, a, b, NULL);
}

Node float_is_nan(Node a) { return bit_not(compare(OP_FEQ, a, a)); }
Node float_unordered(Node a, Node b) { return bit_or(float_is_nan(a), float_is_nan(b)); }

static Node is_signalling(Node a) {
  return bit_and(float_is_nan(a), bit_not(bit_at(a, float_fraction_width(a->width) - 1)));
}

Node float_power_of_two(Builder *builder, unsigned width, int exponent) {
  const unsigned fraction = float_fraction_width(width);
  return node_constant(builder, width, (word_mask(width - fraction - 2) + exponent) << fraction);
}

static Node default_nan(FloatUnit unit, Builder *builder, unsigned width) {
  return node_constant(builder, width,
                       infinity(width) | quiet_bit(width) | (unit.is_x86 ? sign_mask(width) : 0));
}

static Node is_tiny(Node a) { return equals(masked(a, infinity(a->width)), 0); }

static Node flushed(FloatUnit unit, Node a) {
  return a && unit.mode.flushes_to_zero && a->width > 16 ? choose(is_tiny(a), signed_zero(a), a) : a;
}

/* The first NaN among the operands, where ARM puts signalling ones first. */
static Node propagated_nan(FloatUnit unit, const Node *operands, unsigned count) {
  Node nan = default_nan(unit, operands[0]->builder, operands[0]->width);
  if (unit.mode.default_nan) return nan;
  for (unsigned i = count; i--;) nan = choose(float_is_nan(operands[i]), operands[i], nan);
  if (!unit.is_x86 && count > 1)
    for (unsigned i = count; i--;) nan = choose(is_signalling(operands[i]), operands[i], nan);
  return quieted(nan);
}

/* ARM flushes a result that is tiny before it is rounded. */
static Node rounded(FloatUnit unit, Operation operation, unsigned width, Node a, Node b, Node c) {
  a = flushed(unit, a);
  b = flushed(unit, b);
  c = flushed(unit, c);
  const Node result = node_float(operation, unit.mode.rounding, width, a, b, c);
  if (!unit.mode.flushes_to_zero || width == 16 || operation == OP_FROUND) return result;
  return choose(is_tiny(node_float(operation, ROUND_TO_ZERO, width, a, b, c)), signed_zero(result), result);
}

Node float_arithmetic(FloatUnit unit, Operation operation, Node a, Node b) {
  const Node result = rounded(unit, operation, a->width, a, b, NULL);
  return choose(float_is_nan(result), propagated_nan(unit, (Node[]){a, b}, b ? 2 : 1), result);
}

Node float_fused(FloatUnit unit, Node a, Node b, Node addend, bool negates_product, bool negates_addend) {
  const Node result = rounded(unit, OP_FMA, a->width, negates_product ? float_negate(a) : a, b,
                              negates_addend ? float_negate(addend) : addend);
  if (unit.is_x86)
    return choose(float_is_nan(result), propagated_nan(unit, (Node[]){a, b, addend}, 3), result);

  /* Zero times infinity overrides a quiet addend. */
  const Node is_invalid = bit_and(float_is_nan(rounded(unit, OP_FMUL, a->width, a, b, NULL)),
                                  bit_not(bit_or(float_unordered(a, b), is_signalling(addend))));
  const Node nan = choose(is_invalid, default_nan(unit, a->builder, a->width),
                          propagated_nan(unit, (Node[]){addend, a, b}, 3));
  return choose(float_is_nan(result), nan, result);
}

Node float_compare(FloatUnit unit, Operation operation, Node a, Node b) {
  return compare(operation, flushed(unit, a), flushed(unit, b));
}

Node float_extreme(FloatUnit unit, Node a, Node b, bool is_maximum, bool prefers_number) {
  a = flushed(unit, a);
  b = flushed(unit, b);
  const Node winner = choose(is_maximum ? compare(OP_FLT, b, a) : compare(OP_FLT, a, b), a, b);
  if (unit.is_x86) return winner;
  const Node number = choose(compare(OP_FEQ, a, b), is_maximum ? bit_and(a, b) : bit_or(a, b), winner);
  Node nan = propagated_nan(unit, (Node[]){a, b}, 2);
  if (prefers_number) {
    const Node is_rescued = bit_and(bit_xor(float_is_nan(a), float_is_nan(b)),
                                    bit_not(bit_or(is_signalling(a), is_signalling(b))));
    nan = choose(is_rescued, choose(float_is_nan(a), b, a), nan);
  }
  return choose(float_unordered(a, b), nan, number);
}

Node float_convert(FloatUnit unit, Node a, unsigned width) {
  const unsigned from = float_fraction_width(a->width), to = float_fraction_width(width);
  const Node payload = from > to ? zero_extend(node_extract(a, from - to, to), width)
                                 : shift_left(zero_extend(low_bits(a, from), width), to - from);
  const Node nan =
      node_concat(top_bit(a), low_bits(bit_or(payload, like(payload, infinity(width))), width - 1));
  return choose(float_is_nan(a), unit.mode.default_nan ? default_nan(unit, a->builder, width) : quieted(nan),
                rounded(unit, OP_FCONVERT, width, a, NULL, NULL));
}

/* x86 gives the least integer for whatever does not fit. */
Node float_to_integer(FloatUnit unit, Node a, unsigned width, bool is_signed) {
  const Rounding rounding = unit.mode.rounding;
  const Node result =
      node_float(is_signed ? OP_TO_SIGNED : OP_TO_UNSIGNED, rounding, width, flushed(unit, a), NULL, NULL);
  if (!unit.is_x86) return result;
  const Node whole = rounding == ROUND_TO_ZERO ? a : node_float(OP_FROUND, rounding, a->width, a, NULL, NULL);
  return choose(compare(OP_FLT, whole, float_power_of_two(a->builder, a->width, (int)width - 1)), result,
                like(result, sign_mask(width)));
}

Node float_from_integer(FloatUnit unit, Node a, unsigned width, bool is_signed) {
  return node_float(is_signed ? OP_FROM_SIGNED : OP_FROM_UNSIGNED, unit.mode.rounding, width, a, NULL, NULL);
}
