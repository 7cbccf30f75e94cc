/* Integers without overflow: each operation is done at a width that holds every result it can have. */
#include "contract/lower/private.h"

enum { WIDTH_LIMIT = 4096, MACHINE_WORD = 32, LARGEST_VARIABLE_SHIFT = 64 };

static void clear_number(void *number) { mpz_clear(number); }

mpz_ptr number_new(Lowering *lowering) {
  mpz_ptr number = arena_allocate(lowering->scratch, sizeof(mpz_t));
  mpz_init(number);
  return arena_adopt(lowering->scratch, number, clear_number);
}

static mpz_srcptr compute(Lowering *lowering, void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr),
                          mpz_srcptr a, mpz_srcptr b) {
  mpz_ptr result = number_new(lowering);
  operation(result, a, b);
  return result;
}

static mpz_srcptr small(Lowering *lowering, long value) {
  mpz_ptr number = number_new(lowering);
  mpz_set_si(number, value);
  return number;
}

static mpz_srcptr negated(Lowering *lowering, mpz_srcptr a) {
  return compute(lowering, mpz_sub, small(lowering, 0), a);
}
static mpz_srcptr lesser(mpz_srcptr a, mpz_srcptr b) { return mpz_cmp(a, b) < 0 ? a : b; }
static mpz_srcptr greater(mpz_srcptr a, mpz_srcptr b) { return mpz_cmp(a, b) > 0 ? a : b; }

/* Without a sign bit. */
static unsigned bits_in(mpz_srcptr value) {
  if (!mpz_sgn(value)) return 0;
  const unsigned length = (unsigned)mpz_sizeinbase(value, 2);
  return length - (mpz_sgn(value) < 0 && mpz_scan1(value, 0) == length - 1);
}

unsigned width_for(mpz_srcptr least, mpz_srcptr most) {
  const unsigned bits = MAX(bits_in(least), bits_in(most));
  return mpz_sgn(least) < 0 ? bits + 1 : MAX(bits, 1);
}

static const Integer *integer_new(Lowering *lowering, Term term, mpz_srcptr least, mpz_srcptr most) {
  const Integer integer = {.term = term, .least = least, .most = most};
  return arena_copy(lowering->scratch, &integer, sizeof integer);
}

static unsigned checked_width(Lowering *lowering, mpz_srcptr least, mpz_srcptr most) {
  const unsigned width = width_for(least, most);
  if (width > WIDTH_LIMIT) lower_lack(lowering, "an integer of more than %d bits", WIDTH_LIMIT);
  return width;
}

const Integer *integer_constant(Lowering *lowering, mpz_srcptr value) {
  return integer_new(lowering,
                     term_big_constant(lowering->terms, checked_width(lowering, value, value), value), value,
                     value);
}

const Integer *integer_small(Lowering *lowering, long value) {
  return integer_constant(lowering, small(lowering, value));
}

static mpz_srcptr limit(Lowering *lowering, unsigned width, bool is_signed, bool is_largest) {
  mpz_ptr value = number_new(lowering);
  if (is_signed || is_largest) mpz_setbit(value, width - is_signed);
  if (is_largest)
    mpz_sub_ui(value, value, 1);
  else
    mpz_neg(value, value);
  return value;
}

const Integer *integer_limit(Lowering *lowering, unsigned width, bool is_signed, bool is_largest) {
  return integer_constant(lowering, limit(lowering, width, is_signed, is_largest));
}

const Integer *integer_within(Lowering *lowering, Term bits, mpz_srcptr least, mpz_srcptr most) {
  if (!mpz_cmp(least, most)) return integer_constant(lowering, least);
  const unsigned width = term_width(lowering->terms, bits);
  uint64_t word;
  if (width > 64 || !term_is_constant(lowering->terms, bits, &word))
    return integer_new(lowering, bits, least, most);
  mpz_ptr value = number_new(lowering);
  if (mpz_sgn(least) < 0)
    mpz_set_si(value, word_signed(word, width));
  else
    mpz_set_ui(value, word);
  return integer_constant(lowering, value);
}

const Integer *integer_of_bits(Lowering *lowering, Term bits, bool is_signed) {
  const unsigned width = term_width(lowering->terms, bits);
  return integer_within(lowering, bits, limit(lowering, width, is_signed, false),
                        limit(lowering, width, is_signed, true));
}

