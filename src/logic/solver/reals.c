/* Floats as real numbers. A result is anywhere within its rounding error of the true one, which is enough to
 * bound errors and ranges. Where a float's bits matter too, an unknown function gives the magnitude that they
 * stand for. */
#include "logic/solver/encoder_private.h"
#include "logic/term/apply.h"
#include "logic/term/float.h"
#include "logic/term/float_facts.h"

/* No error is taken to be smaller than 2 to the minus this, to keep numerals short. */
enum { FINEST_ERROR = 100 };

static unsigned top_exponent(FloatFormat format) { return 1U << (format.exponent_bits - 1); }
static const char *real_power(Encoder *encoder, unsigned exponent) {
  return encoder_name(encoder, TEXT(encoder, "%s.0", encoder_power(encoder, exponent)), "Real");
}
static const char *absolute(Encoder *encoder, const char *x) {
  return TEXT(encoder, "(ite (< %s 0.0) (- %s) %s)", x, x, x);
}

/* An infinity comes out as the power of two above the greatest finite number. */
static const char *real_constant(Encoder *encoder, const mpz_t bits, unsigned width) {
  const FloatFormat format = float_format(width);
  g_auto(Number) part;
  mpz_init(part.value);
  mpz_fdiv_q_2exp(part.value, bits, format.precision - 1);
  const int field = (int)(mpz_get_ui(part.value) & word_mask(format.exponent_bits));
  mpz_fdiv_r_2exp(part.value, bits, format.precision - 1);
  if (field) mpz_setbit(part.value, format.precision - 1);
  if (!mpz_sgn(part.value)) return "0.0";
  const int scale = MAX(field, 1) - (int)top_exponent(format) + 2 - (int)format.precision;
  const char *magnitude =
      TEXT(encoder, "(/ %s.0 %s.0)", encoder_numeral(encoder, part.value, (unsigned)MAX(scale, 0)),
           encoder_power(encoder, (unsigned)MAX(-scale, 0)));
  return mpz_tstbit(bits, width - 1) ? TEXT(encoder, "(- %s)", magnitude) : magnitude;
}

/* The bits of the greatest power of two that the line's magnitude can reach, if it keeps clear of overflow;
 * or 0. */
static uint64_t greatest_binade(const Line *line) {
  const unsigned width = line->node->width;
  if (width > 64) return 0;
  const FloatFormat format = float_format(width);
  const FloatSpan span = float_span(&line->facts, width);
  const uint64_t field =
      MAX(span.least & word_mask(width - 1), span.most & word_mask(width - 1)) >> (format.precision - 1);
  return span.may_be_nan || field >= word_mask(format.exponent_bits) - 1
             ? 0
             : MAX(field, 1) << (format.precision - 1);
}

static void state_span(Encoder *encoder, const Line *line, FloatView view) {
  const unsigned width = line->node->width;
  const FloatSpan span = width <= 64 ? float_span(&line->facts, width) : (FloatSpan){0};
  mpz_t least, most;
  if (width <= 64 && !span.may_be_nan) STATE(encoder, "(not %s)", view.is_nan);
  if (span.may_be_number)
    STATE(encoder, "(or %s (<= %s %s %s))", view.is_nan,
          real_constant(encoder, mpz_roinit_n(least, &span.least, 1), width), view.value,
          real_constant(encoder, mpz_roinit_n(most, &span.most, 1), width));
}

/* The line of which this one is the negation or the absolute value, as a float; or else NULL. */
static const Line *sign_changed(const Outline *outline, const Line *line) {
  const Line *a = &outline->lines[line->operands[0]], *b = &outline->lines[line->operands[1]];
  const unsigned width = line->node->width;
  mpz_t view;
  if (line->node->operation == OP_XOR && b->node->operation == OP_CONSTANT)
    return mpz_scan1(node_number(outline->terms, b->node, view), 0) == width - 1 ? a : NULL;
  if (line->node->operation != OP_ZEXT || a->node->operation != OP_EXTRACT || a->node->detail ||
      a->node->width != width - 1)
    return NULL;
  const Line *whole = &outline->lines[a->operands[0]];
  return whole->node->width == width ? whole : NULL;
}

/* The float whose magnitude or exponent the line compares with a constant, as tests of its class do; or NULL.
 */
