/* Recognises a division by a constant in the multiplication and shifts that compilers put in its place. */
#include "logic/rewrite/rules_private.h"
#include "logic/rewrite/sum.h"
#include "logic/term/apply.h"

enum { RATIO_DEPTH = 8 };

/* The integer floor(x * numerator / denominator). */
typedef struct {
  Term x;
  bool is_signed; /* how x is read */
  mpz_t numerator, denominator;
} Ratio;

static void ratio_init(Ratio *ratio) {
  ratio->x = NO_TERM;
  mpz_inits(ratio->numerator, ratio->denominator, NULL);
}

static void ratio_clear(Ratio *ratio) { mpz_clears(ratio->numerator, ratio->denominator, NULL); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ratio, ratio_clear)

static Range range_of_x(const Terms *terms, const Ratio *ratio) {
  return range_of(terms, ratio->x, ratio->is_signed);
}

static Range ratio_range(const Terms *terms, const Ratio *ratio) {
  const Range x = range_of_x(terms, ratio);
  Integer ends[] = {x.least, x.most};
  g_auto(Number) value;
  mpz_init(value.value);
  for (unsigned i = 0; i < 2; i++) {
    number_set_integer(value.value, ends[i]);
    mpz_mul(value.value, value.value, ratio->numerator);
    mpz_fdiv_q(value.value, value.value, ratio->denominator);
    if (!range_is_bounded(x) || mpz_sizeinbase(value.value, 2) > RANGE_BITS) return RANGE_ALL;
    ends[i] = number_integer(value.value);
  }
  return (Range){MIN(ends[0], ends[1]), MAX(ends[0], ends[1])};
}

static void ratio_set(const Terms *terms, Ratio *ratio, Term x, bool is_signed, Integer numerator,
                      Integer denominator) {
  const Node *extension = match(terms, x, is_signed ? ON_EXTENSIONS : ON(OP_ZEXT));
  ratio->x = extension ? extension->operands[0] : x;
  ratio->is_signed = extension ? extension->operation == OP_SEXT : is_signed;
  number_set_integer(ratio->numerator, numerator);
  number_set_integer(ratio->denominator, denominator);
}

static Term resized_x(Terms *terms, const Ratio *ratio, unsigned width) {
  return term_resize(terms, ratio->x, width, ratio->is_signed);
}

static Term is_negative(Terms *terms, Term x, unsigned width) {
  return term_resize(terms, sign_bit(terms, x), width, false);
}

static bool find_ratio(Terms *terms, const Node *node, Ratio *ratio, unsigned depth);

/* The sum, less one of its multiples. */
static Term without(Terms *terms, Sum sum, const Multiple *multiple) {
  return sum_add(terms, &sum, multiple->term, -multiple->factor) ? sum_build(terms, &sum) : NO_TERM;
}

/* x / d - (x < 0), which is what a ratio a little above 1 / d gives. */
static bool is_floored_quotient(Terms *terms, const Sum *sum, const Multiple *multiple, Ratio *ratio) {
  const Node *quotient = resized_division(terms, multiple->term);
  Integer divisor;
  if (!quotient || quotient->operation != OP_SDIV || quotient->width > 64 ||
      !is_integer(terms, quotient->operands[1], true, &divisor) || divisor < 2 ||
      !term_same(without(terms, *sum, multiple),
                 term_unary(terms, OP_NEG, is_negative(terms, quotient->operands[0], sum->width))))
    return false;
  ratio_set(terms, ratio, quotient->operands[0], true, 1, divisor);
  mpz_setbit(ratio->numerator, 70);
  mpz_mul_2exp(ratio->denominator, ratio->denominator, 70);
  return true;
}

/* With t the ratio so far: t + x, or t + (x - t) / 2, which stand in for a multiplier with one bit too many.
 */
