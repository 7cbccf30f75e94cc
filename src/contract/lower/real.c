/* Real arithmetic: exact in a float format that is wide enough, or else between two directed roundings. */
#include "contract/floats.h"
#include "contract/lower/private.h"

enum { NARROWEST = 32, NARROWEST_BRACKET = 64, WIDEST = 128, LARGEST_FRACTION_BITS = 1 << 16 };
static const char BRACKETED[] = "real arithmetic that floats cannot follow exactly";

static void clear_fraction(void *fraction) { mpq_clear(fraction); }

mpq_ptr fraction_new(Lowering *lowering) {
  mpq_ptr fraction = arena_allocate(lowering->scratch, sizeof(mpq_t));
  mpq_init(fraction);
  return arena_adopt(lowering->scratch, fraction, clear_fraction);
}

static Digits format_digits(unsigned width) {
  const long precision = float_precision(width), top = 1L << (width - precision - 1);
  return (Digits){precision, top, 3 - top - precision};
}

static bool fits_format(Digits digits, unsigned width) {
  const Digits format = format_digits(width);
  return digits.precision <= format.precision && digits.top <= format.top && digits.bottom >= format.bottom;
}

/* 0 if none holds them. */
static unsigned narrowest_format(Digits digits) {
  for (unsigned width = NARROWEST; width <= WIDEST; width *= 2)
    if (fits_format(digits, width)) return width;
  return 0;
}

static Real *real_new(Lowering *lowering, Real real) {
  return arena_copy(lowering->scratch, &real, sizeof real);
}
static Real *exact(Lowering *lowering, Term bits, Digits digits) {
  return real_new(lowering, (Real){bits, bits, .is_exact = true, .digits = digits});
}
static unsigned width_of(const Lowering *lowering, const Real *a) {
  return term_width(lowering->terms, a->low);
}
static Term less(const Lowering *lowering, Term a, Term b) {
  return float_compare(lowering->terms, OP_FLT, a, b);
}
static Term either(const Lowering *lowering, Term a, Term b) { return term_or(lowering->terms, a, b); }

static Term convert(const Lowering *lowering, Term a, unsigned width, Rounding rounding) {
  return term_width(lowering->terms, a) == width
             ? a
             : term_float(lowering->terms, OP_FCONVERT, rounding, width, a, NO_TERM, NO_TERM);
}

static Term is_bracketed(const Lowering *lowering, const Real *a) {
  return term_same(a->low, a->high) ? term_truth(lowering->terms, false) : less(lowering, a->low, a->high);
}

/* Unless `a` is constant, the format must hold it or be wider than its own. */
static const Real *in_format(Lowering *lowering, const Real *a, unsigned width) {
  Real *moved = real_new(lowering, *a);
  moved->low = a->constant ? round_fraction(lowering, a->constant, width, ROUND_DOWN)
                           : convert(lowering, a->low, width, ROUND_NEAREST_EVEN);
  moved->high = a->constant ? round_fraction(lowering, a->constant, width, ROUND_UP)
                            : convert(lowering, a->high, width, ROUND_NEAREST_EVEN);
  return moved;
}

const Real *real_constant(Lowering *lowering, mpq_srcptr value) {
  const long length = (long)mpz_sizeinbase(mpq_numref(value), 2),
             scale = (long)mpz_sizeinbase(mpq_denref(value), 2) - 1;
  if (length + scale > LARGEST_FRACTION_BITS)
    lower_lack(lowering, "a real number of more than %d bits", LARGEST_FRACTION_BITS);
  const long zeros = mpq_sgn(value) ? (long)mpz_scan1(mpq_numref(value), 0) : 0;
  Real real = {.constant = value, .digits = {length - zeros, length - scale, zeros - scale}};
  real.is_exact = mpz_popcount(mpq_denref(value)) == 1 && narrowest_format(real.digits);
  return in_format(lowering, &real, real.is_exact ? narrowest_format(real.digits) : NARROWEST);
}

const Real *real_of_float(Lowering *lowering, Term bits) {
  return exact(lowering, bits, format_digits(term_width(lowering->terms, bits)));
}