static const Line *classified(const Outline *outline, const Line *line) {
  if (line->node->operation != OP_EQ && line->node->operation != OP_ULT) return NULL;
  const bool swaps = outline->lines[line->operands[0]].node->operation == OP_CONSTANT;
  const Line *part = &outline->lines[line->operands[swaps]], *bound = &outline->lines[line->operands[!swaps]];
  const Line *whole = &outline->lines[part->operands[0]];
  const unsigned width = whole->node->width;
  if (bound->node->operation != OP_CONSTANT || part->node->operation != OP_EXTRACT ||
      !(whole->node->contents & HAS_FLOAT) || (width != 16 && width != 32 && width != 64 && width != 128) ||
      part->node->detail + part->node->width != width - 1)
    return NULL;
  const bool tests_exponent = line->node->operation == OP_EQ &&
                              part->node->width == float_format(width).exponent_bits &&
                              bound->node->facts.ones == word_mask(part->node->width);
  return tests_exponent || !part->node->detail ? whole : NULL;
}

void mark_needs(Encoder *encoder, uint32_t index) {
  const Line *line = &encoder->outline->lines[index], *source = sign_changed(encoder->outline, line);
  const Operation operation = line->node->operation;
  Encoding *all = encoder->encodings, *own = &all[index];
  if (line->is_leaf) return;
  const Line *subject = classified(encoder->outline, line);
  if (subject) {
    all[subject - encoder->outline->lines].needs_float = true;
    return;
  }
  if (own->needs_float && source) {
    all[source - encoder->outline->lines].needs_float = true;
  } else if (own->needs_float && operation == OP_ITE) {
    all[line->operands[0]].needs_bits = all[line->operands[1]].needs_float =
        all[line->operands[2]].needs_float = true;
  } else if (own->needs_float && !operation_is_float(operation)) {
    own->needs_bits = true;
  }
  const bool takes_floats =
      operation_is_float(operation) && operation != OP_FROM_SIGNED && operation != OP_FROM_UNSIGNED;
  for (unsigned i = 0; i < line->node->arity; i++) {
    all[line->operands[i]].needs_float |= takes_floats;
    all[line->operands[i]].needs_bits |= operation_is_float(operation) ? !takes_floats : own->needs_bits;
  }
}

static void tie_to_bits(Encoder *encoder, uint32_t index, FloatView view) {
  const unsigned width = encoder->outline->lines[index].node->width;
  const char *function = TEXT(encoder, "magnitude%u", width);
  if (g_hash_table_add(encoder->names, (char *)function))
    g_string_append_printf(encoder->script, "(declare-fun %s (Int) Real)\n", function);
  const char *bits = encoder_exact(encoder, index, false).text, *half = encoder_power(encoder, width - 1);
  const char *rest = encoder_name(
      encoder, TEXT(encoder, "(ite (< %s %s) %s (- %s %s))", bits, half, bits, bits, half), "Int");
  const char *infinity =
      TEXT(encoder, "(- %s %s)", half, encoder_power(encoder, float_format(width).precision - 1));
  const char *magnitude = TEXT(encoder, "(%s %s)", function, rest);
  STATE(encoder, "(and (= %s (< %s %s)) (= %s (> %s %s)))", view.is_finite, rest, infinity, view.is_nan, rest,
        infinity);
  STATE(encoder, "(or %s (and (= %s (ite (< %s %s) %s (- %s))) (ite (= %s 0) (= %s 0.0) (> %s 0.0))))",
        view.is_nan, view.value, bits, half, magnitude, magnitude, rest, magnitude, magnitude);
}

static FloatView free_view(Encoder *encoder, const Line *line) {
  if (greatest_binade(line)) {
    const FloatView finite = {encoder_fresh(encoder, "Real"), "true", "false"};
    state_span(encoder, line, finite);
    return finite;
  }
  const FloatView view = {encoder_fresh(encoder, "Real"), encoder_fresh(encoder, "Bool"),
                          encoder_fresh(encoder, "Bool")};
  const char *limit = real_power(encoder, top_exponent(float_format(line->node->width)));
  STATE(encoder, "(ite %s (and (not %s) (< (- %s) %s %s)) (or %s (= %s %s) (= %s (- %s))))", view.is_finite,
        view.is_nan, limit, view.value, limit, view.is_nan, view.value, limit, view.value, limit);
  state_span(encoder, line, view);
  return view;
}

static FloatView constant_view(Encoder *encoder, const Node *node) {
  const FloatFormat format = float_format(node->width);
  mpz_t view;
  mpz_srcptr bits = node_number(encoder->outline->terms, node, view);
  const bool is_finite = mpz_scan0(bits, format.precision - 1) < node->width - 1;
  return (FloatView){real_constant(encoder, bits, node->width), is_finite ? "true" : "false",
                     !is_finite && mpz_scan1(bits, 0) < format.precision - 1 ? "true" : "false"};
}

