/* Operations that move, narrow or gather the lanes of vectors. */
#include "binary/lift/lanes_private.h"

typedef struct ShuffleRule ShuffleRule;

/* Lane `index` of the result. */
typedef Node Shuffle(const ShuffleRule *rule, const Vector *operands, unsigned index);

struct ShuffleRule {
  uint8_t width; /* of the result's lanes */
  uint8_t detail;
  Shuffle *function;
};

enum { TRUNCATE, SIGNED_TO_SIGNED, SIGNED_TO_UNSIGNED, UNSIGNED_TO_UNSIGNED };

/* A lane of two operands taken as one, with the first above the second. */
static Node joined_lane(const Vector *operands, unsigned width, unsigned index) {
  const unsigned count = operands[1].width / width;
  return index < count ? vector_lane(&operands[1], width, index)
                       : vector_lane(&operands[0], width, index - count);
}

/* Shifts the part that holds the lane, which takes fewer steps than a choice among all lanes. */
static Node select_lane(const Vector *table, unsigned width, Node index) {
  const unsigned count = table->width / width;
  if (is_constant(index)) return vector_lane(table, width, index->value % count);
  const Node position =
      multiply(zero_extend(masked(index, count - 1), 64), node_constant(index->builder, 64, width));
  Node part = table->parts[0];
  for (unsigned i = 1; i < vector_parts(table->width); i++)
    part = choose(equals(shift_right(position, 6), i), table->parts[i], part);
  return low_bits(node_binary(OP_LSHR, part, masked(position, 63)), width);
}

#define SHUFFLE(name)                                                                                        \
  static Node name(const ShuffleRule *rule, const Vector *operands, G_GNUC_UNUSED unsigned index)

SHUFFLE(interleave) {
  const unsigned start = rule->detail * operands[0].width / rule->width / 2;
  return vector_lane(&operands[1 - index % 2], rule->width, start + index / 2);
}

SHUFFLE(transpose) {
  return vector_lane(&operands[1 - index % 2], rule->width, (index & ~1u) + rule->detail);
}
SHUFFLE(alternate) { return joined_lane(operands, rule->width, 2 * index + rule->detail); }
SHUFFLE(slice) { return joined_lane(operands, rule->width, index + known_value(operands[2].parts[0])); }
SHUFFLE(duplicate) { return low_bits(operands[0].parts[0], rule->width); }
SHUFFLE(get_lane) { return select_lane(&operands[0], rule->width, operands[1].parts[0]); }
SHUFFLE(reverse) { return lane_reverse(vector_lane(&operands[0], rule->width, index), rule->detail); }
SHUFFLE(sign_bits) { return top_bit(vector_lane(&operands[0], rule->detail, index)); }

SHUFFLE(set_lane) {
  return choose(equals(operands[1].parts[0], index), operands[2].parts[0],
                vector_lane(&operands[0], rule->width, index));
}

SHUFFLE(permute) {
  const Node selector = vector_lane(&operands[1], rule->width, index);
  const Node lane = select_lane(&operands[0], rule->width, selector);
  return rule->detail ? choose(top_bit(selector), like(lane, 0), lane) : lane;
}

SHUFFLE(shift_bytes) {
  const uint64_t count = known_value(operands[1].parts[0]);
  if (count % 8) builder_give_up(operands[1].parts[0]->builder);
  const uint64_t source = rule->detail == OP_SHL ? index - count / 8 : index + count / 8;
  return source < 16 ? vector_lane(&operands[0], 8, source) : like(operands[1].parts[0], 0);
}

SHUFFLE(narrow) {
  const Node lane = joined_lane(operands, 2 * rule->width, index);
  if (rule->detail == TRUNCATE) return low_bits(lane, rule->width);
  return lane_saturate(lane, rule->detail != UNSIGNED_TO_UNSIGNED, rule->width,
                       rule->detail == SIGNED_TO_SIGNED);
}

SHUFFLE(sum_of_distances) {
  return lane_sum_of_distances(operands[0].parts[0], operands[1].parts[0], rule->width);
}

/* Unsigned bytes of the first operand times signed ones of the second, added in pairs. */
SHUFFLE(mixed_products) {
  Node products[2];
  for (unsigned i = 0; i < 2; i++)
    products[i] = multiply(zero_extend(vector_lane(&operands[0], 8, 2 * index + i), 32),
                           sign_extend(vector_lane(&operands[1], 8, 2 * index + i), 32));
  return lane_saturate(add(products[0], products[1]), true, rule->width, true);
}

// clang-format off
#define RULE(name, width, function, detail) [Iop_##name - Iop_INVALID] = {width, detail, function}