const Real *real_of_integer(Lowering *lowering, const Integer *a) {
  if (integer_is_constant(a)) {
    mpq_ptr value = fraction_new(lowering);
    mpq_set_z(value, a->least);
    return real_constant(lowering, value);
  }
  const unsigned bits = width_for(a->least, a->most);
  const Digits digits = {bits, bits, 0};
  const Term word = integer_bits(lowering, a, bits <= 32 ? 32 : MAX(bits, 64));
  const Operation operation = integer_is_signed(a) ? OP_FROM_SIGNED : OP_FROM_UNSIGNED;
  const unsigned width = narrowest_format(digits);
  if (width)
    return exact(lowering,
                 term_float(lowering->terms, operation, ROUND_NEAREST_EVEN, width, word, NO_TERM, NO_TERM),
                 digits);
  return real_new(
      lowering,
      (Real){.low = term_float(lowering->terms, operation, ROUND_DOWN, WIDEST, word, NO_TERM, NO_TERM),
             .high = term_float(lowering->terms, operation, ROUND_UP, WIDEST, word, NO_TERM, NO_TERM)});
}

static Digits result_digits(Operation operation, Digits a, Digits b) {
  const bool scales = a.precision == 1 || b.precision == 1;
  if (operation == OP_FMUL)
    return (Digits){a.precision + b.precision - scales, a.top + b.top, a.bottom + b.bottom};
  const long top = MAX(a.top, b.top) + 1, bottom = MIN(a.bottom, b.bottom);
  return (Digits){top - bottom, top, bottom};
}

static Term apply(const Lowering *lowering, Operation operation, Rounding rounding, Term a, Term b) {
  return term_float(lowering->terms, operation, rounding, term_width(lowering->terms, a), a, b, NO_TERM);
}

/* The least or greatest product or quotient of two brackets is at one of their corners. */
static Term extreme_corner(Lowering *lowering, Operation operation, Rounding rounding, const Real *a,
                           const Real *b) {
  const Term is_loose = either(lowering, is_bracketed(lowering, a), is_bracketed(lowering, b));
  const Term lefts[] = {a->low, a->high}, rights[] = {b->low, b->high};
  Term best = NO_TERM;
  for (int i = 0; i < 2 - term_same(a->low, a->high); i++) {
    for (int j = 0; j < 2 - term_same(b->low, b->high); j++) {
      const Term corner = apply(lowering, operation, rounding, lefts[i], rights[j]);
      undefined_where(lowering, term_and(lowering->terms, is_loose, float_is_nan(lowering->terms, corner)),
                      BRACKETED);
      if (!best.id)
        best = corner;
      else
        best = term_ite(lowering->terms,
                        rounding == ROUND_DOWN ? less(lowering, corner, best) : less(lowering, best, corner),
                        corner, best);
    }
  }
  return best;
}

/* A bracket that ends at zero lies on one side of it, and a quotient takes the sign of its infinity from
 * that end. */
static const Real *as_divisor(Lowering *lowering, const Real *a) {
  if (term_same(a->low, a->high)) return a;
  Terms *terms = lowering->terms;
  const Term zero = term_constant(terms, width_of(lowering, a), 0);
  return real_new(lowering, (Real){.low = term_ite(terms, float_is_zero(terms, a->low), zero, a->low),
                                   .high = term_ite(terms, float_is_zero(terms, a->high),
                                                    float_negate(terms, zero), a->high)});
}

static Real *bracket(Lowering *lowering, Operation operation, const Real *a, const Real *b) {
  const unsigned width = MAX(NARROWEST_BRACKET, MAX(width_of(lowering, a), b ? width_of(lowering, b) : 0));
  a = in_format(lowering, a, width);
  b = b ? in_format(lowering, b, width) : real_new(lowering, (Real){0});
  if (operation == OP_FDIV) b = as_divisor(lowering, b);
  if (operation == OP_FMUL || operation == OP_FDIV)
    return real_new(lowering, (Real){.low = extreme_corner(lowering, operation, ROUND_DOWN, a, b),
                                     .high = extreme_corner(lowering, operation, ROUND_UP, a, b)});
  Real *result = real_new(
      lowering,
      (Real){.low = apply(lowering, operation, ROUND_DOWN, a->low, operation == OP_FSUB ? b->high : b->low),
             .high = apply(lowering, operation, ROUND_UP, a->high, operation == OP_FSUB ? b->low : b->high)});
  if (term_same(a->low, a->high) && term_same(b->low, b->high)) return result;
  const Term nans_agree = term_equal(lowering->terms, float_is_nan(lowering->terms, result->low),
                                     float_is_nan(lowering->terms, result->high));
  undefined_where(lowering, term_not(lowering->terms, nans_agree), BRACKETED);
  return result;
}