static const char *chosen(Encoder *encoder, const char *truth, const char *a, const char *b,
                          const char *sort) {
  return encoder_name(encoder, TEXT(encoder, "(ite %s %s %s)", truth, a, b), sort);
}

static FloatView view_of(Encoder *encoder, uint32_t index) {
  FloatView *view = &encoder->encodings[index].as_float;
  if (view->value) return *view;
  const Line *line = &encoder->outline->lines[index], *source = sign_changed(encoder->outline, line);
  if (line->node->operation == OP_CONSTANT) return *view = constant_view(encoder, line->node);
  if (source) {
    *view = view_of(encoder, (uint32_t)(source - encoder->outline->lines));
    view->value = encoder_name(encoder,
                               line->node->operation == OP_XOR ? TEXT(encoder, "(- %s)", view->value)
                                                               : absolute(encoder, view->value),
                               "Real");
  } else if (line->node->operation == OP_ITE) {
    const char *truth = encoder->encodings[line->operands[0]].truth;
    const FloatView a = view_of(encoder, line->operands[1]), b = view_of(encoder, line->operands[2]);
    *view = (FloatView){chosen(encoder, truth, a.value, b.value, "Real"),
                        chosen(encoder, truth, a.is_finite, b.is_finite, "Bool"),
                        chosen(encoder, truth, a.is_nan, b.is_nan, "Bool")};
  } else {
    *view = free_view(encoder, line);
  }
  if (encoder->encodings[index].needs_bits) tie_to_bits(encoder, index, *view);
  return *view;
}

const char *encode_float_class(Encoder *encoder, const Line *line) {
  const Outline *outline = encoder->outline;
  const Line *subject = classified(outline, line);
  if (!subject) return NULL;
  const FloatView view = view_of(encoder, (uint32_t)(subject - outline->lines));
  const bool swaps = outline->lines[line->operands[0]].node->operation == OP_CONSTANT;
  const Node *bound = outline->lines[line->operands[!swaps]].node;
  if (bound->width < subject->node->width - 1) return TEXT(encoder, "(not %s)", view.is_finite);
  Node widened = *bound;
  widened.width++;
  const FloatView limit = constant_view(encoder, &widened);
  const char *relation = line->node->operation == OP_EQ ? "=" : swaps ? ">" : "<";
  mpz_t number;
  const bool is_least_nan = mpz_popcount(node_number(outline->terms, bound, number)) ==
                                float_format(widened.width).exponent_bits + 1 &&
                            bound->facts.ones & 1;
  /* A NaN's pattern is above every number's, but which pattern it has is not kept. */
  if (g_str_equal(limit.is_nan, "true"))
    return TEXT(encoder, "(ite %s %s %s)", view.is_nan,
                is_least_nan && *relation == '<' ? "false" : encoder_fresh(encoder, "Bool"),
                *relation == '<' ? "true" : "false");
  return TEXT(encoder, "(ite %s %s (%s %s %s))", view.is_nan, *relation == '>' ? "true" : "false", relation,
              absolute(encoder, view.value), limit.value);
}

/* That `result` is `exact` moved by at most `error`, in the direction of the rounding. */
static const char *is_rounded(Encoder *encoder, const char *result, const char *exact, const char *error,
                              Rounding rounding) {
  const char *down = TEXT(encoder, "(<= (- %s %s) %s %s)", exact, error, result, exact);
  const char *up = TEXT(encoder, "(<= %s %s (+ %s %s))", exact, result, exact, error);
  if (rounding == ROUND_DOWN || rounding == ROUND_UP) return rounding == ROUND_DOWN ? down : up;
  if (rounding == ROUND_TO_ZERO) return TEXT(encoder, "(ite (< %s 0.0) %s %s)", exact, up, down);
  return TEXT(encoder, "(<= (- %s) (* 2.0 (- %s %s)) %s)", error, result, exact, error);
}

static bool is_exact(const Outline *outline, const Line *line) {
  const Node *node = line->node;
  const Line *operand = &outline->lines[line->operands[0]];
  const bool is_signed = node->operation == OP_FROM_SIGNED;
  if (node->operation == OP_FCONVERT) return operand->node->width < node->width;
  return node->operation >= OP_FROM_SIGNED &&
         range_fits(facts_range(&operand->facts, is_signed), float_format(node->width).precision, is_signed);
}

static const char *is_relatively_near(Encoder *encoder, const Node *node, const char *result,
                                      const char *exact, const char *magnitude) {
  const FloatFormat format = float_format(node->width);
  const char *error =
      TEXT(encoder, "(+ (/ %s %s) (/ 1.0 %s))", magnitude, real_power(encoder, format.precision - 1),
           real_power(encoder, MIN(FINEST_ERROR, top_exponent(format) + format.precision - 3)));
  return is_rounded(encoder, result, exact, error, node->detail);
}