Term integer_bits(const Lowering *lowering, const Integer *a, unsigned width) {
  return term_resize(lowering->terms, a->term, width, integer_is_signed(a));
}

/* Keeps to an operand's own width where that is no more than a machine would use, so that the term is the one
 * that compiled code builds. */
static unsigned working_width(const Lowering *lowering, unsigned needed, const Integer *a, const Integer *b) {
  const unsigned natural = (needed + MACHINE_WORD - 1) / MACHINE_WORD * MACHINE_WORD;
  const unsigned widths[] = {term_width(lowering->terms, a->term), term_width(lowering->terms, b->term)};
  for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
    if (widths[i] <= natural) needed = MAX(needed, widths[i]);
  return needed;
}

static unsigned common_width(const Lowering *lowering, const Integer *a, const Integer *b) {
  return working_width(lowering, width_for(lesser(a->least, b->least), greater(a->most, b->most)), a, b);
}

static Term apply_at(const Lowering *lowering, Operation operation, unsigned width, const Integer *a,
                     const Integer *b) {
  return term_binary(lowering->terms, operation, integer_bits(lowering, a, width),
                     integer_bits(lowering, b, width));
}

/* For an operation whose low bits depend only on its operands' low bits. */
static const Integer *apply_modular(Lowering *lowering, Operation operation, const Integer *a,
                                    const Integer *b, mpz_srcptr least, mpz_srcptr most) {
  const unsigned width = working_width(lowering, checked_width(lowering, least, most), a, b);
  return integer_within(lowering, apply_at(lowering, operation, width, a, b), least, most);
}

static const Integer *add(Lowering *lowering, const Integer *a, const Integer *b) {
  return apply_modular(lowering, OP_ADD, a, b, compute(lowering, mpz_add, a->least, b->least),
                       compute(lowering, mpz_add, a->most, b->most));
}

/* Constants are gathered, so that the length of 0 .. n - 1 is n itself. */
static const Integer *add_constant(Lowering *lowering, const Integer *a, const Integer *constant) {
  const Integer *origin = a->origin ? a->origin : a,
                *offset = a->origin ? add(lowering, a->offset, constant) : constant;
  if (!mpz_sgn(offset->least)) return origin;
  Integer *sum = arena_copy(lowering->scratch, add(lowering, origin, offset), sizeof *sum);
  if (!integer_is_constant(sum)) *sum = (Integer){sum->term, sum->least, sum->most, origin, offset};
  return sum;
}

static const Integer *subtract(Lowering *lowering, const Integer *a, const Integer *b) {
  if (integer_is_constant(b))
    return add_constant(lowering, a, integer_constant(lowering, negated(lowering, b->least)));
  return apply_modular(lowering, OP_SUB, a, b, compute(lowering, mpz_sub, a->least, b->most),
                       compute(lowering, mpz_sub, a->most, b->least));
}

/* With OP_SHL, `least` and `most` are the powers of two that `b` stands for. */
static const Integer *multiply(Lowering *lowering, Operation operation, const Integer *a, const Integer *b,
                               mpz_srcptr least, mpz_srcptr most) {
  mpz_srcptr p = compute(lowering, mpz_mul, a->least, least), q = compute(lowering, mpz_mul, a->least, most);
  mpz_srcptr r = compute(lowering, mpz_mul, a->most, least), s = compute(lowering, mpz_mul, a->most, most);
  return apply_modular(lowering, operation, a, b, lesser(lesser(p, q), lesser(r, s)),
                       greater(greater(p, q), greater(r, s)));
}

static mpz_srcptr largest_magnitude(Lowering *lowering, const Integer *a) {
  return greater(negated(lowering, a->least), a->most);
}

