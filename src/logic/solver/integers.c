#include "logic/solver/encoder_private.h"
#include "logic/solver/integers_private.h"
#include "logic/term/apply.h"

/* Whether it has no float, no quotient, and no product but by a power of two. */
static bool outline_is_linear(const Outline *outline) {
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++) {
    const Operation operation = line->node->operation;
    const Facts *second = &outline->lines[line->operands[1]].facts;
    const bool shifts =
        facts_are_exact(second) && !(second->as_unsigned.most & (second->as_unsigned.most - 1));
    if (operation_is_division(operation) || operation_is_float(operation) || (operation == OP_MUL && !shifts))
      return false;
  }
  return true;
}

/* As a compiler does to a length, for a loop that takes several elements at a time. */
static bool rounds_down(const Outline *outline, const Line *line) {
  enum { COARSEST = 256 };
  const Facts *mask = &outline->lines[line->operands[1]].facts;
  const Integer unit = -mask->as_signed.least;
  return line->node->operation == OP_AND && line->node->width >= 32 && facts_are_exact(mask) && unit > 1 &&
         unit <= COARSEST && !(unit & (unit - 1));
}

bool outline_only_adds(const Outline *outline) {
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++)
    if (rounds_down(outline, line)) return false;
  return outline_is_linear(outline);
}

bool outline_is_arithmetic(const Outline *outline) {
  enum { MANY_ORDERS = 8, FEW_LINES = 150 };
  unsigned orders = 0;
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++) {
    const Operation operation = line->node->operation;
    orders += (operation == OP_ULT || operation == OP_SLT) &&
              !facts_are_exact(&outline->lines[line->operands[1]].facts);
    if (outline->count <= FEW_LINES && (operation == OP_FIRST || rounds_down(outline, line))) return true;
  }
  return orders >= MANY_ORDERS || !outline_is_linear(outline);
}

const char *encoder_numeral(Encoder *encoder, const mpz_t value, unsigned exponent) {
  g_auto(Number) scaled;
  mpz_init(scaled.value);
  mpz_mul_2exp(scaled.value, value, exponent);
  char *digits =
      mpz_get_str(arena_allocate(encoder->arena, mpz_sizeinbase(scaled.value, 10) + 2), 10, scaled.value);
  return *digits == '-' ? TEXT(encoder, "(- %s)", digits + 1) : digits;
}

static const char *scaled_numeral(Encoder *encoder, Integer value, unsigned exponent) {
  g_auto(Number) number;
  mpz_init(number.value);
  number_set_integer(number.value, value);
  return encoder_numeral(encoder, number.value, exponent);
}

static const char *numeral(Encoder *encoder, Integer value) { return scaled_numeral(encoder, value, 0); }
const char *encoder_power(Encoder *encoder, unsigned exponent) {
  return scaled_numeral(encoder, 1, exponent);
}

static const char *declared(Encoder *encoder, const char *name, const char *sort) {
  g_string_append_printf(encoder->script, "(declare-const %s %s)\n", name, sort);
  return name;
}

const char *encoder_fresh(Encoder *encoder, const char *sort) {
  return declared(encoder, TEXT(encoder, "k%u", encoder->name_count++), sort);
}

const char *encoder_name(Encoder *encoder, const char *text, const char *sort) {
  const char *name = g_hash_table_lookup(encoder->names, text);
  if (name) return name;
  name = TEXT(encoder, "e%u", encoder->name_count++);
  g_string_append_printf(encoder->script, "(define-fun %s () %s %s)\n", name, sort, text);
  g_hash_table_insert(encoder->names, (char *)text, (char *)name);
  return name;
}

static Expression expression(Encoder *encoder, const char *text, Range range) {
  return (Expression){encoder_name(encoder, text, "Int"), range_is_bounded(range) ? range : RANGE_ALL};
}

/* States what the facts say of the line's value, read that way. */
static Expression confined(Encoder *encoder, const char *text, const Line *line, bool is_signed) {
  const Range range = facts_range(&line->facts, is_signed);
  const unsigned width = line->node->width;
  if (range_is_bounded(range))
    STATE(encoder, "(<= %s %s %s)", numeral(encoder, range.least), text, numeral(encoder, range.most));
  else
    STATE(encoder, "(<= %s %s (- %s 1))", scaled_numeral(encoder, -is_signed, width - 1), text,
          encoder_power(encoder, width - is_signed));
  return expression(encoder, text, range);
}

/* The congruent number that fits the width. Where it is one of a few, a choice among those spares Z3 a search
 * for the multiple. */
