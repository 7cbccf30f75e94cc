/* ACSL's arithmetic never wraps, so a bit-vector is said as any integer that is congruent to it, and gets a
 * cast only where its exact value matters and that integer's range is too wide. */
#include "contract/floats.h"
#include "contract/print/private.h"
#include <math.h>
#include <string.h>

enum { SMALLEST_HEXADECIMAL = 256 };

static Phrase ranged(Phrase number, Range range) {
  number.range = range;
  number.type = NULL;
  return number;
}

Phrase say_number(Printer *printer, Integer value) {
  const Natural magnitude = (Natural)integer_magnitude(value);
  const char *sign = value < 0 ? "-" : "";
  const Level level = value < 0 ? LEVEL_PREFIX : LEVEL_ATOM;
  return ranged(magnitude >> 64
                    ? phrase(printer, level, "%s0x%" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", sign,
                             (guint64)(magnitude >> 64), (guint64)magnitude)
                    : phrase(printer, level, "%s%" G_GUINT64_FORMAT, sign, (guint64)magnitude),
                (Range){value, value});
}

static Phrase say_constant(Printer *printer, Term constant, bool is_signed) {
  const unsigned width = term_width(printer->terms, constant);
  const Term wide = term_resize(printer->terms, constant, MAX(width, 128), is_signed);
  uint64_t low, high;
  term_is_constant(printer->terms, term_extract(printer->terms, wide, 0, 64), &low);
  term_is_constant(printer->terms, term_extract(printer->terms, wide, 64, 64), &high);
  const Term core = term_resize(printer->terms, term_extract(printer->terms, wide, 0, RANGE_BITS),
                                MAX(width, 128), is_signed);
  if (term_same(core, wide)) return say_number(printer, (Integer)((Natural)high << 64 | low));
  return phrase(printer, LEVEL_PREFIX, "%s",
                (char *)arena_adopt(printer->arena,
                                    print_value(printer->terms, type_integer(8, is_signed), constant),
                                    g_free));
}

static Phrase say_mask(Printer *printer, Phrase number) {
  if (number.range.least != number.range.most || number.range.least < SMALLEST_HEXADECIMAL - 1 ||
      number.range.least >> 64)
    return number;
  return ranged(phrase(printer, LEVEL_ATOM, "0x%" G_GINT64_MODIFIER "x", (guint64)number.range.least),
                number.range);
}

static Phrase power_of_two(Printer *printer, unsigned exponent) {
  return exponent < RANGE_BITS ? say_number(printer, integer_power(exponent))
                               : phrase(printer, LEVEL_SHIFT, "1 << %u", exponent);
}

static Phrase wrap(Printer *printer, Phrase number, unsigned width, bool is_signed) {
  if (range_fits(number.range, width, is_signed)) return number;
  const Range range = range_wrap(number.range, width, is_signed);
  const Type *type = width % 8 ? NULL : type_integer(width / 8, is_signed);
  if (type)
    return ranged(
        phrase(printer, LEVEL_PREFIX, "(%s)%s", type->spelling, enclosed(printer, number, LEVEL_PREFIX)),
        range);
  const Phrase half = power_of_two(printer, width - 1);
  const Phrase mask = width < RANGE_BITS ? say_mask(printer, say_number(printer, integer_power(width) - 1))
                                         : phrase(printer, LEVEL_SUM, "(1 << %u) - 1", width);
  if (!is_signed) return ranged(phrase_infix(printer, number, "&", mask, LEVEL_BITWISE), range);
  const Phrase raised =
      phrase_infix(printer, phrase_infix(printer, number, "+", half, LEVEL_SUM), "&", mask, LEVEL_BITWISE);
  return ranged(phrase_infix(printer, raised, "-", half, LEVEL_SUM), range);
}

Phrase say_integer(Printer *printer, Term term, bool is_signed) {
  if (is_operation(printer, term, OP_CONSTANT)) return say_constant(printer, term, is_signed);
  return wrap(printer, say_congruent(printer, term), term_width(printer->terms, term), is_signed);
}

bool reads_as_signed(Printer *printer, Term term) { return say_congruent(printer, term).range.least < 0; }

static Phrase choice(Printer *printer, Phrase condition, Phrase then, Phrase otherwise) {
  return ranged(phrase(printer, LEVEL_CHOICE, "%s ? %s : %s", enclosed(printer, condition, LEVEL_OR),
                       enclosed(printer, then, LEVEL_OR), enclosed(printer, otherwise, LEVEL_CHOICE)),
                range_join(then.range, otherwise.range));
}

