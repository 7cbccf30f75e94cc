/* VEX's operations on whole integers, and those that only split, join or relabel values. */
#include "binary/lift/lifter_private.h"

typedef enum {
  INTEGER_NONE,
  INTEGER_UNARY,
  INTEGER_BINARY,
  INTEGER_SHIFT,
  INTEGER_DIFFERS,
  INTEGER_RESIZE,
  INTEGER_PIECE, /* the result's width of the operand, at index `detail` */
  INTEGER_JOIN,
  INTEGER_KEEP_LOW, /* `detail` bits */
  INTEGER_SET_LOW,
  INTEGER_PRODUCT,
  INTEGER_QUOTIENT,
  INTEGER_DIVIDE_WIDE,
} IntegerForm;

/* Unless the form says otherwise, `detail` is an Operation or tells that the operands are signed. */
typedef struct {
  uint8_t form, detail;
} IntegerRule;

// clang-format off
#define RULE(name, form, detail) [Iop_##name - Iop_INVALID] = {INTEGER_##form, detail}
#define LARGE(name, suffix, ...) RULE(name##32##suffix, __VA_ARGS__), RULE(name##64##suffix, __VA_ARGS__)
#define SIZES(name, ...) RULE(name##8, __VA_ARGS__), RULE(name##16, __VA_ARGS__), LARGE(name, , __VA_ARGS__)
#define BITWISE(name, ...) SIZES(name, __VA_ARGS__), RULE(name##V128, __VA_ARGS__), RULE(name##V256, __VA_ARGS__)
#define EXTEND(from, to) RULE(from##Uto##to, RESIZE, false), RULE(from##Sto##to, RESIZE, true)

static const IntegerRule rules[Iop_LAST - Iop_INVALID] = {
    SIZES(Add, BINARY, OP_ADD), SIZES(Sub, BINARY, OP_SUB), SIZES(Mul, BINARY, OP_MUL),
    BITWISE(And, BINARY, OP_AND), BITWISE(Or, BINARY, OP_OR), BITWISE(Xor, BINARY, OP_XOR),
    BITWISE(Not, UNARY, OP_NOT), RULE(Not1, UNARY, OP_NOT), RULE(And1, BINARY, OP_AND), RULE(Or1, BINARY, OP_OR),
    SIZES(Shl, SHIFT, OP_SHL), SIZES(Shr, SHIFT, OP_LSHR), SIZES(Sar, SHIFT, OP_ASHR),
    LARGE(Clz, , UNARY, OP_CLZ), LARGE(ClzNat, , UNARY, OP_CLZ), LARGE(Ctz, , UNARY, OP_CTZ),
    LARGE(CtzNat, , UNARY, OP_CTZ), LARGE(PopCount, , UNARY, OP_POPCOUNT),

    SIZES(CmpEQ, BINARY, OP_EQ), SIZES(CasCmpEQ, BINARY, OP_EQ),
    SIZES(CmpNE, DIFFERS, 0), SIZES(CasCmpNE, DIFFERS, 0), SIZES(ExpCmpNE, DIFFERS, 0),
    LARGE(CmpLT, S, BINARY, OP_SLT), LARGE(CmpLE, S, BINARY, OP_SLE),
    LARGE(CmpLT, U, BINARY, OP_ULT), LARGE(CmpLE, U, BINARY, OP_ULE),

    SIZES(MullU, PRODUCT, false), SIZES(MullS, PRODUCT, true),
    LARGE(DivU, , QUOTIENT, OP_UDIV), LARGE(DivS, , QUOTIENT, OP_SDIV),
    RULE(DivModU64to32, DIVIDE_WIDE, false), RULE(DivModS64to32, DIVIDE_WIDE, true),
    RULE(DivModU128to64, DIVIDE_WIDE, false), RULE(DivModS128to64, DIVIDE_WIDE, true),

    EXTEND(1, 8), EXTEND(1, 32), EXTEND(1, 64), RULE(1Sto16, RESIZE, true), EXTEND(8, 16), EXTEND(8, 32),
    EXTEND(8, 64), EXTEND(16, 32), EXTEND(16, 64), EXTEND(32, 64),
    RULE(32UtoV128, KEEP_LOW, 32), RULE(64UtoV128, KEEP_LOW, 64), RULE(ZeroHI64ofV128, KEEP_LOW, 64),
    RULE(ZeroHI96ofV128, KEEP_LOW, 32), RULE(ZeroHI112ofV128, KEEP_LOW, 16), RULE(ZeroHI120ofV128, KEEP_LOW, 8),
    RULE(SetV128lo32, SET_LOW, 0), RULE(SetV128lo64, SET_LOW, 0),

    RULE(32to1, PIECE, 0), RULE(64to1, PIECE, 0), RULE(16to8, PIECE, 0), RULE(32to8, PIECE, 0),
    RULE(64to8, PIECE, 0), RULE(32to16, PIECE, 0), RULE(64to16, PIECE, 0), RULE(64to32, PIECE, 0),
    RULE(128to64, PIECE, 0), RULE(V128to32, PIECE, 0), RULE(V128to64, PIECE, 0), RULE(16HIto8, PIECE, 1),
    RULE(32HIto16, PIECE, 1), RULE(64HIto32, PIECE, 1), RULE(128HIto64, PIECE, 1), RULE(V128HIto64, PIECE, 1),
    RULE(V256to64_0, PIECE, 0), RULE(V256to64_1, PIECE, 1), RULE(V256to64_2, PIECE, 2), RULE(V256to64_3, PIECE, 3),
    RULE(V256toV128_0, PIECE, 0), RULE(V256toV128_1, PIECE, 1),
    RULE(ReinterpF32asI32, PIECE, 0), RULE(ReinterpI32asF32, PIECE, 0), RULE(ReinterpF64asI64, PIECE, 0),
    RULE(ReinterpI64asF64, PIECE, 0), RULE(ReinterpV128asI128, PIECE, 0), RULE(ReinterpI128asV128, PIECE, 0),

    RULE(8HLto16, JOIN, 0), RULE(16HLto32, JOIN, 0), RULE(32HLto64, JOIN, 0), RULE(64HLto128, JOIN, 0),
    RULE(64HLtoV128, JOIN, 0), RULE(V128HLtoV256, JOIN, 0), RULE(64x4toV256, JOIN, 0),
};
// clang-format on

