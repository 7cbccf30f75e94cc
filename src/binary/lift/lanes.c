/* Integer arithmetic on the lanes of vectors. */
#include "binary/lift/lanes_private.h"

typedef Node LaneFunction(Node a, Node b, bool is_signed);

/* Where lane i of the result takes its operands from. */
typedef enum {
  FROM_SAME,       /* lane i of each operand */
  FROM_COUNT,      /* lane i, and a scalar */
  FROM_PAIRS,      /* neighbours, in the first operand and then the second */
  FROM_WIDENED,    /* lane i of each, extended to twice the width */
  FROM_EVEN,       /* lane 2i of each, extended */
  FROM_WIDE_PAIRS, /* neighbours in the only operand, extended */
} Source;

typedef struct {
  uint8_t width, source;
  bool is_signed;
  LaneFunction *function;
} LaneRule;

static Node to_mask(Node condition, Node model) { return sign_extend(condition, model->width); }
static Node largest(Node model, bool is_signed) { return like(model, word_mask(model->width - is_signed)); }

/* The limit on the side of a's sign. */
static Node limit_toward(Node a) { return bit_xor(sign_fill(a), largest(a, true)); }

Node lane_saturate(Node value, bool is_signed, unsigned width, bool to_signed) {
  const Node most = like(value, word_mask(width - to_signed));
  const Node least = to_signed ? bit_not(most) : like(value, 0);
  const Node capped = choose(less(most, value, is_signed), low_bits(most, width), low_bits(value, width));
  return is_signed ? choose(less(value, least, true), low_bits(least, width), capped) : capped;
}

Node lane_sum_of_distances(Node a, Node b, unsigned width) {
  Node sum = node_constant(a->builder, width, 0);
  for (unsigned low = 0; low < a->width; low += 8) {
    const Node x = node_extract(a, low, 8), y = node_extract(b, low, 8);
    sum = add(sum, zero_extend(choose(below(x, y), subtract(y, x), subtract(x, y)), width));
  }
  return sum;
}

Node lane_reverse(Node a, unsigned unit) {
  if (a->width == unit) return a;
  const unsigned half = a->width / 2;
  return node_concat(lane_reverse(low_bits(a, half), unit), lane_reverse(node_extract(a, half, half), unit));
}

Node lane_polynomial(Node a, Node b) {
  Node sum = like(a, 0);
  for (unsigned i = 0; i < a->width; i++)
    sum = bit_xor(sum, choose(bit_at(b, i), shift_left(a, i), like(a, 0)));
  return sum;
}

#define LANE(name) static Node name(Node a, G_GNUC_UNUSED Node b, G_GNUC_UNUSED bool is_signed)

LANE(identity) { return a; }
LANE(sum) { return add(a, b); }
LANE(difference) { return subtract(a, b); }
LANE(product) { return multiply(a, b); }
LANE(polynomial) { return lane_polynomial(a, b); }
LANE(minimum) { return choose(less(a, b, is_signed), a, b); }
LANE(maximum) { return choose(less(a, b, is_signed), b, a); }
LANE(same) { return to_mask(equal(a, b), a); }
LANE(greater) { return to_mask(less(b, a, is_signed), a); }
LANE(is_nonzero) { return to_mask(nonzero(a), a); }
LANE(magnitude) { return choose(top_bit(a), node_unary(OP_NEG, a), a); }
LANE(ones) { return node_unary(OP_POPCOUNT, a); }
LANE(leading_zeros) { return node_unary(OP_CLZ, a); }
LANE(leading_signs) { return plus(node_unary(OP_CLZ, bit_xor(a, sign_fill(a))), -1); }
LANE(left) { return node_binary(OP_SHL, a, b); }
LANE(right) { return node_binary(is_signed ? OP_ASHR : OP_LSHR, a, b); }
LANE(average) { return subtract(bit_or(a, b), right(bit_xor(a, b), like(a, 1), is_signed)); }
LANE(half_sum) { return add(bit_and(a, b), right(bit_xor(a, b), like(a, 1), is_signed)); }

LANE(half_difference) {
  return subtract(right(bit_xor(a, b), like(a, 1), is_signed), bit_and(bit_not(a), b));
}

LANE(saturating_sum) {
  const Node result = add(a, b);
  if (!is_signed) return choose(below(result, a), largest(a, false), result);
  return choose(top_bit(bit_and(bit_xor(result, a), bit_xor(result, b))), limit_toward(a), result);
}

LANE(saturating_difference) {
  const Node result = subtract(a, b);
  if (!is_signed) return choose(below(a, b), like(a, 0), result);
  return choose(top_bit(bit_and(bit_xor(a, b), bit_xor(result, a))), limit_toward(a), result);
}

