#include "contract/print.h"
#include <float.h>
#include <math.h>
#include <string.h>

static void append_digits(GString *text, Terms *terms, Term constant, bool is_signed, int base) {
  const unsigned width = term_width(terms, constant);
  const bool is_negative = is_signed && term_is_true(terms, term_extract(terms, constant, width - 1, 1));
  mpz_t value;
  mpz_init(value);
  term_big_value(terms, is_negative ? term_unary(terms, OP_NEG, constant) : constant, value);
  g_autofree char *digits = g_malloc(mpz_sizeinbase(value, base) + 2);
  g_string_append_printf(text, "%s%s%s", is_negative ? "-" : "", base == 16 ? "0x" : "",
                         mpz_get_str(digits, base, value));
  mpz_clear(value);
}

/* With the fewest digits that read back as the same number. */
static void append_float(GString *text, uint64_t bits, bool is_single) {
  const union {
    uint64_t bits;
    float single;
    double twice;
  } pun = {bits};
  const double value = is_single ? pun.single : pun.twice;
  if (!isfinite(value)) {
    g_string_append_printf(text, "%s%s", signbit(value) ? "-" : "", isnan(value) ? "NAN" : "INFINITY");
    return;
  }
  char digits[G_ASCII_DTOSTR_BUF_SIZE], format[sizeof "%.17g"];
  for (int count = fabs(value) < DBL_MIN ? 1 : FLT_DIG; count <= DBL_DECIMAL_DIG; count++) {
    g_snprintf(format, sizeof format, "%%.%dg", count);
    const double read = g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, format, value), NULL);
    if ((is_single ? (float)read : read) == value) break;
  }
  g_string_append_printf(text, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", is_single ? "f" : "");
}

static void append_value(GString *text, Terms *terms, const Type *type, Term constant);

static void append_members(GString *text, Terms *terms, const Type *type, Term constant) {
  const Field *largest = type->fields;
  for (size_t i = 0; i < type->count; i++)
    if (type->fields[i].type->size > largest->type->size) largest = &type->fields[i];
  const char *separator = "";
  for (const Field *field = type->fields; field < type->fields + type->count; field++) {
    if (!field->type->size || (field->bit_width && !*field->name) ||
        (type->kind == TYPE_UNION && field != largest))
      continue;
    const Term bits = term_extract(terms, constant, field->bit_offset,
                                   field->bit_width ? field->bit_width : type_width(field->type));
    g_string_append(text, separator);
    separator = ", ";
    if (!*field->name) {
      append_members(text, terms, field->type, bits);
      continue;
    }
    g_string_append_printf(text, ".%s = ", field->name);
    append_value(text, terms, field->type, bits);
  }
}

static void append_elements(GString *text, Terms *terms, const Type *type, Term constant) {
  const unsigned width = type_width(type->target);
  for (size_t i = 0; i < type->count && width; i++) {
    if (i) g_string_append(text, ", ");
    append_value(text, terms, type->target, term_extract(terms, constant, i * width, width));
  }
}

static void append_value(GString *text, Terms *terms, const Type *type, Term constant) {
  uint64_t word;
  const bool is_word = term_is_constant(terms, constant, &word);
  if (type->kind == TYPE_ARRAY || type_is_record(type)) {
    g_string_append_c(text, '{');
    (type->kind == TYPE_ARRAY ? append_elements : append_members)(text, terms, type, constant);
    g_string_append_c(text, '}');
  } else if (type->kind == TYPE_FLOAT && is_word && type_float(type->size)) {
    append_float(text, word, type->size == sizeof(float));
  } else if (type->kind == TYPE_POINTER && is_word && !word) {
    g_string_append(text, "NULL");
  } else {
    append_digits(text, terms, constant, type_is_integral(type) && type->is_signed,
                  type_is_integral(type) ? 10 : 16);
  }
}

char *print_value(Terms *terms, const Type *type, Term constant) {
  GString *text = g_string_new("");
  append_value(text, terms, type, constant);
  return g_string_free(text, false);
}
