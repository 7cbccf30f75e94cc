/* x87's fprem, fprem1 and fscale, on which C libraries build fmod, remainder and ldexpl. */
#include "binary/lift/ieee_private.h"
#include "binary/lift/x86/x86_private.h"

/* The processor may reduce an operand in several rounds. Ours take this many bits, so that a word suffices.
 */
enum { BITS_PER_ROUND = 10, FRACTION = 52, BIAS = 1023 };
enum { QUOTIENT_1 = 9, QUOTIENT_2 = 14, QUOTIENT_4 = 8, INCOMPLETE = 10 };

/* The magnitude is significand * 2^exponent, and the significand has 53 bits. */
typedef struct {
  Node significand, exponent;
} Parts;

typedef struct {
  Node value, status;
} Remainder;

static Parts parts_of(Node a) {
  const Node field = zero_extend(node_extract(a, FRACTION, 11), 64);
  const Node significand = zero_extend(node_concat(nonzero(field), low_bits(a, FRACTION)), 64);
  const Node gap = plus(node_unary(OP_CLZ, significand), FRACTION - 63);
  return (Parts){node_binary(OP_SHL, significand, gap),
                 plus(subtract(choose(nonzero(field), field, like(a, 1)), gap), -BIAS - FRACTION)};
}

/* In two halves, since one power of two cannot span the range. */
static Node scaled(FloatUnit unit, Node a, Node exponent) {
  const Node half = node_binary(OP_ASHR, exponent, like(exponent, 1));
  a = float_arithmetic(unit, OP_FMUL, a, shift_left(plus(half, BIAS), FRACTION));
  return float_arithmetic(unit, OP_FMUL, a, shift_left(plus(subtract(exponent, half), BIAS), FRACTION));
}

static Node moved_bit(Node a, unsigned from, unsigned to) {
  return shift_left(zero_extend(bit_at(a, from), 32), to);
}

static Remainder partial_remainder(FloatUnit unit, Node a, Node b, bool to_nearest) {
  const Node infinity = float_power_of_two(a->builder, 64, BIAS + 1), size_a = float_absolute(a),
             size_b = float_absolute(b);
  const Node is_defined =
      bit_and(below(size_a, infinity), bit_and(nonzero(size_b), bit_not(float_is_nan(b))));
  const Node reduces = bit_and(is_defined, bit_not(below(size_a, size_b)));
  const Parts x = parts_of(a), y = parts_of(b);
  const Node distance = subtract(x.exponent, y.exponent);
  const Node is_partial = bit_and(reduces, below(like(a, BITS_PER_ROUND), distance));

  /* An earlier round leaves the three lowest bits of the quotient to the last. */
  const Node bits = choose(is_partial, like(a, BITS_PER_ROUND - 2), distance);
  const Node dividend = node_binary(OP_SHL, x.significand, bits);
  const Node rest = float_from_integer(unit, node_binary(OP_UREM, dividend, y.significand), 64, false);
  Node size = choose(reduces, scaled(unit, rest, subtract(x.exponent, bits)), size_a);
  Node quotient = choose(reduces, node_binary(OP_UDIV, dividend, y.significand), like(a, 0));
  if (to_nearest) {
    const Node other = float_arithmetic(unit, OP_FSUB, size_b, size);
    const Node overshoots = bit_and(bit_not(is_partial), below(other, add(size, masked(quotient, 1))));
    size = choose(overshoots, float_negate(other), size);
    quotient = add(quotient, zero_extend(overshoots, 64));
  }
  const Node nan =
      choose(float_unordered(a, b), float_arithmetic(unit, OP_FADD, a, b), like(a, UINT64_C(0xfff8) << 48));
  const Node status =
      bit_or(bit_or(moved_bit(quotient, 0, QUOTIENT_1), moved_bit(quotient, 1, QUOTIENT_2)),
             bit_or(moved_bit(quotient, 2, QUOTIENT_4), moved_bit(is_partial, 0, INCOMPLETE)));
  return (Remainder){choose(is_defined, bit_xor(size, masked(a, sign_mask(64))), nan), status};
}

static Node clamped(Node exponent) {
  const Node most = like(exponent, 2 * (BIAS - 1)), least = node_unary(OP_NEG, most);
  return choose(less(most, exponent, true), most, choose(less(exponent, least, true), least, exponent));
}

/* Two steps take any double past the end of the range. */
static Node scale(Lifter *lifter, Node a, Node b) {
  const FloatUnit unit = float_unit(lifter);
  const Node exponent = node_float(OP_TO_SIGNED, ROUND_TO_ZERO, 64, b, NULL, NULL), first = clamped(exponent);
  return choose(float_is_nan(b), b, scaled(unit, scaled(unit, a, first), clamped(subtract(exponent, first))));
}

bool lift_x87_remainder(Lifter *lifter, IROp operation, const Vector *operands, Vector *result) {
  const Node a = operands[1].parts[0], b = operands[2].parts[0];
  const bool gives_status = operation == Iop_PRemC3210F64 || operation == Iop_PRem1C3210F64;
  const bool to_nearest = operation == Iop_PRem1F64 || operation == Iop_PRem1C3210F64;
  if (operation == Iop_ScaleF64) {
    *result = vector_of(scale(lifter, a, b));
    return true;
  }
  if (!gives_status && !to_nearest && operation != Iop_PRemF64) return false;
  const Remainder remainder = partial_remainder((FloatUnit){.is_x86 = true}, a, b, to_nearest);
  *result = vector_of(gives_status ? remainder.status : remainder.value);
  return true;
}