/* Of operands that are already widened. */
LANE(doubled_product) { return saturating_sum(multiply(a, b), multiply(a, b), true); }

static Node doubled_high(Node a, Node b, bool rounds) {
  const unsigned width = a->width;
  const Node wide =
      plus(multiply(sign_extend(a, 2 * width), sign_extend(b, 2 * width)), (uint64_t)rounds << (width - 2));
  return lane_saturate(right(wide, like(wide, width - 1), true), true, width, true);
}

LANE(doubled_high_truncated) { return doubled_high(a, b, false); }
LANE(doubled_high_rounded) { return doubled_high(a, b, true); }

LANE(saturating_left) {
  const Node result = left(a, b, is_signed);
  return choose(equal(right(result, b, is_signed), a), result,
                is_signed ? limit_toward(a) : largest(a, false));
}

LANE(saturating_left_to_unsigned) { return choose(top_bit(a), like(a, 0), saturating_left(a, b, false)); }

/* ARM's shifts by a register go left or right, by the sign of its lowest byte. */
static Node shift_either_way(Node a, Node b, bool is_signed, bool rounds) {
  const Node count = sign_extend(low_bits(b, 8), a->width), back = node_unary(OP_NEG, count);
  const Node carry = rounds ? masked(right(a, plus(back, -1), is_signed), 1) : like(a, 0);
  return choose(top_bit(count), add(right(a, back, is_signed), carry), left(a, count, is_signed));
}

LANE(either_way) { return shift_either_way(a, b, is_signed, false); }
LANE(opposite_way) { return either_way(a, node_unary(OP_NEG, b), is_signed); }
LANE(either_way_rounded) { return shift_either_way(a, b, is_signed, true); }