static const Real *fold(Lowering *lowering, Operation operation, mpq_srcptr a, mpq_srcptr b) {
  mpq_ptr result = fraction_new(lowering);
  (operation == OP_FADD   ? mpq_add
   : operation == OP_FSUB ? mpq_sub
   : operation == OP_FMUL ? mpq_mul
                          : mpq_div)(result, a, b);
  return real_constant(lowering, result);
}

/* 0 if none holds the result. A product can have a narrower one than its factors, which must fit too. */
static unsigned exact_format(Digits result, Digits a, Digits b) {
  const unsigned width = narrowest_format(result);
  return width ? MAX(width, MAX(narrowest_format(a), narrowest_format(b))) : 0;
}

const Real *real_apply(Lowering *lowering, Operation operation, const Real *a, const Real *b) {
  const Real *zero = real_of_integer(lowering, integer_small(lowering, 0));
  if (b && a->constant && b->constant && (operation != OP_FDIV || mpq_sgn(b->constant)))
    return fold(lowering, operation, a->constant, b->constant);
  if (operation == OP_FDIV && b->constant && b->is_exact && b->digits.precision == 1 && mpq_sgn(b->constant))
    return real_apply(
        lowering, OP_FMUL, a,
        real_apply(lowering, OP_FDIV, real_of_integer(lowering, integer_small(lowering, 1)), b));
  if (operation == OP_FDIV)
    undefined_where(lowering, real_compare(lowering, RELATION_EQUAL, b, zero).maybe, "a division by zero");
  if (operation == OP_FSQRT)
    undefined_where(lowering, real_compare(lowering, RELATION_LESS, a, zero).maybe,
                    "the root of a negative number");
  const bool may_be_exact = b && operation != OP_FDIV && a->is_exact && b->is_exact;
  const Digits digits = may_be_exact ? result_digits(operation, a->digits, b->digits) : (Digits){0};
  const unsigned width = may_be_exact ? exact_format(digits, a->digits, b->digits) : 0;
  Real *result = width ? exact(lowering,
                               apply(lowering, operation, ROUND_NEAREST_EVEN,
                                     in_format(lowering, a, width)->low, in_format(lowering, b, width)->low),
                               digits)
                       : bracket(lowering, operation, a, b);
  result->operation = operation;
  result->left = a;
  result->right = b;
  return result;
}

const Real *real_negate(Lowering *lowering, const Real *a) {
  if (a->constant) return fold(lowering, OP_FSUB, fraction_new(lowering), a->constant);
  return real_new(lowering,
                  (Real){float_negate(lowering->terms, a->high), float_negate(lowering->terms, a->low),
                         .is_exact = a->is_exact, .digits = a->digits});
}

const Real *real_absolute(Lowering *lowering, const Real *a) {
  Terms *terms = lowering->terms;
  if (a->constant) return mpq_sgn(a->constant) < 0 ? real_negate(lowering, a) : a;
  const Term low = float_absolute(terms, a->low), high = float_absolute(terms, a->high);
  if (a->is_exact) return exact(lowering, low, a->digits);
  const Term zero = term_constant(terms, width_of(lowering, a), 0),
             just_below_zero = float_negate(terms, term_with(terms, OP_OR, zero, 1));
  const Term straddles = term_and(terms, less(lowering, a->low, zero), less(lowering, zero, a->high)),
             rises = less(lowering, low, high);
  return real_new(
      lowering, (Real){.low = term_ite(terms, straddles, just_below_zero, term_ite(terms, rises, low, high)),
                       .high = term_ite(terms, rises, high, low)});
}