static Phrase say_sum(Printer *printer, Term term) {
  const Phrase a = say_congruent(printer, operand(printer, term, 0));
  Phrase b = say_congruent(printer, operand(printer, term, 1));
  bool subtracts = is_operation(printer, term, OP_SUB);
  if (b.range.least == b.range.most && b.range.least < 0) {
    b = say_number(printer, -b.range.least);
    subtracts = !subtracts;
  }
  return ranged(phrase_infix(printer, a, subtracts ? "-" : "+", b, LEVEL_SUM),
                range_add(a.range, subtracts ? range_negate(b.range) : b.range));
}

static Phrase say_bitwise(Printer *printer, Term term) {
  const Operation operation = term_operation(printer->terms, term);
  const Term right = operand(printer, term, 1);
  const Phrase a = say_congruent(printer, operand(printer, term, 0));
  const bool takes_mask = is_operation(printer, right, OP_CONSTANT) &&
                          (a.range.least >= 0 || term_width(printer->terms, term) < 32);
  const Phrase b =
      say_mask(printer, takes_mask ? say_integer(printer, right, false) : say_congruent(printer, right));
  const Range both = range_join(a.range, b.range);
  Range range = RANGE_ALL;
  if (range_is_bounded(both) && !range_is_empty(both)) {
    const Integer span = integer_power(integer_bits(MAX(both.most, -both.least - 1)));
    range = (Range){both.least < 0 ? -span : 0, span - 1};
  }
  if (operation == OP_AND && a.range.least >= 0) range = range_meet(range, (Range){0, a.range.most});
  if (operation == OP_AND && b.range.least >= 0) range = range_meet(range, (Range){0, b.range.most});
  return ranged(phrase_infix(printer, a,
                             operation == OP_AND  ? "&"
                             : operation == OP_OR ? "|"
                                                  : "^",
                             b, LEVEL_BITWISE),
                range);
}

/* A term's division is total, and ACSL's is not. */
static Phrase say_division(Printer *printer, Term term) {
  Terms *terms = printer->terms;
  const Operation operation = term_operation(terms, term);
  const bool is_signed = operation == OP_SDIV || operation == OP_SREM,
             is_remainder = operation == OP_UREM || operation == OP_SREM;
  const Term dividend = operand(printer, term, 0), divisor = operand(printer, term, 1);
  const Phrase a = say_integer(printer, dividend, is_signed), b = say_integer(printer, divisor, is_signed);
  const Range toward_zero = range_join(a.range, (Range){0, 0}),
              divisors = range_join(b.range, range_negate(b.range));
  Range range = b.range.least < 0 ? range_join(a.range, range_negate(a.range)) : toward_zero;
  if (is_remainder)
    range = range_meet(toward_zero, range_join(range_add(divisors, (Range){1, -1}), (Range){0, 0}));
  else if (b.range.least > 0 && range_is_bounded(range))
    range = (Range){range.least / b.range.least, range.most / b.range.least};
  const Phrase defined = ranged(phrase_infix(printer, a, is_remainder ? "%" : "/", b, LEVEL_PRODUCT), range);
  const Term by_zero = term_with(terms, OP_EQ, divisor, 0);
  if (term_is_false(terms, by_zero)) return defined;
  const Phrase all_ones =
      say_integer(printer, term_not(terms, term_constant(terms, term_width(terms, term), 0)), is_signed);
  const Phrase otherwise =
      is_remainder ? a
      : a.range.least < 0
          ? choice(printer, phrase_infix(printer, a, "<", say_number(printer, 0), LEVEL_COMPARISON),
                   say_number(printer, 1), all_ones)
          : all_ones;
  return choice(printer, say_predicate(printer, by_zero, false), defined, otherwise);
}

static Phrase say_shift(Printer *printer, Term term) {
  Terms *terms = printer->terms;
  const Operation operation = term_operation(terms, term);
  const unsigned width = term_width(terms, term);
  const Phrase a = operation == OP_SHL
                       ? say_congruent(printer, operand(printer, term, 0))
                       : say_integer(printer, operand(printer, term, 0), operation == OP_ASHR);
  const Phrase distance = say_integer(printer, operand(printer, term, 1), false);
  if (operation != OP_SHL)
    return ranged(phrase_infix(printer, a, ">>", distance, LEVEL_SHIFT), range_join(a.range, (Range){0, 0}));
  if (width > 64 && distance.range.most > 64) return phrase_fail(printer);
  const Range factors = {1, integer_power((unsigned)MIN(distance.range.most, MIN(width - 1, 64)))};
  const Phrase shifted =
      ranged(phrase_infix(printer, a, "<<", distance, LEVEL_SHIFT), range_multiply(a.range, factors));
  if (distance.range.most < width) return shifted;
  return choice(printer, phrase_infix(printer, distance, "<", say_number(printer, width), LEVEL_COMPARISON),
                shifted, say_number(printer, 0));
}