// clang-format off
#define RULE(name, width, source, function, is_signed) \
  [Iop_##name - Iop_INVALID] = {width, FROM_##source, is_signed, function}
#define W8_16(name, sign, ...) RULE(name##8##sign##x4, 8, __VA_ARGS__), RULE(name##16##sign##x2, 16, __VA_ARGS__)
#define ALL(name, sign, ...) \
  D8_32(name, sign, __VA_ARGS__), Q8_64(name, sign, __VA_ARGS__), Y8_64(name, sign, __VA_ARGS__)
#define DQ8_32(name, sign, ...) D8_32(name, sign, __VA_ARGS__), Q8_32(name, sign, __VA_ARGS__)
#define DQ8_64(name, sign, ...) D8_64(name, sign, __VA_ARGS__), Q8_64(name, sign, __VA_ARGS__)
#define D32_Q64(name, sign, ...) D8_32(name, sign, __VA_ARGS__), Q8_64(name, sign, __VA_ARGS__)

static const LaneRule rules[Iop_LAST - Iop_INVALID] = {
    ALL(Add, , SAME, sum, false), W8_16(Add, , SAME, sum, false),
    ALL(Sub, , SAME, difference, false), W8_16(Sub, , SAME, difference, false),
    SIGNS(DQ8_64, QAdd, SAME, saturating_sum), SIGNS(Y8_16, QAdd, SAME, saturating_sum),
    SIGNS(W8_16, QAdd, SAME, saturating_sum), RULE(QAdd32S, 32, SAME, saturating_sum, true),
    SIGNS(DQ8_64, QSub, SAME, saturating_difference), SIGNS(Y8_16, QSub, SAME, saturating_difference),
    SIGNS(W8_16, QSub, SAME, saturating_difference), RULE(QSub32S, 32, SAME, saturating_difference, true),
    SIGNS(W8_16, HAdd, SAME, half_sum), SIGNS(W8_16, HSub, SAME, half_difference),
    D8_16(Avg, U, SAME, average, false), SIGNS(Q8_64, Avg, SAME, average), Y8_16(Avg, U, SAME, average, false),
    DQ8_32(PwAdd, , PAIRS, sum, false), SIGNS(DQ8_32, PwAddL, WIDE_PAIRS, sum),

    DQ8_32(Mul, , SAME, product, false), Y16_32(Mul, , SAME, product, false),
    SIGNS(Q8_32, MulHi, SAME, node_multiply_high),
    RULE(MulHi16Ux4, 16, SAME, node_multiply_high, false), RULE(MulHi16Sx4, 16, SAME, node_multiply_high, true),
    RULE(MulHi16Ux16, 16, SAME, node_multiply_high, false), RULE(MulHi16Sx16, 16, SAME, node_multiply_high, true),
    SIGNS(Q8_32, MullEven, EVEN, product), SIGNS(D8_32, Mull, WIDENED, product),
    D16_32(QDMull, S, WIDENED, doubled_product, true),
    D16_32(QDMulHi, S, SAME, doubled_high_truncated, true), Q16_32(QDMulHi, S, SAME, doubled_high_truncated, true),
    D16_32(QRDMulHi, S, SAME, doubled_high_rounded, true), Q16_32(QRDMulHi, S, SAME, doubled_high_rounded, true),
    RULE(PolynomialMul8x8, 8, SAME, polynomial, false), RULE(PolynomialMul8x16, 8, SAME, polynomial, false),
    RULE(PolynomialMull8x8, 8, WIDENED, polynomial, false),

    SIGNS(D32_Q64, Min, SAME, minimum), SIGNS(Y8_32, Min, SAME, minimum), SIGNS(D8_32, PwMin, PAIRS, minimum),
    SIGNS(D32_Q64, Max, SAME, maximum), SIGNS(Y8_32, Max, SAME, maximum), SIGNS(D8_32, PwMax, PAIRS, maximum),
    ALL(CmpEQ, , SAME, same, false), ALL(CmpGT, S, SAME, greater, true), D32_Q64(CmpGT, U, SAME, greater, false),
    ALL(CmpNEZ, , SAME, is_nonzero, false), W8_16(CmpNEZ, , SAME, is_nonzero, false),
    RULE(CmpwNEZ32, 32, SAME, is_nonzero, false), RULE(CmpwNEZ64, 64, SAME, is_nonzero, false),

    D32_Q64(Abs, , SAME, magnitude, true), RULE(Cnt8x8, 8, SAME, ones, false), RULE(Cnt8x16, 8, SAME, ones, false),
    D32_Q64(Clz, , SAME, leading_zeros, false), DQ8_32(Cls, , SAME, leading_signs, true),

    D32_Q64(ShlN, , COUNT, left, false), Y16_32(ShlN, , COUNT, left, false), RULE(ShlN64x4, 64, COUNT, left, false),
    D32_Q64(ShrN, , COUNT, right, false), Y16_32(ShrN, , COUNT, right, false), RULE(ShrN64x4, 64, COUNT, right, false),
    D32_Q64(SarN, , COUNT, right, true), Y16_32(SarN, , COUNT, right, true),
    D32_Q64(Shr, , SAME, opposite_way, false), D32_Q64(Sar, , SAME, opposite_way, true),
    D32_Q64(Shl, , SAME, either_way, false), DQ8_64(Sal, , SAME, either_way, true),
    SIGNS(Q8_64, Sh, SAME, either_way), SIGNS(Q8_64, Rsh, SAME, either_way_rounded),
    DQ8_64(QShlNsatUU, , COUNT, saturating_left, false), DQ8_64(QShlNsatSS, , COUNT, saturating_left, true),
    DQ8_64(QShlNsatSU, , COUNT, saturating_left_to_unsigned, true),

    RULE(Widen8Uto16x8, 8, WIDENED, identity, false), RULE(Widen8Sto16x8, 8, WIDENED, identity, true),
    RULE(Widen16Uto32x4, 16, WIDENED, identity, false), RULE(Widen16Sto32x4, 16, WIDENED, identity, true),
    RULE(Widen32Uto64x2, 32, WIDENED, identity, false), RULE(Widen32Sto64x2, 32, WIDENED, identity, true),
};
// clang-format on

static Node operand_lane(const LaneRule *rule, const Vector *operands, unsigned side, unsigned index) {
  const unsigned width = rule->width, count = operands[0].width / width;
  if (rule->source == FROM_PAIRS || rule->source == FROM_WIDE_PAIRS)
    return vector_lane(&operands[2 * index / count], width, 2 * index % count + side);
  if (!operands[side].width) return NULL;
  if (rule->source == FROM_COUNT && side) return zero_extend(operands[1].parts[0], width);
  return vector_lane(&operands[side], width, rule->source == FROM_EVEN ? 2 * index : index);
}

bool lift_lanes(IROp operation, const Vector *operands, unsigned width, Vector *result) {
  const LaneRule *rule = &rules[operation - Iop_INVALID];
  if (!rule->function) return false;
  const unsigned lane_width = rule->source >= FROM_WIDENED ? 2 * rule->width : rule->width;
  Node lanes[MAX_LANES];
  for (unsigned i = 0; i < width / lane_width; i++) {
    Node sides[2];
    for (unsigned side = 0; side < 2; side++) {
      const Node lane = operand_lane(rule, operands, side, i);
      sides[side] = lane ? node_resize(lane, lane_width, rule->is_signed) : NULL;
    }
    lanes[i] = rule->function(sides[0], sides[1], rule->is_signed);
  }
  *result = vector_join(lanes, width / lane_width);
  return true;
}
