#include "logic/term/float.h"
#include "logic/term/apply.h"
#include <math.h>
#include <mpfr.h>

FloatFormat float_format(unsigned width) {
  const unsigned exponent_bits = width == 16    ? 5
                                 : width == 32  ? 8
                                 : width == 64  ? 11
                                 : width == 128 ? 15
                                                : 19;
  return (FloatFormat){exponent_bits, width - exponent_bits};
}

unsigned float_arity(Operation operation) {
  if (operation == OP_FMA) return 3;
  return operation <= OP_FDIV || (operation >= OP_FEQ && operation <= OP_FLE) ? 2 : 1;
}

static unsigned long top_exponent(FloatFormat format) { return (1UL << format.exponent_bits) - 1; }

/* The least positive number is 2 to this power. */
static long least_scale(FloatFormat format) {
  return 2 - (long)(top_exponent(format) / 2) - (long)format.precision;
}

static void decode(mpfr_t value, const mpz_t bits, unsigned width) {
  const FloatFormat format = float_format(width);
  g_auto(Number) field;
  mpz_init(field.value);
  mpz_fdiv_q_2exp(field.value, bits, format.precision - 1);
  const unsigned long exponent = mpz_get_ui(field.value) & top_exponent(format);
  mpz_fdiv_r_2exp(field.value, bits, format.precision - 1);
  if (exponent == top_exponent(format)) {
    mpz_sgn(field.value) ? mpfr_set_nan(value) : mpfr_set_inf(value, 1);
  } else {
    if (exponent) mpz_setbit(field.value, format.precision - 1);
    mpfr_set_z_2exp(value, field.value, least_scale(format) + (long)MAX(exponent, 1) - 1, MPFR_RNDN);
  }
  mpfr_setsign(value, value, mpz_tstbit(bits, width - 1), MPFR_RNDN);
}

static bool rounds_outward(Rounding rounding, bool is_negative) {
  return rounding == (is_negative ? ROUND_DOWN : ROUND_UP);
}

/* The magnitude of a finite value in units of 2^scale. If `inexact`, the true magnitude is slightly more, and
 * `value` has bits below the unit. */
static void round_magnitude(mpz_t units, const mpfr_t value, bool inexact, long scale, Rounding rounding) {
  mpz_set_ui(units, 0);
  if (mpfr_zero_p(value)) return;
  const long dropped = scale - mpfr_get_z_2exp(units, value);
  mpz_abs(units, units);
  if (dropped <= 0) {
    mpz_mul_2exp(units, units, (mp_bitcnt_t)-dropped);
    return;
  }
  const bool half = mpz_tstbit(units, (mp_bitcnt_t)dropped - 1);
  const bool more = inexact || mpz_scan1(units, 0) < (mp_bitcnt_t)dropped - 1;
  mpz_fdiv_q_2exp(units, units, (mp_bitcnt_t)dropped);
  if (rounding == ROUND_NEAREST_EVEN   ? half && (more || mpz_odd_p(units))
      : rounding == ROUND_NEAREST_AWAY ? half
                                       : (half || more) && rounds_outward(rounding, mpfr_signbit(value)))
    mpz_add_ui(units, units, 1);
}

static void encode(mpz_t bits, const mpfr_t value, bool inexact, unsigned width, Rounding rounding) {
  const FloatFormat format = float_format(width);
  g_auto(Number) infinity, exponent;
  mpz_init_set_ui(infinity.value, top_exponent(format));
  mpz_mul_2exp(infinity.value, infinity.value, format.precision - 1);
  mpz_init(exponent.value);
  if (mpfr_regular_p(value)) {
    const long scale = MAX(mpfr_get_exp(value) - (long)format.precision, least_scale(format));
    round_magnitude(bits, value, inexact, scale, rounding);
    mpz_set_si(exponent.value, scale - least_scale(format));
    mpz_mul_2exp(exponent.value, exponent.value, format.precision - 1);
    mpz_add(bits, bits, exponent.value);
    const bool reaches_infinity = rounding == ROUND_NEAREST_EVEN || rounding == ROUND_NEAREST_AWAY ||
                                  rounds_outward(rounding, mpfr_signbit(value));
    if (mpz_cmp(bits, infinity.value) >= 0) mpz_sub_ui(bits, infinity.value, !reaches_infinity);
  } else {
    mpfr_zero_p(value) ? mpz_set_ui(bits, 0) : mpz_set(bits, infinity.value);
  }
  if (mpfr_nan_p(value))
    mpz_setbit(bits, format.precision - 2);
  else if (mpfr_signbit(value))
    mpz_setbit(bits, width - 1);
}

static void to_integer(mpz_t result, const mpfr_t value, unsigned width, bool is_signed, Rounding rounding) {
  mpz_set_ui(result, 0);
  if (mpfr_nan_p(value)) return;
  const bool is_negative = mpfr_signbit(value);
  if (is_negative && !is_signed) return;
  g_auto(Number) limit;
  mpz_init(limit.value);
  mpz_setbit(limit.value, width - is_signed);
  mpz_sub_ui(limit.value, limit.value, !is_negative);
  if (!mpfr_inf_p(value)) round_magnitude(result, value, false, 0, rounding);
  if (mpfr_inf_p(value) || mpz_cmp(result, limit.value) > 0) mpz_set(result, limit.value);
  if (is_negative) mpz_neg(result, result);
  mpz_fdiv_r_2exp(result, result, width);
}