typedef struct {
  Node quotient, remainder, overflows;
} Division;

/* The dividend is no wider than the divisor. */
static Division divide_narrow(Node dividend, Node divisor, bool is_signed) {
  const Node overflows =
      is_signed ? bit_and(equals(dividend, sign_mask(dividend->width)), equals(divisor, UINT64_MAX))
                : node_constant(dividend->builder, 1, 0);
  return (Division){node_binary(is_signed ? OP_SDIV : OP_UDIV, dividend, divisor),
                    node_binary(is_signed ? OP_SREM : OP_UREM, dividend, divisor), overflows};
}

static Node does_not_fit(Node value, unsigned width, bool is_signed) {
  return bit_not(equal(node_resize(low_bits(value, width), value->width, is_signed), value));
}

/* Whether |high:low| >= |divisor| * (2^63, plus one for a negative quotient). */
static Node signed_quotient_overflows(Node high, Node low, Node divisor) {
  const Node negative = top_bit(high), size = choose(top_bit(divisor), node_unary(OP_NEG, divisor), divisor);
  high = choose(negative, add(bit_not(high), zero_extend(equals(low, 0), 64)), high);
  low = choose(negative, node_unary(OP_NEG, low), low);
  const Node extra = choose(bit_xor(negative, top_bit(divisor)), size, like(size, 0));
  const Node limit_low = add(shift_left(size, 63), extra);
  const Node limit_high = add(shift_right(size, 1), zero_extend(below(limit_low, extra), 64));
  return bit_not(choose(equal(high, limit_high), below(low, limit_low), below(high, limit_high)));
}

static Division divide(Node high, Node low, Node divisor, bool is_signed) {
  if (high == (is_signed ? sign_fill(low) : like(low, 0))) return divide_narrow(low, divisor, is_signed);
  const unsigned width = low->width;
  if (width < 64) {
    const Division wide =
        divide_narrow(node_concat(high, low), node_resize(divisor, 2 * width, is_signed), is_signed);
    return (Division){low_bits(wide.quotient, width), low_bits(wide.remainder, width),
                      is_signed ? does_not_fit(wide.quotient, width, true) : bit_not(below(high, divisor))};
  }
  const Node quotient = builder_share(low->builder, (NodeData){.code = STEP_DIV_WIDE,
                                                               .width = 64,
                                                               .from = 64,
                                                               .detail = is_signed,
                                                               .a = high,
                                                               .b = low,
                                                               .c = divisor});
  return (Division){quotient, subtract(low, multiply(quotient, divisor)),
                    is_signed ? signed_quotient_overflows(high, low, divisor)
                              : bit_not(below(high, divisor))};
}