const Real *real_choose(Lowering *lowering, Term condition, const Real *a, const Real *b) {
  const bool is_exact = a->is_exact && b->is_exact;
  const unsigned width =
      MAX(is_exact ? NARROWEST : NARROWEST_BRACKET, MAX(width_of(lowering, a), width_of(lowering, b)));
  a = in_format(lowering, a, width);
  b = in_format(lowering, b, width);
  const Digits digits = {MAX(a->digits.precision, b->digits.precision), MAX(a->digits.top, b->digits.top),
                         MIN(a->digits.bottom, b->digits.bottom)};
  return real_new(lowering, (Real){term_ite(lowering->terms, condition, a->low, b->low),
                                   term_ite(lowering->terms, condition, a->high, b->high),
                                   .is_exact = is_exact, .digits = digits});
}

bool real_is_held_by(const Real *a, unsigned width) { return a->is_exact && fits_format(a->digits, width); }

/* Rounding keeps order, so it is known wherever both ends of the bracket round alike. */
static const Real *rounded_alike(Lowering *lowering, Term low, Term high) {
  if (!term_same(low, high)) undefined_where(lowering, less(lowering, low, high), BRACKETED);
  return real_of_float(lowering, high);
}

const Real *real_round(Lowering *lowering, const Real *a, unsigned width, Rounding rounding) {
  if (a->constant) return real_of_float(lowering, round_fraction(lowering, a->constant, width, rounding));
  if (a->left && real_is_held_by(a->left, width) && (!a->right || real_is_held_by(a->right, width)))
    return real_of_float(lowering,
                         apply(lowering, a->operation, rounding, in_format(lowering, a->left, width)->low,
                               a->right ? in_format(lowering, a->right, width)->low : NO_TERM));
  return rounded_alike(lowering, convert(lowering, a->low, width, rounding),
                       convert(lowering, a->high, width, rounding));
}

const Real *real_to_whole(Lowering *lowering, const Real *a, Rounding rounding) {
  if (a->constant) a = in_format(lowering, a, MAX(NARROWEST_BRACKET, width_of(lowering, a)));
  return rounded_alike(lowering, apply(lowering, OP_FROUND, rounding, a->low, NO_TERM),
                       apply(lowering, OP_FROUND, rounding, a->high, NO_TERM));
}

static Term surely_at_most(const Lowering *lowering, const Real *a, const Real *b) {
  return float_compare(lowering->terms, OP_FLE, a->high, b->low);
}

static Term surely_less(const Lowering *lowering, const Real *a, const Real *b) {
  const Term is_open = either(lowering, is_bracketed(lowering, a), is_bracketed(lowering, b));
  return term_ite(lowering->terms, is_open, surely_at_most(lowering, a, b), less(lowering, a->high, b->low));
}

Truth real_compare(Lowering *lowering, Relation relation, const Real *a, const Real *b) {
  Terms *terms = lowering->terms;
  if (a->constant && b->constant) {
    const int order = mpq_cmp(a->constant, b->constant);
    return truth_constant(lowering, relation == RELATION_EQUAL
                                        ? !order
                                        : order < 0 || (!order && relation == RELATION_AT_MOST));
  }
  const unsigned width = MAX(width_of(lowering, a), width_of(lowering, b));
  /* No float lies strictly between a constant's two roundings. */
  const bool is_decided = (a->is_exact || a->constant) && (b->is_exact || b->constant);
  a = in_format(lowering, a, width);
  b = in_format(lowering, b, width);
  if (relation == RELATION_EQUAL && term_same(a->low, a->high) && term_same(b->low, b->high))
    return truth_of(float_compare(terms, OP_FEQ, a->low, b->low));
  const Term sure = relation == RELATION_LESS ? surely_less(lowering, a, b)
                    : relation == RELATION_AT_MOST
                        ? surely_at_most(lowering, a, b)
                        : term_and(terms, surely_at_most(lowering, a, b), surely_at_most(lowering, b, a));
  if (is_decided) return truth_of(sure);
  lowering->doubt_cause = BRACKETED;
  const Term overlap = term_and(terms, less(lowering, a->low, b->high), less(lowering, b->low, a->high));
  return (Truth){sure, either(lowering, sure, overlap)};
}