/* Returns nonzero if the result is inexact. */
static int calculate(mpfr_t result, Operation operation, mpfr_t *x, mpfr_rnd_t direction) {
  switch (operation) {
  case OP_FADD: return mpfr_add(result, x[0], x[1], direction);
  case OP_FSUB: return mpfr_sub(result, x[0], x[1], direction);
  case OP_FMUL: return mpfr_mul(result, x[0], x[1], direction);
  case OP_FDIV: return mpfr_div(result, x[0], x[1], direction);
  case OP_FSQRT: return mpfr_sqrt(result, x[0], direction);
  case OP_FMA: return mpfr_fma(result, x[0], x[1], x[2], direction);
  default: return mpfr_set(result, x[0], direction);
  }
}

/* MPFR lacks one of the roundings and has no subnormals, so it truncates to spare bits, and we round. */
static void calculate_rounded(mpz_t result, Operation operation, Rounding rounding, unsigned width,
                              mpfr_t *x) {
  if (operation == OP_FROUND && mpfr_regular_p(x[0])) {
    const bool is_negative = mpfr_signbit(x[0]);
    round_magnitude(result, x[0], false, 0, rounding);
    mpfr_set_z(x[0], result, MPFR_RNDN);
    mpfr_setsign(x[0], x[0], is_negative, MPFR_RNDN);
  }
  mpfr_t value;
  mpfr_init2(value, float_format(width).precision + 2);
  const bool inexact = calculate(value, operation, x, MPFR_RNDZ);
  if (mpfr_zero_p(value) && rounding == ROUND_DOWN) calculate(value, operation, x, MPFR_RNDD);
  encode(result, value, inexact, width, rounding);
  mpfr_clear(value);
}

void float_apply(mpz_t result, Operation operation, Rounding rounding, unsigned from, unsigned width,
                 const mpz_srcptr *operands) {
  mpfr_t x[3];
  for (unsigned i = 0; i < 3; i++) mpfr_init2(x[i], from + 1);
  if (operation == OP_FROM_SIGNED || operation == OP_FROM_UNSIGNED) {
    mpz_set(result, operands[0]);
    if (operation == OP_FROM_SIGNED) number_make_signed(result, from);
    mpfr_set_z(x[0], result, MPFR_RNDN);
  } else {
    for (unsigned i = 0; i < float_arity(operation); i++) decode(x[i], operands[i], from);
  }
  switch (operation) {
  case OP_FEQ: mpz_set_ui(result, !!mpfr_equal_p(x[0], x[1])); break;
  case OP_FLT: mpz_set_ui(result, !!mpfr_less_p(x[0], x[1])); break;
  case OP_FLE: mpz_set_ui(result, !!mpfr_lessequal_p(x[0], x[1])); break;
  case OP_TO_SIGNED:
  case OP_TO_UNSIGNED: to_integer(result, x[0], width, operation == OP_TO_SIGNED, rounding); break;
  default: calculate_rounded(result, operation, rounding, width, x); break;
  }
  for (unsigned i = 0; i < 3; i++) mpfr_clear(x[i]);
}

typedef union {
  uint32_t bits;
  float value;
} Single;

typedef union {
  uint64_t bits;
  double value;
} Double;

static double native_value(uint64_t word, unsigned width) {
  return width == 32 ? (Single){(uint32_t)word}.value : (Double){word}.value;
}

static uint64_t native_word(double value, unsigned width) {
  if (width == 32) return isnan(value) ? 0x7fc00000 : (Single){.value = (float)value}.bits;
  return isnan(value) ? UINT64_C(0x7ff8000000000000) : (Double){.value = value}.bits;
}

/* A double has over twice a single's precision, so rounding these operations twice does no harm. */
static bool apply_natively(Operation operation, unsigned width, double a, double b, uint64_t *result) {
  switch (operation) {
  case OP_FADD: *result = native_word(a + b, width); return true;
  case OP_FSUB: *result = native_word(a - b, width); return true;
  case OP_FMUL: *result = native_word(a * b, width); return true;
  case OP_FDIV: *result = native_word(a / b, width); return true;
  case OP_FSQRT: *result = native_word(sqrt(a), width); return true;
  case OP_FEQ: *result = a == b; return true;
  case OP_FLT: *result = a < b; return true;
  case OP_FLE: *result = a <= b; return true;
  case OP_FCONVERT: *result = native_word(a, width); return width != 16;
  default: return false;
  }
}

uint64_t word_apply_float(Operation operation, Rounding rounding, unsigned from, unsigned width, uint64_t a,
                          uint64_t b, uint64_t c) {
  uint64_t word;
  if (rounding == ROUND_NEAREST_EVEN && from != 16 &&
      apply_natively(operation, width, native_value(a, from), native_value(b, from), &word))
    return word;
  if (rounding == ROUND_NEAREST_EVEN && operation == OP_FROM_SIGNED && from <= 53 && width != 16)
    return native_word((double)word_signed(a, from), width);
  if (rounding == ROUND_TO_ZERO && operation == OP_TO_SIGNED && from != 16 &&
      fabs(native_value(a, from)) < ldexp(1, (int)width - 1))
    return (uint64_t)(int64_t)native_value(a, from) & word_mask(width);
  mpz_t views[3];
  const mpz_srcptr operands[] = {mpz_roinit_n(views[0], &a, 1), mpz_roinit_n(views[1], &b, 1),
                                 mpz_roinit_n(views[2], &c, 1)};
  g_auto(Number) result;
  mpz_init(result.value);
  float_apply(result.value, operation, rounding, from, width, operands);
  return mpz_get_ui(result.value);
}
