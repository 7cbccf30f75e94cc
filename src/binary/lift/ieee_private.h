/* Floating point on one lane, with the NaNs, flushing and overflow of the processor being lifted. */
#pragma once
#include "binary/lift/lifter_private.h"

typedef struct {
  FloatMode mode;
  bool is_x86;
} FloatUnit;

static inline FloatUnit float_unit(Lifter *lifter) {
  return (FloatUnit){lifter->guest->float_mode(lifter), lifter->guest->vex == VexArchAMD64};
}

static inline unsigned float_fraction_width(unsigned width) {
  return width == 64 ? 52 : width == 32 ? 23 : 10;
}
static inline Node float_negate(Node a) { return bit_xor(a, like(a, sign_mask(a->width))); }
static inline Node float_absolute(Node a) { return masked(a, ~sign_mask(a->width)); }

Node float_is_nan(Node a);
Node float_power_of_two(Builder *builder, unsigned width, int exponent);

/* OP_FADD to OP_FROUND, except for OP_FMA. */
Node float_arithmetic(FloatUnit unit, Operation operation, Node a, Node b);

/* a * b + addend. The negations are x86's, which leave a NaN's sign alone. */
Node float_fused(FloatUnit unit, Node a, Node b, Node addend, bool negates_product, bool negates_addend);

/* OP_FEQ, OP_FLT or OP_FLE. */
Node float_compare(FloatUnit unit, Operation operation, Node a, Node b);
Node float_unordered(Node a, Node b);

/* With `prefers_number`, a quiet NaN loses against a number, as in ARM's fmaxnm. */
Node float_extreme(FloatUnit unit, Node a, Node b, bool is_maximum, bool prefers_number);

Node float_convert(FloatUnit unit, Node a, unsigned width);
Node float_to_integer(FloatUnit unit, Node a, unsigned width, bool is_signed);
Node float_from_integer(FloatUnit unit, Node a, unsigned width, bool is_signed);