static const ShuffleRule rules[Iop_LAST - Iop_INVALID] = {
    D8_32(InterleaveLO, , interleave, 0), Q8_64(InterleaveLO, , interleave, 0),
    D8_32(InterleaveHI, , interleave, 1), Q8_64(InterleaveHI, , interleave, 1),
    D8_16(InterleaveEvenLanes, , transpose, 0), Q8_32(InterleaveEvenLanes, , transpose, 0),
    D8_16(InterleaveOddLanes, , transpose, 1), Q8_32(InterleaveOddLanes, , transpose, 1),
    D8_16(CatEvenLanes, , alternate, 0), Q8_32(CatEvenLanes, , alternate, 0), Q8_32(PackEvenLanes, , alternate, 0),
    D8_16(CatOddLanes, , alternate, 1), Q8_32(CatOddLanes, , alternate, 1), Q8_32(PackOddLanes, , alternate, 1),
    RULE(Slice64, 8, slice, 0), RULE(SliceV128, 8, slice, 0),
    RULE(ShlV128, 8, shift_bytes, OP_SHL), RULE(ShrV128, 8, shift_bytes, OP_LSHR),
    D8_32(Dup, , duplicate, 0), Q8_32(Dup, , duplicate, 0),
    D8_32(GetElem, , get_lane, 0), Q8_64(GetElem, , get_lane, 0),
    D8_32(SetElem, , set_lane, 0), Q8_64(SetElem, , set_lane, 0),
    RULE(Perm8x8, 8, permute, false), RULE(Perm8x16, 8, permute, false), RULE(Perm32x4, 32, permute, false),
    RULE(Perm32x8, 32, permute, false), RULE(PermOrZero8x8, 8, permute, true), RULE(PermOrZero8x16, 8, permute, true),
    RULE(GetMSBs8x8, 1, sign_bits, 8), RULE(GetMSBs8x16, 1, sign_bits, 8),

    RULE(Reverse1sIn8_x16, 8, reverse, 1), RULE(Reverse8sIn16_x4, 16, reverse, 8), RULE(Reverse8sIn16_x8, 16, reverse, 8),
    RULE(Reverse8sIn32_x1, 32, reverse, 8), RULE(Reverse8sIn32_x2, 32, reverse, 8), RULE(Reverse8sIn32_x4, 32, reverse, 8),
    RULE(Reverse16sIn32_x2, 32, reverse, 16), RULE(Reverse16sIn32_x4, 32, reverse, 16),
    RULE(Reverse8sIn64_x1, 64, reverse, 8), RULE(Reverse8sIn64_x2, 64, reverse, 8),
    RULE(Reverse16sIn64_x1, 64, reverse, 16), RULE(Reverse16sIn64_x2, 64, reverse, 16),
    RULE(Reverse32sIn64_x1, 64, reverse, 32), RULE(Reverse32sIn64_x2, 64, reverse, 32),

    RULE(NarrowUn16to8x8, 8, narrow, TRUNCATE), RULE(NarrowUn32to16x4, 16, narrow, TRUNCATE),
    RULE(NarrowUn64to32x2, 32, narrow, TRUNCATE), RULE(NarrowBin16to8x8, 8, narrow, TRUNCATE),
    RULE(NarrowBin32to16x4, 16, narrow, TRUNCATE), RULE(NarrowBin16to8x16, 8, narrow, TRUNCATE),
    RULE(NarrowBin32to16x8, 16, narrow, TRUNCATE), RULE(NarrowBin64to32x4, 32, narrow, TRUNCATE),
    RULE(QNarrowUn16Sto8Sx8, 8, narrow, SIGNED_TO_SIGNED), RULE(QNarrowUn32Sto16Sx4, 16, narrow, SIGNED_TO_SIGNED),
    RULE(QNarrowUn64Sto32Sx2, 32, narrow, SIGNED_TO_SIGNED), RULE(QNarrowBin16Sto8Sx8, 8, narrow, SIGNED_TO_SIGNED),
    RULE(QNarrowBin32Sto16Sx4, 16, narrow, SIGNED_TO_SIGNED), RULE(QNarrowBin16Sto8Sx16, 8, narrow, SIGNED_TO_SIGNED),
    RULE(QNarrowBin32Sto16Sx8, 16, narrow, SIGNED_TO_SIGNED),
    RULE(QNarrowUn16Sto8Ux8, 8, narrow, SIGNED_TO_UNSIGNED), RULE(QNarrowUn32Sto16Ux4, 16, narrow, SIGNED_TO_UNSIGNED),
    RULE(QNarrowUn64Sto32Ux2, 32, narrow, SIGNED_TO_UNSIGNED), RULE(QNarrowBin16Sto8Ux8, 8, narrow, SIGNED_TO_UNSIGNED),
    RULE(QNarrowBin16Sto8Ux16, 8, narrow, SIGNED_TO_UNSIGNED), RULE(QNarrowBin32Sto16Ux8, 16, narrow, SIGNED_TO_UNSIGNED),
    RULE(QNarrowUn16Uto8Ux8, 8, narrow, UNSIGNED_TO_UNSIGNED), RULE(QNarrowUn32Uto16Ux4, 16, narrow, UNSIGNED_TO_UNSIGNED),
    RULE(QNarrowUn64Uto32Ux2, 32, narrow, UNSIGNED_TO_UNSIGNED),

    RULE(Sad8Ux4, 32, sum_of_distances, 0), RULE(PwExtUSMulQAdd8x16, 16, mixed_products, 0),
};
// clang-format on

bool lift_shuffle(IROp operation, const Vector *operands, unsigned width, Vector *result) {
  const ShuffleRule *rule = &rules[operation - Iop_INVALID];
  if (!rule->function) return false;
  Node lanes[MAX_LANES];
  for (unsigned i = 0; i < width / rule->width; i++) lanes[i] = rule->function(rule, operands, i);
  *result = vector_join(lanes, width / rule->width);
  return true;
}