static const char *reduced(Encoder *encoder, Expression a, unsigned width, bool is_signed) {
  enum { MOST_WRAPS = 4 };
  const bool is_bounded = width <= RANGE_BITS && range_is_bounded(a.range);
  const Integer floor = is_bounded ? range_of_width(width, is_signed).least : 0;
  const Range wraps = range_shift(range_add(a.range, (Range){-floor, -floor}), width);
  if (!is_bounded || wraps.most - wraps.least > MOST_WRAPS)
    return TEXT(encoder, "(- %s (* %s %s))", a.text, encoder_power(encoder, width),
                encoder_fresh(encoder, "Int"));
  const Integer period = integer_power(width);
  const char *excess = numeral(encoder, wraps.least * period);
  for (Integer i = wraps.least + 1; i <= wraps.most; i++)
    excess = TEXT(encoder, "(ite (< %s %s) %s %s)", a.text, numeral(encoder, floor + i * period), excess,
                  numeral(encoder, i * period));
  return encoder_name(encoder, TEXT(encoder, "(- %s %s)", a.text, excess), "Int");
}

Expression encoder_exact(Encoder *encoder, uint32_t index, bool is_signed) {
  const Line *line = &encoder->outline->lines[index];
  Encoding *encoding = &encoder->encodings[index];
  const unsigned width = line->node->width;
  if (range_fits(encoding->congruent.range, width, is_signed)) return encoding->congruent;
  const Range range = facts_range(&line->facts, is_signed);
  if (range.least == range.most && line->node->operation == OP_CONSTANT)
    return (Expression){numeral(encoder, range.least), range};
  if (encoding->exact[!is_signed].text && range_fits(encoding->exact[!is_signed].range, width, is_signed))
    return encoding->exact[!is_signed];
  if (!encoding->exact[is_signed].text)
    encoding->exact[is_signed] =
        confined(encoder, reduced(encoder, encoding->congruent, width, is_signed), line, is_signed);
  return encoding->exact[is_signed];
}

/* A word made of bytes that occur nowhere else. */
static bool is_free_word(const Outline *outline, const Line *line) {
  if (line->node->operation != OP_CONCAT) return false;
  for (unsigned i = 0; i < 2; i++) {
    const Line *part = &outline->lines[line->operands[i]];
    if (part->uses > 1 || (part->node->operation != OP_READ && !is_free_word(outline, part))) return false;
  }
  return true;
}

/* An unknown is read as most operations of its width read theirs, which spares converting it. */
static bool reads_as_signed(const Outline *outline, const Line *unknown) {
  int votes = 0;
  if (facts_are_tighter_signed(&unknown->facts) || unknown->facts.as_signed.least >= 0) return true;
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++) {
    const Operation operation = line->node->operation;
    if (line->is_leaf || outline->lines[line->operands[0]].node->width != unknown->node->width) continue;
    votes += operation == OP_SLT || operation == OP_SEXT || operation == OP_SDIV || operation == OP_SREM;
    votes -= operation == OP_ULT || operation == OP_ZEXT || operation == OP_UDIV || operation == OP_UREM;
  }
  return votes > 0;
}

static Expression unknown(Encoder *encoder, const Line *line) {
  const char *name = line->is_leaf ? declared(encoder, TEXT(encoder, "v%u", line->term.id), "Int")
                                   : encoder_fresh(encoder, "Int");
  return confined(encoder, name, line, reads_as_signed(encoder->outline, line));
}

static Expression shifted_down(Encoder *encoder, Expression a, unsigned bits) {
  return bits ? expression(encoder, TEXT(encoder, "(div %s %s)", a.text, encoder_power(encoder, bits)),
                           range_shift(a.range, bits))
              : a;
}

static Expression shifted_up(Encoder *encoder, Expression a, unsigned bits) {
  const Integer scale = integer_power(MIN(bits, RANGE_BITS));
  return expression(encoder, TEXT(encoder, "(* %s %s)", encoder_power(encoder, bits), a.text),
                    range_multiply(a.range, (Range){scale, scale}));
}

static Expression sum(Encoder *encoder, Expression a, Expression b, bool subtract) {
  return expression(encoder, TEXT(encoder, "(%c %s %s)", subtract ? '-' : '+', a.text, b.text),
                    range_add(a.range, subtract ? range_negate(b.range) : b.range));
}

static Expression complement(Encoder *encoder, Expression a) {
  return sum(encoder, (Expression){"(- 1)", {-1, -1}}, a, true);
}

static Expression choice(Encoder *encoder, const char *truth, Expression a, Expression b) {
  return expression(encoder, TEXT(encoder, "(ite %s %s %s)", truth, a.text, b.text),
                    range_join(a.range, b.range));
}

static Expression product(Encoder *encoder, Expression a, Expression b) {
  if (strcmp(a.text, b.text) > 0) return product(encoder, b, a);
  return expression(encoder, TEXT(encoder, "(* %s %s)", a.text, b.text), range_multiply(a.range, b.range));
}