static const Integer *divide(Lowering *lowering, const Integer *a, const Integer *b) {
  const unsigned width = common_width(lowering, a, b);
  const bool is_signed = integer_is_signed(a) || integer_is_signed(b);
  mpz_srcptr zero = small(lowering, 0), divisor = greater(b->least, small(lowering, 1));
  mpz_srcptr most = integer_is_signed(b) ? largest_magnitude(lowering, a)
                                         : compute(lowering, mpz_tdiv_q, greater(a->most, zero), divisor);
  mpz_srcptr least = integer_is_signed(b) ? negated(lowering, most)
                                          : compute(lowering, mpz_tdiv_q, lesser(a->least, zero), divisor);
  Term quotient = apply_at(lowering, is_signed ? OP_SDIV : OP_UDIV, width, a, b);
  if (width_for(least, most) > width) {
    /* Only the most negative number, divided by -1, wraps. */
    const Term wraps = term_and(
        lowering->terms, integer_compare(lowering, RELATION_EQUAL, a, integer_constant(lowering, a->least)),
        integer_compare(lowering, RELATION_EQUAL, b, integer_small(lowering, -1)));
    quotient = term_ite(lowering->terms, wraps, term_big_constant(lowering->terms, width + 1, most),
                        term_resize(lowering->terms, quotient, width + 1, true));
  }
  return integer_within(lowering, quotient, least, most);
}

static const Integer *take_remainder(Lowering *lowering, const Integer *a, const Integer *b) {
  const bool is_signed = integer_is_signed(a) || integer_is_signed(b);
  mpz_srcptr zero = small(lowering, 0),
             bound = greater(compute(lowering, mpz_sub, largest_magnitude(lowering, b), small(lowering, 1)),
                             zero);
  return integer_within(
      lowering, apply_at(lowering, is_signed ? OP_SREM : OP_UREM, common_width(lowering, a, b), a, b),
      greater(lesser(a->least, zero), negated(lowering, bound)), lesser(greater(a->most, zero), bound));
}

static const Integer *apply_bitwise(Lowering *lowering, Operation operation, const Integer *a,
                                    const Integer *b) {
  if (operation == OP_AND && !(integer_is_signed(a) && integer_is_signed(b)))
    return apply_modular(lowering, operation, a, b, small(lowering, 0),
                         integer_is_signed(a)   ? b->most
                         : integer_is_signed(b) ? a->most
                                                : lesser(a->most, b->most));
  const unsigned width = width_for(lesser(a->least, b->least), greater(a->most, b->most));
  const bool is_signed = integer_is_signed(a) || integer_is_signed(b);
  return apply_modular(lowering, operation, a, b, limit(lowering, width, is_signed, false),
                       limit(lowering, width, is_signed, true));
}

static mpz_srcptr power_of_two(Lowering *lowering, mpz_srcptr exponent) {
  mpz_ptr power = number_new(lowering);
  mpz_setbit(power, mpz_sgn(exponent) < 0                   ? 0
                    : mpz_cmp_ui(exponent, WIDTH_LIMIT) > 0 ? WIDTH_LIMIT
                                                            : mpz_get_ui(exponent));
  return power;
}

static const Integer *shift_left(Lowering *lowering, const Integer *a, const Integer *distance) {
  const Integer *largest =
      integer_is_constant(distance) ? distance : integer_small(lowering, LARGEST_VARIABLE_SHIFT);
  undefined_where(lowering, integer_compare(lowering, RELATION_LESS, largest, distance),
                  "a shift by more than 64 bits");
  return multiply(lowering, OP_SHL, a, distance,
                  power_of_two(lowering, lesser(distance->least, largest->most)),
                  power_of_two(lowering, lesser(distance->most, largest->most)));
}

static const Integer *shift_right(Lowering *lowering, const Integer *a, const Integer *distance) {
  mpz_srcptr near = power_of_two(lowering, distance->least), far = power_of_two(lowering, distance->most);
  const unsigned width =
      working_width(lowering, MAX(width_for(a->least, a->most), bits_in(distance->most)), a, distance);
  return integer_within(lowering,
                        apply_at(lowering, integer_is_signed(a) ? OP_ASHR : OP_LSHR, width, a, distance),
                        compute(lowering, mpz_fdiv_q, a->least, integer_is_signed(a) ? near : far),
                        compute(lowering, mpz_fdiv_q, a->most, mpz_sgn(a->most) < 0 ? far : near));
}

static const Integer *fold(Lowering *lowering, Operation operation, mpz_srcptr a, mpz_srcptr b) {
  static void (*const FOLDS[OP_COUNT])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {[OP_SDIV] = mpz_tdiv_q,
                                                                           [OP_SREM] = mpz_tdiv_r,
                                                                           [OP_AND] = mpz_and,
                                                                           [OP_OR] = mpz_ior,
                                                                           [OP_XOR] = mpz_xor};
  return FOLDS[operation] && mpz_sgn(b)
             ? integer_constant(lowering, compute(lowering, FOLDS[operation], a, b))
             : NULL;
}

