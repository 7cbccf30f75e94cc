/* VEX's floating-point operations, scalar and vector. */
#include "binary/lift/ieee_private.h"

typedef enum {
  FLOAT_NONE,
  FLOAT_ARITHMETIC, /* `detail` is the Operation */
  FLOAT_MASK,       /* all ones if the comparison `detail` holds */
  FLOAT_MASK_SWAPPED,
  FLOAT_MASK_UNORDERED,
  FLOAT_ORDER,   /* an IRCmpFResult */
  FLOAT_EXTREME, /* the maximum if `detail` */
  FLOAT_NEGATE,
  FLOAT_ABSOLUTE,
  FLOAT_FUSED,
  FLOAT_CONVERT,
  FLOAT_TO_INTEGER, /* signed if `detail` */
  FLOAT_FROM_INTEGER,
} FloatForm;

typedef enum {
  LOWEST_LANE = 1, /* the other lanes are the first operand's */
  PAIRWISE = 2,
  ROUNDS_AS_TOLD = 4,   /* by the first operand, which is always a rounding mode */
  IGNORES_ROUNDING = 8, /* VEX's first operand is a rounding mode, but not always the true one */
  TRUNCATES = 16,
} FloatTrait;

typedef struct {
  uint8_t width; /* of the operands' lanes */
  uint8_t form, detail, traits;
} FloatRule;