static Phrase say_concatenation(Printer *printer, Term term) {
  const unsigned split = term_width(printer->terms, operand(printer, term, 1));
  const Phrase high = say_congruent(printer, operand(printer, term, 0)),
               low = say_integer(printer, operand(printer, term, 1), false);
  const Phrase scale = power_of_two(printer, split);
  const Phrase raised =
      high.range.least == high.range.most && range_is_bounded(range_multiply(high.range, scale.range))
          ? say_number(printer, high.range.least * scale.range.least)
          : ranged(phrase_infix(printer, high, "*", scale, LEVEL_PRODUCT),
                   range_multiply(high.range, scale.range));
  return low.range.most
             ? ranged(phrase_infix(printer, raised, "+", low, LEVEL_SUM), range_add(raised.range, low.range))
             : raised;
}

static Phrase say_length(Printer *printer, Term first) {
  Terms *terms = printer->terms;
  const Term index = operand(printer, first, 0), body = operand(printer, first, 2);
  const Term byte = is_operation(printer, body, OP_EQ) && term_is_false(terms, operand(printer, body, 1))
                        ? operand(printer, body, 0)
                        : index;
  if (!is_operation(printer, byte, OP_READ) ||
      !term_is_false(terms, term_not(terms, operand(printer, first, 1))) ||
      term_width(terms, index) != term_width(terms, operand(printer, byte, 0)))
    return phrase_fail(printer);
  const Term start = term_sub(terms, operand(printer, byte, 0), index);
  const Phrase string = term_depends_on(terms, start, index) ? (Phrase){0} : name_pointer(printer, start);
  const bool is_after = term_array(terms, byte).id == printer->contract->after.id;
  if (!string.text || (!is_after && term_array(terms, byte).id != printer->contract->before.id))
    return phrase_fail(printer);
  const char *label = is_after == printer->is_after ? "" : is_after ? "{Post}" : "{Pre}";
  return ranged(phrase(printer, LEVEL_ATOM, "strlen%s(%s)", label, string.text),
                range_of_width(term_width(terms, first), false));
}

static Phrase say_address(Printer *printer, Phrase pointer, unsigned width) {
  return ranged(phrase(printer, LEVEL_PREFIX, "(unsigned long)%s", enclosed(printer, pointer, LEVEL_PREFIX)),
                range_of_width(width, false));
}

static Phrase say_variable(Printer *printer, Term variable) {
  const unsigned width = term_width(printer->terms, variable);
  for (size_t i = 0; i < printer->bound->len; i++)
    if (term_same(variable, g_array_index(printer->bound, Term, i)))
      return ranged(phrase(printer, LEVEL_ATOM, "%s", bound_name(printer, i)), range_of_width(width, false));
  const Phrase pointer = name_pointer(printer, variable);
  return pointer.text ? say_address(printer, pointer, width) : phrase_fail(printer);
}

static Phrase say_operation(Printer *printer, Term term) {
  const Operation operation = term_operation(printer->terms, term);
  switch (operation) {
  case OP_VARIABLE: return say_variable(printer, term);
  case OP_NOT:
  case OP_NEG: {
    const Phrase a = say_congruent(printer, operand(printer, term, 0));
    const Integer shift = operation == OP_NOT ? -1 : 0;
    return ranged(phrase(printer, LEVEL_PREFIX, "%c%s", shift ? '~' : '-',
                         enclosed(printer, a, *a.text == '-' ? LEVEL_ATOM : LEVEL_PREFIX)),
                  range_add(range_negate(a.range), (Range){shift, shift}));
  }
  case OP_ADD:
  case OP_SUB: return say_sum(printer, term);
  case OP_MUL: {
    const Phrase a = say_congruent(printer, operand(printer, term, 0)),
                 b = say_congruent(printer, operand(printer, term, 1));
    return ranged(phrase_infix(printer, a, "*", b, LEVEL_PRODUCT), range_multiply(a.range, b.range));
  }
  case OP_UDIV:
  case OP_SDIV:
  case OP_UREM:
  case OP_SREM: return say_division(printer, term);
  case OP_AND:
  case OP_OR:
  case OP_XOR: return say_bitwise(printer, term);
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR: return say_shift(printer, term);
  case OP_ITE:
    return choice(printer, say_predicate(printer, operand(printer, term, 0), true),
                  say_congruent(printer, operand(printer, term, 1)),
                  say_congruent(printer, operand(printer, term, 2)));
  case OP_EXTRACT: {
    const Phrase whole = say_congruent(printer, operand(printer, term, 0));
    const unsigned lowest = term_lowest_bit(printer->terms, term);
    return lowest ? ranged(phrase_infix(printer, whole, ">>", say_number(printer, lowest), LEVEL_SHIFT),
                           range_shift(whole.range, lowest))
                  : whole;
  }
  case OP_CONCAT: return say_concatenation(printer, term);
  case OP_ZEXT:
  case OP_SEXT: return say_integer(printer, operand(printer, term, 0), operation == OP_SEXT);
  case OP_FIRST: return say_length(printer, term);
  default: return phrase_fail(printer);
  }
}