static bool adds_x(Terms *terms, Term t, Term rest, Ratio *ratio) {
  const unsigned width = term_width(terms, t);
  const Term x = resized_x(terms, ratio, width);
  const bool is_fraction = mpz_sgn(ratio->numerator) > 0 && mpz_cmp(ratio->numerator, ratio->denominator) < 0;
  if (!term_same(rest, x)) {
    if (!is_fraction || !range_fits(range_of_x(terms, ratio), width, false) ||
        !match(terms, rest, ON(OP_ZEXT)) ||
        !term_same(rest, with_integer(terms, OP_LSHR, term_sub(terms, x, t), 1)))
      return false;
  }
  mpz_add(ratio->numerator, ratio->numerator, ratio->denominator);
  mpz_mul_2exp(ratio->denominator, ratio->denominator, !term_same(rest, x));
  return true;
}

static Integer common_divisor(Integer a, Integer b) {
  return b ? common_divisor(b, a % b) : integer_magnitude(a);
}

static bool find_ratio_of_sum(Terms *terms, const Node *node, Ratio *ratio, unsigned depth) {
  Sum sum = {.width = node->width};
  if (!sum_add_shape(terms, &sum, node, 1) || !sum.count) return false;
  Integer factor = sum.constant;
  for (const Multiple *multiple = sum.multiples; multiple < sum.multiples + sum.count; multiple++) {
    factor = common_divisor(factor, multiple->factor);
    if (multiple->factor != 1) continue;
    if (is_floored_quotient(terms, &sum, multiple, ratio)) return true;
    if (!find_ratio(terms, node_of(terms, multiple->term), ratio, depth / 2)) continue;
    const Term rest = without(terms, sum, multiple);
    if (rest.id && adds_x(terms, multiple->term, rest, ratio)) return true;
  }
  if (factor == 1) return false;
  if (sum.multiples[0].factor < 0 && sum.count == 1) factor = -factor;
  sum.constant /= factor;
  for (unsigned i = 0; i < sum.count; i++) sum.multiples[i].factor /= factor;
  ratio_set(terms, ratio, sum_build(terms, &sum), true, factor, 1);
  return true;
}

/* Finds a ratio to which the node is congruent, modulo 2^width. */
static bool find_ratio(Terms *terms, const Node *node, Ratio *ratio, unsigned depth) {
  if (!depth) return false;
  const Node *inner = node_operand(terms, node, 0);
  Integer divisor;
  switch (node->operation) {
  case OP_EXTRACT:
    if (!find_ratio(terms, inner, ratio, depth - 1)) return false;
    mpz_mul_2exp(ratio->denominator, ratio->denominator, node->detail);
    return true;
  case OP_ZEXT:
  case OP_SEXT:
    return find_ratio(terms, inner, ratio, depth) &&
           range_fits(ratio_range(terms, ratio), inner->width, node->operation == OP_SEXT);
  case OP_UDIV:
    if (!is_integer(terms, node->operands[1], false, &divisor) || !divisor) return false;
    ratio_set(terms, ratio, node->operands[0], false, 1, divisor);
    return true;
  default: return ON(node->operation) & ON_SUMS && find_ratio_of_sum(terms, node, ratio, depth - 1);
  }
}

/* Whether x * numerator / denominator stays below x / divisor + 1, rounded down, from 0 to `most`; or with
 * `may_reach`, does not exceed it. It comes closest at the end, or just before the last multiple of the
 * divisor. */
static bool stays_within(const Ratio *ratio, Integer divisor, Integer most, bool may_reach) {
  g_auto(Number) scaled, limit;
  mpz_inits(scaled.value, limit.value, NULL);
  const Integer closest[] = {most, most - most % divisor - 1};
  for (unsigned i = 0; i < 2 && closest[i] >= 0; i++) {
    number_set_integer(scaled.value, closest[i]);
    number_set_integer(limit.value, closest[i] / divisor + 1);
    mpz_mul(scaled.value, scaled.value, ratio->numerator);
    mpz_mul(limit.value, limit.value, ratio->denominator);
    if (mpz_cmp(scaled.value, limit.value) >= may_reach) return false;
  }
  return true;
}

