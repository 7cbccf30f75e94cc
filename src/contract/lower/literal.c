/* Numbers and characters as they are written. */
#include "contract/floats.h"
#include "contract/lower/private.h"
#include <stdlib.h>
#include <string.h>

enum { LARGEST_EXPONENT = 17000 };

static bool rounds_away(Rounding rounding, bool is_negative, int versus_half, bool is_odd) {
  switch (rounding) {
  case ROUND_NEAREST_EVEN: return versus_half > 0 || (!versus_half && is_odd);
  case ROUND_NEAREST_AWAY: return versus_half >= 0;
  case ROUND_DOWN: return is_negative;
  case ROUND_UP: return !is_negative;
  default: return false;
  }
}

static void scale_by_two(mpq_ptr result, mpq_srcptr value, long exponent) {
  (exponent < 0 ? mpq_div_2exp : mpq_mul_2exp)(result, value, (mp_bitcnt_t)labs(exponent));
}

Term round_fraction(Lowering *lowering, mpq_srcptr value, unsigned width, Rounding rounding) {
  if (!mpq_sgn(value)) return term_constant(lowering->terms, width, 0);
  const long precision = float_precision(width), bias = (1L << (width - precision - 1)) - 1;
  const bool is_negative = mpq_sgn(value) < 0;
  mpq_ptr scaled = fraction_new(lowering);
  long exponent = (long)mpz_sizeinbase(mpq_numref(value), 2) - (long)mpz_sizeinbase(mpq_denref(value), 2);
  scale_by_two(scaled, value, -exponent);
  exponent -= mpz_cmpabs(mpq_numref(scaled), mpq_denref(scaled)) < 0;
  exponent = MAX(exponent, 1 - bias);
  scale_by_two(scaled, value, precision - 1 - exponent);
  mpq_abs(scaled, scaled);

  /* The significand's hidden bit, and any carry out of it, add to the exponent above it. */
  mpz_ptr bits = number_new(lowering), significand = number_new(lowering), rest = number_new(lowering);
  mpz_tdiv_qr(significand, rest, mpq_numref(scaled), mpq_denref(scaled));
  mpz_mul_2exp(rest, rest, 1);
  if (mpz_sgn(rest) &&
      rounds_away(rounding, is_negative, mpz_cmp(rest, mpq_denref(scaled)), mpz_odd_p(significand)))
    mpz_add_ui(significand, significand, 1);
  mpz_set_si(bits, exponent > bias ? 2 * bias + 1 : exponent + bias - 1);
  mpz_mul_2exp(bits, bits, (mp_bitcnt_t)precision - 1);
  if (exponent <= bias)
    mpz_add(bits, bits, significand);
  else
    mpz_sub_ui(bits, bits, !rounds_away(rounding, is_negative, 1, false));
  if (is_negative) mpz_setbit(bits, width - 1);
  return term_big_constant(lowering->terms, width, bits);
}

static _Noreturn void malformed(Lowering *lowering, const char *text) {
  lower_fail(lowering, "%s is a malformed constant", text);
}

static const Value *integer_literal(Lowering *lowering, const char *text) {
  char *digits = arena_string(lowering->scratch, text), *suffix = digits + strcspn(digits, "uUlL");
  if (suffix[strspn(suffix, "uUlL")]) malformed(lowering, text);
  *suffix = 0;
  mpz_ptr value = number_new(lowering);
  if (mpz_set_str(value, digits, 0)) malformed(lowering, text);
  return integer_value(lowering, integer_constant(lowering, value));
}

/* A real constant is exact, unless a suffix makes it a float or a double. */
static const Value *real_literal(Lowering *lowering, const char *text) {
  const bool is_hexadecimal = g_ascii_tolower(text[1]) == 'x';
  const char *at = is_hexadecimal ? text + 2 : text, *point = NULL;
  char *digits = arena_allocate(lowering->scratch, strlen(text) + 1), *suffix = NULL;
  for (size_t count = 0;
       (is_hexadecimal ? g_ascii_isxdigit(*at) : g_ascii_isdigit(*at)) || (*at == '.' && !point); at++) {
    if (*at == '.')
      point = at;
    else
      digits[count++] = *at;
  }
  const bool has_exponent = g_ascii_tolower(*at) == (is_hexadecimal ? 'p' : 'e');
  long exponent = has_exponent ? strtol(at + 1, &suffix, 10) : 0;
  const char *ending = has_exponent ? suffix : at;
  mpq_ptr value = fraction_new(lowering);
  if (mpz_set_str(mpq_numref(value), digits, is_hexadecimal ? 16 : 10) || suffix == at + 1 ||
      strlen(ending) > 1 || !strchr("fFdDlL", *ending))
    malformed(lowering, text);
  if (exponent < -LARGEST_EXPONENT || exponent > LARGEST_EXPONENT)
    lower_lack(lowering, "an exponent beyond %d", LARGEST_EXPONENT);
  exponent -= (point ? at - point - 1 : 0) * (is_hexadecimal ? 4 : 1);
  mpq_ptr power = fraction_new(lowering);
  mpz_ui_pow_ui(mpq_numref(power), is_hexadecimal ? 2 : 10, (unsigned long)labs(exponent));
  (exponent < 0 ? mpq_div : mpq_mul)(value, value, power);
  const Value *real = real_value(lowering, real_constant(lowering, value));
  const char format = g_ascii_tolower(*ending);
  return format == 'f' || format == 'd'
             ? value_cast(lowering, real, (LogicType){SORT_C, type_float(format == 'f' ? 4 : 8), NULL})
             : real;
}

/* `at` is past the backslash, and is moved past the escape. */
static long escaped_character(Lowering *lowering, const char *text, const char **at) {
  static const char LETTERS[] = "abefnrtv\\'\"?", MEANINGS[] = "\a\b\033\f\n\r\t\v\\'\"?";
  const char *letter = strchr(LETTERS, **at);
  if (letter) {
    ++*at;
    return MEANINGS[letter - LETTERS];
  }
  const bool is_hexadecimal = **at == 'x';
  const char *digits = *at + is_hexadecimal;
  const long value = strtol(digits, (char **)at, is_hexadecimal ? 16 : 8);
  if (*at == digits || !g_ascii_isxdigit(*digits)) malformed(lowering, text);
  return value;
}

static const Value *character_literal(Lowering *lowering, const char *text) {
  const bool is_wide = *text != '\'';
  const char *at = strchr(text, '\'') + 1;
  long value;
  if (*at == '\\') {
    at++;
    value = escaped_character(lowering, text, &at);
  } else {
    value = is_wide ? (long)g_utf8_get_char(at) : (unsigned char)*at;
    at = is_wide ? g_utf8_find_next_char(at, NULL) : at + 1;
  }
  if (!g_str_equal(at, "'") || (!is_wide && value > UINT8_MAX)) malformed(lowering, text);
  return integer_value(lowering, integer_small(lowering, !is_wide && lowering->declarations->is_char_signed
                                                             ? word_signed((uint64_t)value, 8)
                                                             : value));
}

const Value *lower_literal(Lowering *lowering, const Token *token) {
  switch (token->kind) {
  case TOKEN_INTEGER: return integer_literal(lowering, token->text);
  case TOKEN_REAL: return real_literal(lowering, token->text);
  case TOKEN_CHARACTER: return character_literal(lowering, token->text);
  default: lower_lack(lowering, "a string constant");
  }
}