static const char *magnitude(Encoder *encoder, Expression a) {
  return a.range.least >= 0 ? a.text : TEXT(encoder, "(ite (< %s 0) (- %s) %s)", a.text, a.text, a.text);
}

static Expression division(Encoder *encoder, const Line *line) {
  const Operation operation = line->node->operation;
  const bool is_signed = operation == OP_SDIV || operation == OP_SREM;
  const Expression a = encoder_exact(encoder, line->operands[0], is_signed),
                   b = encoder_exact(encoder, line->operands[1], is_signed);
  const char *key = TEXT(encoder, "%s/%s", a.text, b.text);
  const Integer largest = MAX(MAX(-a.range.least, a.range.most), 1);
  const bool is_new = !g_hash_table_contains(encoder->names, key);
  if (is_new) g_hash_table_insert(encoder->names, (char *)key, (char *)encoder_fresh(encoder, "Int"));
  const bool is_natural = a.range.least >= 0 && b.range.least > 0;
  const Expression quotient = {g_hash_table_lookup(encoder->names, key),
                               {is_natural ? 0 : -largest, largest}};
  Expression remainder = sum(encoder, a, product(encoder, quotient, b), true);
  remainder.range = (Range){MIN(a.range.least, 0), MAX(a.range.most, 0)};
  const char *q = quotient.text, *r = remainder.text, *limit = magnitude(encoder, b);
  if (is_new) {
    STATE(encoder,
          "(ite (= %s 0) (= %s (ite (< %s 0) 1 (- 1))) (and (<= (- %s) %s %s) (ite (< %s 0) (and (< (- %s) "
          "%s) (<= %s 0)) "
          "(and (<= 0 %s) (< %s %s)))))",
          b.text, q, a.text, magnitude(encoder, a), q, magnitude(encoder, a), a.text, limit, r, r, r, r,
          limit);
  }
  return operation == OP_UDIV || operation == OP_SDIV ? quotient : remainder;
}

/* Each run of ones in the mask is the difference of two roundings. */
static Expression masked(Encoder *encoder, Expression a, const mpz_t mask, unsigned width) {
  Expression total = {"0", {0, 0}};
  bool is_in_run = false;
  for (unsigned bit = 0; bit < width; bit++)
    if (mpz_tstbit(mask, bit) != is_in_run) {
      total = sum(encoder, total, shifted_up(encoder, shifted_down(encoder, a, bit), bit), is_in_run);
      is_in_run = !is_in_run;
    }
  return total;
}

static bool has_few_runs(const mpz_t mask) {
  mp_bitcnt_t end = 0;
  for (unsigned run = 0; run < 2 && mpz_sizeinbase(mask, 2) > end && mpz_sgn(mask); run++)
    end = mpz_scan0(mask, mpz_scan1(mask, end));
  return mpz_sizeinbase(mask, 2) <= end;
}

/* Exact where an operand is a constant of few runs, or all ones or all zeros. */
static Expression bitwise(Encoder *encoder, const Line *line) {

  for (unsigned i = 0; i < 2; i++) {
    const Line *mask = &encoder->outline->lines[line->operands[i]];
    const Expression a = encoder->encodings[line->operands[!i]].congruent;
    mpz_t ones;
    Expression both;
    if (range_fits(mask->node->facts.as_signed, 1, true))
      both = choice(encoder, TEXT(encoder, "(= %s 0)", encoder_exact(encoder, line->operands[i], true).text),
                    (Expression){"0", {0, 0}}, a);
    else if (mask->node->operation == OP_CONSTANT &&
             has_few_runs(node_number(encoder->outline->terms, mask->node, ones)))
      both = masked(encoder, a, ones, line->node->width);
    else
      continue;
    if (line->node->operation == OP_AND) return both;
    const Expression either =
        sum(encoder, sum(encoder, a, encoder->encodings[line->operands[i]].congruent, false), both, true);
    return line->node->operation == OP_OR ? either : sum(encoder, either, both, true);
  }
  return unknown(encoder, line);
}

static Expression constant(Encoder *encoder, const Node *node) {
  g_auto(Number) value;
  mpz_t view;
  mpz_init_set(value.value, node_number(encoder->outline->terms, node, view));
  number_make_signed(value.value, node->width);
  return (Expression){encoder_numeral(encoder, value.value, 0), node->facts.as_signed};
}