/* The d for which the ratio is x / d - (x < 0), or else 0. */
static Integer divisor_of(const Terms *terms, const Ratio *ratio) {
  const Range x = range_of_x(terms, ratio);
  g_auto(Number) quotient;
  mpz_init(quotient.value);
  mpz_cdiv_q(quotient.value, ratio->denominator, ratio->numerator);
  if (!range_is_bounded(x) || mpz_sizeinbase(quotient.value, 2) > 64) return 0;
  const Integer divisor = number_integer(quotient.value);
  if (x.least < 0 && (mpz_divisible_p(ratio->denominator, ratio->numerator) ||
                      !stays_within(ratio, divisor, -x.least, true)))
    return 0;
  return stays_within(ratio, divisor, x.most, false) ? divisor : 0;
}

Term multiplication_by_reciprocal(Terms *terms, const Node *node) {
  const Term operand = node->operands[0];
  if (node->operation == OP_EXTRACT ? !node->detail : !match(terms, operand, ON_SUMS)) return NO_TERM;
  if (!match(terms, operand, ON_SUMS | ON(OP_UDIV))) return NO_TERM;
  g_auto(Ratio) ratio;
  ratio_init(&ratio);
  if (!find_ratio(terms, node, &ratio, RATIO_DEPTH) || mpz_sgn(ratio.numerator) <= 0) return NO_TERM;
  const Range range = ratio_range(terms, &ratio);
  if (range.least == -1 && !range.most)
    return term_resize(terms, sign_bit(terms, ratio.x), node->width, true);
  const Integer divisor = divisor_of(terms, &ratio);
  const bool is_signed = range.least < 0;
  if (!divisor || is_power_of_two(divisor) ||
      !range_fits((Range){0, divisor}, term_width(terms, ratio.x), is_signed))
    return NO_TERM;
  const Term quotient = term_resize(
      terms, with_integer(terms, is_signed ? OP_SDIV : OP_UDIV, ratio.x, divisor), node->width, is_signed);
  return is_signed ? term_sub(terms, quotient, is_negative(terms, ratio.x, node->width)) : quotient;
}

/* The term of which `rotated` is a rotation to the right, by *bits. */
static Term unrotated(Terms *terms, Term rotated, unsigned *bits) {
  const Node *pair = match(terms, rotated, ON(OP_CONCAT));
  const Node *low = pair ? match(terms, pair->operands[1], ON(OP_EXTRACT)) : NULL;
  *bits = 0;
  if (!low || node_operand(terms, low, 0)->width != pair->width || low->detail + low->width != pair->width ||
      !term_same(pair->operands[0], low_bits(terms, low->operands[0], low->detail)))
    return rotated;
  *bits = low->detail;
  return low->operands[0];
}

static bool has_small_factors(Terms *terms, Term term) {
  Sum sum = {.width = term_width(terms, term)};
  bool all = sum_add(terms, &sum, term, 1) && integer_bits(integer_magnitude(sum.constant)) <= sum.width / 2;
  for (unsigned i = 0; i < sum.count; i++)
    all &= integer_bits(integer_magnitude(sum.multiples[i].factor)) <= sum.width / 4;
  return all;
}

/* Multiplying by the inverse of an odd d takes the multiples of d, and only those, to their quotients. A
 * rotation then makes large those that are not multiples of a power of two as well. */
Term multiplication_by_inverse(Terms *terms, const Node *node) {
  const unsigned width = node_operand(terms, node, 0)->width;
  Integer count;
  if (width > 64 || !is_integer(terms, node->operands[1], false, &count) || count < 3) return NO_TERM;
  unsigned bits;
  const Term product = unrotated(terms, node->operands[0], &bits);
  if (!match(terms, product, ON_SUMS) || has_small_factors(terms, product)) return NO_TERM;
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    const Range all = range_of_width(width, is_signed);
    const Integer negatives = is_signed ? (count - 1) / 2 : 0, divisor = all.most / (count - 1 - negatives);
    if (divisor >> bits << bits != divisor || !(divisor >> bits & 1) ||
        all.most / divisor - all.least / divisor + 1 != count || -all.least / divisor != negatives)
      continue;
    const Term x =
        with_integer(terms, OP_MUL, with_integer(terms, OP_SUB, product, negatives << bits), divisor >> bits);
    if (has_small_factors(terms, x))
      return with_integer(terms, OP_EQ, with_integer(terms, is_signed ? OP_SREM : OP_UREM, x, divisor), 0);
  }
  return NO_TERM;
}