/* x86's division, which traps. VEX widens the forms of 8 and 16 bits to 32. */
static Vector divide_and_trap(Lifter *lifter, const Vector *dividend, Node divisor, bool is_signed) {
  const unsigned width = lifter->quirks.quotient_width ? lifter->quirks.quotient_width : divisor->width;
  const Node low = vector_lane(dividend, width, 0);
  const bool is_extended =
      dividend->parts[0]->code == OP_SEXT && dividend->parts[0]->from <= width && width < 64;
  const Division division = divide(is_extended ? sign_fill(low) : vector_lane(dividend, width, 1), low,
                                   low_bits(divisor, width), is_signed);
  lifter_fault(lifter, equals(divisor, 0), FAULT_DIVISION);
  lifter_fault(lifter, division.overflows, FAULT_DIVISION);
  return vector_join((Node[]){zero_extend(division.quotient, divisor->width),
                              zero_extend(division.remainder, divisor->width)},
                     2);
}

static Vector product(Node a, Node b, bool is_signed) {
  if (a->width == 64) return vector_pair(node_multiply_high(a, b, is_signed), multiply(a, b));
  return vector_of(
      multiply(node_resize(a, 2 * a->width, is_signed), node_resize(b, 2 * a->width, is_signed)));
}

static Vector piece(const Vector *whole, unsigned width, unsigned index) {
  if (width <= 64) return vector_of(vector_lane(whole, width, index));
  return vector_pair(whole->parts[2 * index + 1], whole->parts[2 * index]);
}

/* The operands come highest first. */
static Vector join(const Vector *operands, unsigned width) {
  Node parts[4];
  unsigned count = 0;
  for (unsigned i = width / operands[0].width; i--;)
    for (unsigned part = 0; part < vector_parts(operands[i].width); part++)
      parts[count++] = operands[i].parts[part];
  return vector_join(parts, count);
}

static Vector apply(Lifter *lifter, IntegerRule rule, const Vector *operands, unsigned width) {
  const Node a = operands[0].parts[0], b = operands[1].parts[0];
  Vector result = {.width = width};
  switch (rule.form) {
  case INTEGER_UNARY:
  case INTEGER_BINARY:
    for (unsigned i = 0; i < vector_parts(width); i++)
      result.parts[i] = b ? node_binary(rule.detail, operands[0].parts[i], operands[1].parts[i])
                          : node_unary(rule.detail, operands[0].parts[i]);
    return result;
  case INTEGER_SHIFT: return vector_of(node_binary(rule.detail, a, zero_extend(b, width)));
  case INTEGER_DIFFERS: return vector_of(bit_not(equal(a, b)));
  case INTEGER_RESIZE: return vector_of(node_resize(a, width, rule.detail));
  case INTEGER_PIECE: return piece(&operands[0], width, rule.detail);
  case INTEGER_JOIN: return join(operands, width);
  case INTEGER_KEEP_LOW:
    return vector_pair(constant(lifter, 64, 0), zero_extend(low_bits(a, rule.detail), 64));
  case INTEGER_SET_LOW:
    return vector_pair(operands[0].parts[1], b->width == 64 ? b : node_concat(node_extract(a, 32, 32), b));
  case INTEGER_PRODUCT: return product(a, b, rule.detail);
  case INTEGER_QUOTIENT: return vector_of(choose(equals(b, 0), like(b, 0), node_binary(rule.detail, a, b)));
  default: return divide_and_trap(lifter, &operands[0], b, rule.detail);
  }
}

bool lift_integer(Lifter *lifter, IROp operation, const Vector *operands, unsigned width, Vector *result) {
  const IntegerRule rule = rules[operation - Iop_INVALID];
  if (rule.form) *result = apply(lifter, rule, operands, width);
  return rule.form;
}