static Expression encode_word(Encoder *encoder, const Line *line) {
  const Node *node = line->node;
  if (node->operation == OP_CONSTANT) return constant(encoder, node);
  if (line->is_leaf || is_free_word(encoder->outline, line)) return unknown(encoder, line);
  const Encoding *first = &encoder->encodings[line->operands[0]];
  const Expression a = first->congruent, b = encoder->encodings[line->operands[1]].congruent;
  switch (node->operation) {
  case OP_NOT: return complement(encoder, a);
  case OP_NEG: return sum(encoder, (Expression){"0", {0, 0}}, a, true);
  case OP_ADD:
  case OP_SUB: return sum(encoder, a, b, node->operation == OP_SUB);
  case OP_MUL: return product(encoder, a, b);
  case OP_AND:
  case OP_OR:
  case OP_XOR: return bitwise(encoder, line);
  case OP_ITE: return choice(encoder, first->truth, b, encoder->encodings[line->operands[2]].congruent);
  case OP_EXTRACT: return shifted_down(encoder, a, node->detail);
  case OP_CONCAT:
    return sum(encoder, shifted_up(encoder, a, encoder->outline->lines[line->operands[1]].node->width),
               encoder_exact(encoder, line->operands[1], false), false);
  case OP_ZEXT:
  case OP_SEXT: return encoder_exact(encoder, line->operands[0], node->operation == OP_SEXT);
  default: return operation_is_division(node->operation) ? division(encoder, line) : unknown(encoder, line);
  }
}

static const char *comparison(Encoder *encoder, const Line *line) {
  const Operation operation = line->node->operation;
  const Range both = range_join(encoder->encodings[line->operands[0]].congruent.range,
                                encoder->encodings[line->operands[1]].congruent.range);
  const bool is_signed = operation == OP_EQ ? both.least < 0 : operation == OP_SLT || operation == OP_SLE;
  const Expression a = encoder_exact(encoder, line->operands[0], is_signed),
                   b = encoder_exact(encoder, line->operands[1], is_signed);
  return TEXT(encoder, "(%s %s %s)",
              operation == OP_EQ                           ? "="
              : operation == OP_ULT || operation == OP_SLT ? "<"
                                                           : "<=",
              a.text, b.text);
}

/* NULL if the line is no connective or comparison. */
static const char *encode_truth(Encoder *encoder, const Line *line) {
  if (line->node->width != 1 || line->is_leaf) return NULL;
  const char *a = encoder->encodings[line->operands[0]].truth,
             *b = encoder->encodings[line->operands[1]].truth;
  const Operation operation = line->node->operation;
  switch (operation) {
  case OP_NOT: return TEXT(encoder, "(not %s)", a);
  case OP_AND: return TEXT(encoder, "(and %s %s)", a, b);
  case OP_OR: return TEXT(encoder, "(or %s %s)", a, b);
  case OP_XOR: return TEXT(encoder, "(xor %s %s)", a, b);
  case OP_ITE: return TEXT(encoder, "(ite %s %s %s)", a, b, encoder->encodings[line->operands[2]].truth);
  default: return operation >= OP_EQ && operation <= OP_SLE ? comparison(encoder, line) : NULL;
  }
}

static void encode(Encoder *encoder, uint32_t index) {
  const Line *line = &encoder->outline->lines[index];
  Encoding *encoding = &encoder->encodings[index];
  const char *truth = encode_float_class(encoder, line);
  if (!truth) truth = encode_truth(encoder, line);
  if (truth) {
    encoding->truth = encoder_name(encoder, truth, "Bool");
    encoding->congruent = (Expression){TEXT(encoder, "(ite %s 1 0)", encoding->truth), {0, 1}};
    return;
  }
  encoding->congruent = encode_word(encoder, line);
  if (line->node->width != 1) return;
  const bool is_signed = encoding->congruent.range.least < 0;
  encoding->truth = TEXT(encoder, "(distinct %s 0)", encoder_exact(encoder, index, is_signed).text);
}

char *outline_to_integers(const Outline *outline) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  Encoder encoder = {outline, arena, g_string_new(NULL), ARENA_NEW(arena, Encoding, outline->count),
                     names,   0};
  encoder.encodings[outline->formula].needs_bits = true;
  for (uint32_t i = outline->count; i--;) {
    const Line *line = &outline->lines[i];
    const Operation operation = line->node->operation;
    encoder.encodings[i].needs_bits |= (operation >= OP_FEQ && operation <= OP_FLE) ||
                                       operation == OP_TO_SIGNED || operation == OP_TO_UNSIGNED ||
                                       (is_free_word(outline, line) && encoder.encodings[i].needs_float);
    if (!is_free_word(outline, line)) mark_needs(&encoder, i);
  }
  for (uint32_t i = 0; i < outline->count; i++) {
    if (encoder.encodings[i].needs_bits) encode(&encoder, i);
    if (operation_is_float(outline->lines[i].node->operation)) encode_float(&encoder, i);
  }
  g_string_append_printf(encoder.script, "(assert %s)\n", encoder.encodings[outline->formula].truth);
  return g_string_free(encoder.script, false);
}
