/* What the encodings of integers and of floats as numbers share. */
#pragma once
#include "logic/solver/outline_private.h"

/* An integer expression that is congruent to a line's value modulo 2^width. It is reduced only where a
 * comparison, division or extension needs the value itself, and its range does not show that it is that. */
typedef struct {
  const char *text;
  Range range;
} Expression;

typedef struct {
  const char *value, *is_finite, *is_nan;
} FloatView;

typedef struct {
  Expression congruent, exact[2]; /* read as unsigned and as signed, once needed */
  const char *truth;              /* for a width of 1 */
  FloatView as_float;             /* once needed */
  bool needs_bits, needs_float;
} Encoding;

typedef struct {
  const Outline *outline;
  Arena *arena;
  GString *script;
  Encoding *encodings; /* by line */
  GHashTable *names;   /* of the expressions that have one */
  unsigned name_count;
} Encoder;

#define TEXT(encoder, ...) arena_printf((encoder)->arena, __VA_ARGS__)
#define STATE(encoder, format, ...)                                                                          \
  g_string_append_printf((encoder)->script, "(assert " format ")\n", __VA_ARGS__)

/* value * 2^exponent. */
const char *encoder_numeral(Encoder *encoder, const mpz_t value, unsigned exponent);
const char *encoder_power(Encoder *encoder, unsigned exponent);

const char *encoder_fresh(Encoder *encoder, const char *sort);

/* Equal expressions get one name, so that a product taken at two widths is one unknown. */
const char *encoder_name(Encoder *encoder, const char *text, const char *sort);
Expression encoder_exact(Encoder *encoder, uint32_t index, bool is_signed);

/* Marks which of its operands a line needs, given what is needed of it. */
void mark_needs(Encoder *encoder, uint32_t index);

/* The truth of a line that tests the magnitude of a float, or NULL if it is none such. */
const char *encode_float_class(Encoder *encoder, const Line *line);

/* States how the value of a float operation, which has been left free, relates to its operands. */
void encode_float(Encoder *encoder, uint32_t index);