// clang-format off
#define RULE(name, width, form, detail, traits) [Iop_##name - Iop_INVALID] = {width, FLOAT_##form, detail, traits}
#define SCALAR(name, ...) RULE(name##F32, 32, __VA_ARGS__), RULE(name##F64, 64, __VA_ARGS__)
#define LOWEST(name, form, detail) \
  RULE(name##32F0x4, 32, form, detail, LOWEST_LANE), RULE(name##64F0x2, 64, form, detail, LOWEST_LANE)
#define Q(name, ...) RULE(name##32Fx4, 32, __VA_ARGS__), RULE(name##64Fx2, 64, __VA_ARGS__)
#define Y(name, ...) RULE(name##32Fx8, 32, __VA_ARGS__), RULE(name##64Fx4, 64, __VA_ARGS__)
#define ARITHMETIC(name, operation) \
  SCALAR(name, ARITHMETIC, operation, IGNORES_ROUNDING), Q(name, ARITHMETIC, operation, IGNORES_ROUNDING), \
  LOWEST(name, ARITHMETIC, operation)
#define SSE(name, form, detail) Q(name, form, detail, 0), LOWEST(name, form, detail)
#define INTEGERS(integer, real) \
  RULE(F##real##toI##integer##S, real, TO_INTEGER, true, ROUNDS_AS_TOLD), \
  RULE(F##real##toI##integer##U, real, TO_INTEGER, false, ROUNDS_AS_TOLD), \
  RULE(I##integer##StoF##real, integer, FROM_INTEGER, true, (integer) < (real) ? 0 : ROUNDS_AS_TOLD), \
  RULE(I##integer##UtoF##real, integer, FROM_INTEGER, false, (integer) < (real) ? 0 : ROUNDS_AS_TOLD)

static const FloatRule rules[Iop_LAST - Iop_INVALID] = {
    ARITHMETIC(Add, OP_FADD), Y(Add, ARITHMETIC, OP_FADD, IGNORES_ROUNDING), RULE(Add32Fx2, 32, ARITHMETIC, OP_FADD, 0),
    ARITHMETIC(Sub, OP_FSUB), Y(Sub, ARITHMETIC, OP_FSUB, IGNORES_ROUNDING), RULE(Sub32Fx2, 32, ARITHMETIC, OP_FSUB, 0),
    ARITHMETIC(Mul, OP_FMUL), Y(Mul, ARITHMETIC, OP_FMUL, IGNORES_ROUNDING), RULE(Mul32Fx2, 32, ARITHMETIC, OP_FMUL, 0),
    ARITHMETIC(Div, OP_FDIV), Y(Div, ARITHMETIC, OP_FDIV, IGNORES_ROUNDING),
    ARITHMETIC(Sqrt, OP_FSQRT), Y(Sqrt, ARITHMETIC, OP_FSQRT, 0),
    RULE(PwAdd32Fx2, 32, ARITHMETIC, OP_FADD, PAIRWISE), SCALAR(MAdd, FUSED, 0, IGNORES_ROUNDING),
    RULE(RoundF32toInt, 32, ARITHMETIC, OP_FROUND, ROUNDS_AS_TOLD),
    RULE(RoundF64toInt, 64, ARITHMETIC, OP_FROUND, ROUNDS_AS_TOLD),

    SCALAR(Neg, NEGATE, 0, 0), Q(Neg, NEGATE, 0, 0), RULE(Neg32Fx2, 32, NEGATE, 0, 0),
    SCALAR(Abs, ABSOLUTE, 0, 0), Q(Abs, ABSOLUTE, 0, 0), RULE(Abs32Fx2, 32, ABSOLUTE, 0, 0),
    SSE(Max, EXTREME, true), Y(Max, EXTREME, true, 0), RULE(Max32Fx2, 32, EXTREME, true, 0),
    SSE(Min, EXTREME, false), Y(Min, EXTREME, false, 0), RULE(Min32Fx2, 32, EXTREME, false, 0),
    RULE(PwMax32Fx2, 32, EXTREME, true, PAIRWISE), RULE(PwMin32Fx2, 32, EXTREME, false, PAIRWISE),

    SCALAR(Cmp, ORDER, 0, 0), SSE(CmpEQ, MASK, OP_FEQ), SSE(CmpLT, MASK, OP_FLT), SSE(CmpLE, MASK, OP_FLE),
    SSE(CmpUN, MASK_UNORDERED, 0), RULE(CmpEQ32Fx2, 32, MASK, OP_FEQ, 0),
    RULE(CmpGT32Fx2, 32, MASK_SWAPPED, OP_FLT, 0), RULE(CmpGT32Fx4, 32, MASK_SWAPPED, OP_FLT, 0),
    RULE(CmpGE32Fx2, 32, MASK_SWAPPED, OP_FLE, 0), RULE(CmpGE32Fx4, 32, MASK_SWAPPED, OP_FLE, 0),

    RULE(F32toF64, 32, CONVERT, 0, 0), RULE(F16toF32, 16, CONVERT, 0, 0), RULE(F16toF64, 16, CONVERT, 0, 0),
    RULE(F64toF32, 64, CONVERT, 0, ROUNDS_AS_TOLD), RULE(F32toF16, 32, CONVERT, 0, ROUNDS_AS_TOLD),
    RULE(F64toF16, 64, CONVERT, 0, ROUNDS_AS_TOLD), RULE(F16toF32x4, 16, CONVERT, 0, 0),
    RULE(F16toF32x8, 16, CONVERT, 0, 0), RULE(F32toF16x4, 32, CONVERT, 0, ROUNDS_AS_TOLD),
    RULE(F32toF16x8, 32, CONVERT, 0, ROUNDS_AS_TOLD),

    INTEGERS(32, 32), INTEGERS(32, 64), INTEGERS(64, 32), INTEGERS(64, 64),
    RULE(F64toI16S, 64, TO_INTEGER, true, ROUNDS_AS_TOLD),
    RULE(F32toI32Sx4, 32, TO_INTEGER, true, ROUNDS_AS_TOLD), RULE(F32toI32Sx8, 32, TO_INTEGER, true, ROUNDS_AS_TOLD),
    RULE(I32StoF32x4, 32, FROM_INTEGER, true, ROUNDS_AS_TOLD), RULE(I32StoF32x8, 32, FROM_INTEGER, true, ROUNDS_AS_TOLD),
    RULE(F32toI32Sx2_RZ, 32, TO_INTEGER, true, TRUNCATES), RULE(F32toI32Ux2_RZ, 32, TO_INTEGER, false, TRUNCATES),
    RULE(F32toI32Sx4_RZ, 32, TO_INTEGER, true, TRUNCATES), RULE(F32toI32Ux4_RZ, 32, TO_INTEGER, false, TRUNCATES),
    RULE(I32StoF32x2_DEP, 32, FROM_INTEGER, true, 0), RULE(I32UtoF32x2_DEP, 32, FROM_INTEGER, false, 0),
    RULE(I32StoF32x4_DEP, 32, FROM_INTEGER, true, 0), RULE(I32UtoF32x4_DEP, 32, FROM_INTEGER, false, 0),
};
// clang-format on

static Node order(FloatUnit unit, Node a, Node b) {
  const Node unordered = float_unordered(a, b);
  const Node is_less = bit_or(unordered, float_compare(unit, OP_FLT, a, b));
  const Node is_equal = bit_or(unordered, float_compare(unit, OP_FEQ, a, b));
  return zero_extend(node_concat(is_equal, node_concat(zero_extend(unordered, 4), zero_extend(is_less, 2))),
                     32);
}

static Node apply(const Quirks *quirks, FloatUnit unit, FloatRule rule, const Node *operands,
                  unsigned width) {
  const Node a = operands[quirks->swaps_operands], b = operands[!quirks->swaps_operands];
  switch (rule.form) {
  case FLOAT_ARITHMETIC: return float_arithmetic(unit, rule.detail, a, b);
  case FLOAT_MASK: return sign_extend(float_compare(unit, rule.detail, a, b), width);
  case FLOAT_MASK_SWAPPED: return sign_extend(float_compare(unit, rule.detail, b, a), width);
  case FLOAT_MASK_UNORDERED: return sign_extend(float_unordered(a, b), width);
  case FLOAT_ORDER: return order(unit, a, b);
  case FLOAT_EXTREME: return float_extreme(unit, a, b, rule.detail, quirks->prefers_number);
  case FLOAT_NEGATE:
    if (quirks->alternates_signs) return choose(float_is_nan(a), a, float_negate(a));
    return quirks->is_fused ? a : float_negate(a);
  case FLOAT_ABSOLUTE: return float_absolute(a);
  case FLOAT_FUSED:
    return float_fused(unit, a, b, operands[2], quirks->negates_product, quirks->negates_addend);
  case FLOAT_CONVERT: return float_convert(unit, a, width);
  case FLOAT_TO_INTEGER: return float_to_integer(unit, a, width, rule.detail);
  default: return float_from_integer(unit, a, width, rule.detail);
  }
}

static FloatUnit unit_for(Lifter *lifter, FloatRule rule, Node first_operand) {
  if (rule.form == FLOAT_NEGATE || rule.form == FLOAT_ABSOLUTE) return (FloatUnit){0};
  FloatUnit unit = float_unit(lifter);
  if (rule.traits & TRUNCATES) unit.mode.rounding = ROUND_TO_ZERO;
  if (rule.traits & ROUNDS_AS_TOLD) {
    if (known_value(first_operand) > Irrm_NEAREST_TIE_AWAY_0) unsupported(lifter);
    unit.mode.rounding = lifter->quirks.rounds_away ? ROUND_NEAREST_AWAY : (Rounding)first_operand->value;
  }
  return unit;
}

/* Keeps the factors of VEX's product until the sum that follows it. */
static Vector fuse(Quirks *quirks, FloatUnit unit, FloatRule rule, const Vector *operands) {
  if (rule.detail == OP_FMUL) {
    quirks->factors[0] = operands[0];
    quirks->factors[1] = operands[1];
    return operands[0];
  }
  const unsigned count = operands[0].width / rule.width;
  Node lanes[MAX_LANES];
  for (unsigned i = 0; i < count; i++) {
    const Node factor = vector_lane(&quirks->factors[0], rule.width, i);
    lanes[i] = float_fused(unit, rule.detail == OP_FSUB ? float_negate(factor) : factor,
                           vector_lane(&quirks->factors[1], rule.width, i),
                           vector_lane(&operands[0], rule.width, i), false, false);
  }
  return vector_join(lanes, count);
}

bool lift_float(Lifter *lifter, IROp operation, const Vector *operands, unsigned width, Vector *result) {
  const FloatRule rule = rules[operation - Iop_INVALID];
  if (!rule.form) return false;
  const FloatUnit unit = unit_for(lifter, rule, operands[0].parts[0]);
  if (rule.traits & (ROUNDS_AS_TOLD | IGNORES_ROUNDING)) operands++;
  if (lifter->quirks.is_split_fused) {
    *result = fuse(&lifter->quirks, unit, rule, operands);
    return true;
  }

  const unsigned count = operands[0].width / rule.width;
  Node lanes[MAX_LANES];
  for (unsigned i = 0; i < count; i++) {
    Node inputs[3] = {0};
    for (unsigned side = 0; side < 3 && operands[side].width; side++)
      inputs[side] = rule.traits & PAIRWISE ? vector_lane(&operands[i], rule.width, side)
                                            : vector_lane(&operands[side], rule.width, i);
    lanes[i] = i && rule.traits & LOWEST_LANE ? inputs[0]
                                              : apply(&lifter->quirks, unit, rule, inputs, width / count);
  }
  *result = vector_join(lanes, count);
  return true;
}