/* Where the result's range is known, so is its last place, and no cases need be told apart. */
static const char *is_near(Encoder *encoder, const Line *line, const char *result, const char *exact) {
  const Node *node = line->node;
  const uint64_t binade = greatest_binade(line);
  if (is_exact(encoder->outline, line)) return TEXT(encoder, "(= %s %s)", result, exact);
  if (node->operation == OP_FROUND) return is_rounded(encoder, result, exact, "1.0", node->detail);
  if (!binade) return is_relatively_near(encoder, node, result, exact, absolute(encoder, exact));
  mpz_t view;
  const char *last_place =
      TEXT(encoder, "(/ %s %s)", real_constant(encoder, mpz_roinit_n(view, &binade, 1), node->width),
           real_power(encoder, float_format(node->width).precision - 1));
  const char *near = is_rounded(encoder, result, exact, last_place, node->detail);
  if (line->facts.as_signed.least <= 0) return near;
  return TEXT(encoder, "(and %s %s)", near, is_relatively_near(encoder, node, result, exact, exact));
}

/* The true result, where *is_defined; or NULL. */
static const char *true_result(Encoder *encoder, const Line *line, const char **is_defined) {
  const Operation operation = line->node->operation;
  *is_defined = "true";
  if (operation == OP_FROM_SIGNED || operation == OP_FROM_UNSIGNED)
    return TEXT(encoder, "(to_real %s)",
                encoder_exact(encoder, line->operands[0], operation == OP_FROM_SIGNED).text);
  const char *x[3] = {0};
  for (unsigned i = 0; i < line->node->arity; i++) {
    const FloatView operand = view_of(encoder, line->operands[i]);
    x[i] = operand.value;
    *is_defined = TEXT(encoder, "(and %s %s)", *is_defined, operand.is_finite);
  }
  switch (operation) {
  case OP_FADD: return TEXT(encoder, "(+ %s %s)", x[0], x[1]);
  case OP_FSUB: return TEXT(encoder, "(- %s %s)", x[0], x[1]);
  case OP_FMUL: return TEXT(encoder, "(* %s %s)", x[0], x[1]);
  case OP_FMA: return TEXT(encoder, "(+ (* %s %s) %s)", x[0], x[1], x[2]);
  case OP_FDIV:
    *is_defined = TEXT(encoder, "(and %s (distinct %s 0.0))", *is_defined, x[1]);
    return TEXT(encoder, "(/ %s %s)", x[0], x[1]);
  case OP_FSQRT: return NULL;
  default: return x[0];
  }
}

void encode_float(Encoder *encoder, uint32_t index) {
  const Line *line = &encoder->outline->lines[index];
  const Node *node = line->node;
  if (node->operation >= OP_FEQ && node->operation <= OP_FLE) {
    const FloatView a = view_of(encoder, line->operands[0]), b = view_of(encoder, line->operands[1]);
    STATE(encoder, "(= %s (and (not %s) (not %s) (%s %s %s)))", encoder->encodings[index].truth, a.is_nan,
          b.is_nan,
          node->operation == OP_FEQ   ? "="
          : node->operation == OP_FLT ? "<"
                                      : "<=",
          a.value, b.value);
    return;
  }
  const char *is_defined, *exact = true_result(encoder, line, &is_defined);
  if (!exact) return;
  exact = encoder_name(encoder, exact, "Real");
  if (node->operation >= OP_TO_SIGNED) {
    const bool is_signed = node->operation == OP_TO_SIGNED;
    const char *limit = real_power(encoder, node->width - is_signed);
    const char *whole = TEXT(encoder, "(to_real %s)", encoder_exact(encoder, index, is_signed).text);
    STATE(encoder, "(=> (and %s (<= (- %s) %s (- %s 1.0))) %s)", is_defined, is_signed ? limit : "0.0", exact,
          limit, is_rounded(encoder, whole, exact, "1.0", node->detail));
    return;
  }
  const FloatView result = view_of(encoder, index);
  const char *fits = greatest_binade(line)
                         ? "true"
                         : TEXT(encoder, "(<= %s %s)", absolute(encoder, exact),
                                real_power(encoder, top_exponent(float_format(node->width)) - 1));
  STATE(encoder, "(=> (and %s %s) (and %s %s))", is_defined, fits, result.is_finite,
        is_near(encoder, line, result.value, exact));
}