const Integer *integer_apply(Lowering *lowering, Operation operation, const Integer *a, const Integer *b) {
  const Integer *folded =
      integer_is_constant(a) && integer_is_constant(b) ? fold(lowering, operation, a->least, b->least) : NULL;
  if (folded) return folded;
  if (operation == OP_SDIV || operation == OP_SREM)
    undefined_where(lowering, integer_compare(lowering, RELATION_EQUAL, b, integer_small(lowering, 0)),
                    "a division by zero");
  if (operation == OP_SHL || operation == OP_ASHR)
    undefined_where(lowering, integer_compare(lowering, RELATION_LESS, b, integer_small(lowering, 0)),
                    "a shift by a negative distance");
  switch (operation) {
  case OP_ADD:
    return integer_is_constant(b)   ? add_constant(lowering, a, b)
           : integer_is_constant(a) ? add_constant(lowering, b, a)
                                    : add(lowering, a, b);
  case OP_SUB: return subtract(lowering, a, b);
  case OP_MUL: return multiply(lowering, OP_MUL, a, b, b->least, b->most);
  case OP_SDIV: return divide(lowering, a, b);
  case OP_SREM: return take_remainder(lowering, a, b);
  case OP_SHL: return shift_left(lowering, a, b);
  case OP_ASHR: return shift_right(lowering, a, b);
  default: return apply_bitwise(lowering, operation, a, b);
  }
}

const Integer *integer_plus(Lowering *lowering, const Integer *a, long constant) {
  return add_constant(lowering, a, integer_small(lowering, constant));
}
const Integer *integer_negate(Lowering *lowering, const Integer *a) {
  return subtract(lowering, integer_small(lowering, 0), a);
}

const Integer *integer_choose(Lowering *lowering, Term condition, const Integer *a, const Integer *b) {
  if (term_is_true(lowering->terms, condition)) return a;
  if (term_is_false(lowering->terms, condition)) return b;
  const unsigned width = common_width(lowering, a, b);
  return integer_within(lowering,
                        term_ite(lowering->terms, condition, integer_bits(lowering, a, width),
                                 integer_bits(lowering, b, width)),
                        lesser(a->least, b->least), greater(a->most, b->most));
}

const Integer *integer_extreme(Lowering *lowering, const Integer *a, const Integer *b, bool is_maximum) {
  if (mpz_cmp(a->most, b->least) <= 0) return is_maximum ? b : a;
  if (mpz_cmp(b->most, a->least) <= 0) return is_maximum ? a : b;
  const Integer *chosen = integer_choose(lowering, integer_compare(lowering, RELATION_LESS, a, b),
                                         is_maximum ? b : a, is_maximum ? a : b);
  if (integer_is_constant(chosen) || chosen == a || chosen == b) return chosen;
  mpz_srcptr (*const pick)(mpz_srcptr, mpz_srcptr) = is_maximum ? greater : lesser;
  return integer_within(lowering, chosen->term, pick(a->least, b->least), pick(a->most, b->most));
}

const Integer *integer_wrap(Lowering *lowering, const Integer *a, unsigned width, bool is_signed) {
  const bool fits = mpz_cmp(a->least, limit(lowering, width, is_signed, false)) >= 0 &&
                    mpz_cmp(a->most, limit(lowering, width, is_signed, true)) <= 0;
  return fits ? a : integer_of_bits(lowering, integer_bits(lowering, a, width), is_signed);
}

Term integer_compare(Lowering *lowering, Relation relation, const Integer *a, const Integer *b) {
  if (mpz_cmp(a->most, b->least) < 0) return term_truth(lowering->terms, relation != RELATION_EQUAL);
  if (mpz_cmp(a->least, b->most) > 0) return term_truth(lowering->terms, false);
  const bool is_signed = integer_is_signed(a) || integer_is_signed(b);
  const Operation operation = relation == RELATION_EQUAL  ? OP_EQ
                              : relation == RELATION_LESS ? (is_signed ? OP_SLT : OP_ULT)
                                                          : (is_signed ? OP_SLE : OP_ULE);
  return apply_at(lowering, operation, common_width(lowering, a, b), a, b);
}
