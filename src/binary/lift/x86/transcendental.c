/* x87's f2xm1, fyl2x, fyl2xp1, fpatan and fxtract, from series in doubles. They come within a few units in
 * the last place. */
#include "binary/lift/ieee_private.h"
#include "binary/lift/x86/x86_private.h"
#include <math.h>
#include <string.h>

enum { POWER_TERMS = 18, ODD_TERMS = 12, FRACTION = 52, SUBNORMAL_SHIFT = 64 };

static Node real(Node model, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return like(model, bits);
}

static Node apply(Operation operation, Node a, Node b) {
  return node_float(operation, ROUND_NEAREST_EVEN, 64, a, b, NULL);
}
static Node times(Node a, double factor) { return apply(OP_FMUL, a, real(a, factor)); }
static Node one_plus(Node a) { return apply(OP_FADD, a, real(a, 1)); }

/* atanh, or with a sign of -1 atan, of at most 0.2. */
static Node odd_series(Node a, double sign) {
  const Node square = times(apply(OP_FMUL, a, a), sign);
  Node sum = real(a, 0);
  for (unsigned i = ODD_TERMS; i--;)
    sum = apply(OP_FADD, apply(OP_FMUL, sum, square), real(a, 1.0 / (2 * i + 1)));
  return apply(OP_FMUL, sum, a);
}

static Node power_minus_one(Node a) {
  const Node exponent = times(a, M_LN2);
  Node sum = real(a, 1);
  for (unsigned i = POWER_TERMS; i > 1; i--) sum = one_plus(apply(OP_FMUL, sum, times(exponent, 1.0 / i)));
  return apply(OP_FMUL, sum, exponent);
}

static Node logarithm_of_one_plus(Node a) {
  return times(odd_series(apply(OP_FDIV, a, apply(OP_FADD, a, real(a, 2))), 1), 2 / M_LN2);
}

/* The magnitude is significand * 2^exponent, with the significand from `least` up to twice that. */
typedef struct {
  Node significand, exponent;
} Factors;

static Factors factors_of(Node a, double least) {
  const Node size = float_absolute(a), is_tiny = below(size, real(a, DBL_MIN));
  const Node normal = choose(is_tiny, times(size, 0x1p64), size);
  const Node power = node_binary(OP_ASHR, subtract(normal, real(a, least)), like(a, FRACTION));
  const Node exponent = subtract(power, choose(is_tiny, like(a, SUBNORMAL_SHIFT), like(a, 0)));
  return (Factors){subtract(normal, shift_left(power, FRACTION)), apply(OP_FROM_SIGNED, exponent, NULL)};
}

/* What logarithms and exponents are at zero, infinity and NaN. */
static Node with_extremes(Node size, Node usual) {
  return choose(below(size, real(size, INFINITY)), choose(nonzero(size), usual, real(size, -INFINITY)), size);
}

static Node logarithm(Node a) {
  const Factors factors = factors_of(a, M_SQRT1_2);
  const Node rest = logarithm_of_one_plus(apply(OP_FSUB, factors.significand, real(a, 1)));
  return choose(below(real(a, -0.0), a), real(a, -NAN),
                with_extremes(float_absolute(a), apply(OP_FADD, factors.exponent, rest)));
}

static Node tangent_of_half(Node tangent) {
  return apply(OP_FDIV, tangent, one_plus(apply(OP_FSQRT, one_plus(apply(OP_FMUL, tangent, tangent)), NULL)));
}

static Node angle(Node y, Node x) {
  const Node rise = float_absolute(y), run = float_absolute(x), is_steep = below(run, rise);
  const Node ratio = choose(equal(rise, run), choose(nonzero(run), real(x, 1), run),
                            apply(OP_FDIV, choose(is_steep, run, rise), choose(is_steep, rise, run)));
  const Node least = choose(below(ratio, real(x, DBL_EPSILON)), ratio,
                            times(odd_series(tangent_of_half(tangent_of_half(ratio)), -1), 4));
  const Node acute = choose(is_steep, apply(OP_FSUB, real(x, M_PI_2), least), least);
  const Node size = choose(top_bit(x), apply(OP_FSUB, real(x, M_PI), acute), acute);
  return choose(float_unordered(x, y), real(x, NAN), bit_or(size, masked(y, sign_mask(64))));
}

Node x87_extract(G_GNUC_UNUSED Lifter *lifter, const Node *arguments) {
  const Node a = arguments[0], size = float_absolute(a);
  const Factors factors = factors_of(a, 1);
  if (known_value(arguments[1])) return with_extremes(size, factors.exponent);
  return choose(bit_and(nonzero(size), below(size, real(a, INFINITY))),
                bit_or(factors.significand, masked(a, sign_mask(64))), a);
}

bool lift_x87_transcendental(IROp operation, const Vector *operands, Vector *result) {
  const Node a = operands[1].parts[0], b = operands[2].parts[0];
  switch (operation) {
  case Iop_2xm1F64: *result = vector_of(power_minus_one(a)); return true;
  case Iop_Yl2xF64: *result = vector_of(apply(OP_FMUL, a, logarithm(b))); return true;
  case Iop_Yl2xp1F64: *result = vector_of(apply(OP_FMUL, a, logarithm_of_one_plus(b))); return true;
  case Iop_AtanF64: *result = vector_of(angle(a, b)); return true;
  default: return false;
  }
}