Phrase say_congruent(Printer *printer, Term term) {
  const unsigned width = term_width(printer->terms, term);
  if (!printer_step(printer)) return phrase_fail(printer);
  if (is_operation(printer, term, OP_CONSTANT)) return say_constant(printer, term, width > 8);
  const Phrase object = name_bits(printer, term);
  if (object.text && object.type->kind == TYPE_POINTER) return say_address(printer, object, width);
  if (object.text)
    return type_is_integral(object.type)
               ? ranged(object, range_of_width(type_width(object.type), object.type->is_signed))
               : phrase_fail(printer);
  if (width > 1 || is_operation(printer, term, OP_EXTRACT)) return say_operation(printer, term);
  return choice(printer, say_predicate(printer, term, true), say_number(printer, 1), say_number(printer, 0));
}

static Phrase rounded(Printer *printer, const Type *type, Phrase real) {
  return phrase(printer, LEVEL_PREFIX, "(%s)%s", type->spelling, enclosed(printer, real, LEVEL_PREFIX));
}

/* Decimal digits stand for a real number, so a double that they only approach needs a cast. */
static Phrase say_float_constant(Printer *printer, const Type *type, Term constant) {
  enum { EXACT_BINARY_PLACES = 8, EXACT_DIGITS = 14 };
  const char *digits = arena_adopt(printer->arena, print_value(printer->terms, type, constant), g_free);
  if (strstr(digits, "NAN")) return phrase(printer, LEVEL_ATOM, "\\NaN");
  if (strstr(digits, "INF"))
    return phrase(printer, LEVEL_ATOM, "\\%s_infinity", *digits == '-' ? "minus" : "plus");
  const double scaled = ldexp(g_ascii_strtod(digits, NULL), EXACT_BINARY_PLACES);
  const bool is_exact = type->size == sizeof(float) ||
                        (scaled == trunc(scaled) && strlen(digits) <= EXACT_DIGITS && !strchr(digits, 'e'));
  const Phrase number = phrase(printer, LEVEL_PREFIX, "%s", digits);
  return is_exact ? number : rounded(printer, type, number);
}

Phrase say_float(Printer *printer, Term term) {
  Terms *terms = printer->terms;
  const Type *type = type_float(term_width(terms, term) / 8);
  const Operation operation = term_operation(terms, term);
  if (!printer_step(printer) || !type) return phrase_fail(printer);
  if (operation == OP_CONSTANT) return say_float_constant(printer, type, term);
  const Phrase object = name_object(printer, term);
  if (object.text) return object.type->kind == TYPE_FLOAT ? object : phrase_fail(printer);
  if (operation == OP_ITE)
    return choice(printer, say_predicate(printer, operand(printer, term, 0), true),
                  say_float(printer, operand(printer, term, 1)),
                  say_float(printer, operand(printer, term, 2)));
  if (operation < OP_FADD || operation > OP_FROM_UNSIGNED || term_rounding(terms, term) != ROUND_NEAREST_EVEN)
    return phrase_fail(printer);
  const Term first = operand(printer, term, 0);
  if (operation >= OP_FROM_SIGNED)
    return rounded(printer, type, say_integer(printer, first, operation == OP_FROM_SIGNED));
  if (operation == OP_FCONVERT)
    return term_width(terms, first) < type_width(type) ? say_float(printer, first)
                                                       : rounded(printer, type, say_float(printer, first));
  if (operation > OP_FDIV) return phrase_fail(printer);
  const Term second = operand(printer, term, 1);
  if (operation == OP_FDIV && !term_is_false(terms, float_is_zero(terms, second)))
    return phrase_fail(printer);
  const char *symbol = operation == OP_FADD   ? "+"
                       : operation == OP_FSUB ? "-"
                       : operation == OP_FMUL ? "*"
                                              : "/";
  return rounded(printer, type,
                 phrase_infix(printer, say_float(printer, first), symbol, say_float(printer, second),
                              operation < OP_FMUL ? LEVEL_SUM : LEVEL_PRODUCT));
}
