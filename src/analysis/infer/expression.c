#include "analysis/infer/expression.h"

enum { MOST_INPUTS = 6, MOST_CONSTANTS = 14 };

/* In `format`, the digits after a dollar sign stand for the production's operands. */
typedef struct {
  const char *format;
  Precedence binding, operands[2];
} Notation;

/* What stands beside the first operand, which is a value. */
typedef enum {
  WITH_VALUE,
  WITH_CONSTANT,
  WITH_MASK,
  WITH_COMPLEMENT,
  WITH_SHIFT,
  AFTER_CONSTANT,
  PARTNER_COUNT
} Partner;

typedef struct {
  Operation operation;
  Partner partner;
  unsigned cost;
  Notation notation;
} Form;

#define SUM(format)                                                                                          \
  {                                                                                                          \
    format, BINDS_AS_SUM, { BINDS_AS_SUM, BINDS_AS_PRODUCT }                                                 \
  }
#define PRODUCT(format)                                                                                      \
  {                                                                                                          \
    format, BINDS_AS_PRODUCT, { BINDS_AS_PRODUCT, BINDS_TIGHTLY }                                            \
  }
#define BITS(format)                                                                                         \
  {                                                                                                          \
    format, BINDS_AS_BITS, { BINDS_TIGHTLY, BINDS_TIGHTLY }                                                  \
  }
#define COMPARISON(format)                                                                                   \
  {                                                                                                          \
    format, BINDS_LOOSELY, { BINDS_AS_SUM, BINDS_AS_SUM }                                                    \
  }

static const Form arithmetic[] = {
    {OP_MUL, WITH_CONSTANT, 1, PRODUCT("$0 * $1")},
    {OP_ADD, WITH_VALUE, 1, SUM("$0 + $1")},
    {OP_SUB, WITH_VALUE, 1, SUM("$0 - $1")},
    {OP_ADD, WITH_CONSTANT, 1, SUM("$0 + $1")},
    {OP_SUB, WITH_CONSTANT, 1, SUM("$0 - $1")},
    {OP_SUB, AFTER_CONSTANT, 1, {"$1 - $0", BINDS_AS_SUM, {BINDS_AS_PRODUCT, BINDS_AS_SUM}}},

    {OP_SDIV, WITH_CONSTANT, 1, PRODUCT("$0 / $1")},
    {OP_SREM, WITH_CONSTANT, 1, PRODUCT("$0 % $1")},
    {OP_MUL, WITH_VALUE, 1, PRODUCT("$0 * $1")},
    {OP_SDIV, WITH_VALUE, 1, PRODUCT("$0 / $1")},
    {OP_SREM, WITH_VALUE, 1, PRODUCT("$0 % $1")},
    {OP_SDIV, AFTER_CONSTANT, 2, {"$1 / $0", BINDS_AS_PRODUCT, {BINDS_TIGHTLY, BINDS_TIGHTLY}}},
    {OP_AND, WITH_MASK, 1, BITS("$0 & $1")},
    {OP_AND, WITH_COMPLEMENT, 1, BITS("$0 & ~$1")},
    {OP_OR, WITH_MASK, 1, BITS("$0 | $1")},
    {OP_XOR, WITH_MASK, 2, BITS("$0 ^ $1")},
    {OP_ASHR, WITH_SHIFT, 1, BITS("$0 >> $1")},
    {OP_AND, WITH_VALUE, 1, BITS("$0 & $1")},
    {OP_OR, WITH_VALUE, 1, BITS("$0 | $1")},
    {OP_XOR, WITH_VALUE, 1, BITS("$0 ^ $1")},
    {OP_ASHR, WITH_VALUE, 2, BITS("$0 >> $1")},
    {OP_SHL, WITH_VALUE, 2, BITS("$0 << $1")},
    {OP_SHL, AFTER_CONSTANT, 2, BITS("$1 << $0")},
};

static const Form comparisons[] = {
    {OP_EQ, WITH_CONSTANT, 1, COMPARISON("$0 == $1")},  {OP_SLE, WITH_CONSTANT, 1, COMPARISON("$0 <= $1")},
    {OP_SLT, WITH_CONSTANT, 1, COMPARISON("$0 < $1")},  {OP_SLE, AFTER_CONSTANT, 1, COMPARISON("$0 >= $1")},
    {OP_SLT, AFTER_CONSTANT, 1, COMPARISON("$0 > $1")}, {OP_EQ, WITH_VALUE, 1, COMPARISON("$0 == $1")},
    {OP_SLE, WITH_VALUE, 1, COMPARISON("$0 <= $1")},    {OP_SLT, WITH_VALUE, 1, COMPARISON("$0 < $1")},
};

typedef struct {
  const Study *study;
  Terms *terms;
  Grammar *grammar;
  Nonterminal value;
  Term first, partners[PARTNER_COUNT];
  bool is_unsigned; /* an input has 64 bits and no sign, so the top bit is no sign either */
} Builder;

/* In decimal, or in hexadecimal if it looks like a mask. */
static const char *constant_text(int64_t value, Arena *arena) {
  const uint64_t bits = (uint64_t)value, filled = bits | (bits - 1);
  const bool is_mask =
      value >= UINT8_MAX && !(filled & (filled + 1)) && (bits & (bits - 1) || value > UINT16_MAX);
  return arena_printf(arena, is_mask ? "0x%" G_GINT64_MODIFIER "x" : "%" G_GINT64_FORMAT, value);
}

static void add(const Builder *builder, Nonterminal head, Term body, unsigned cost, Notation notation) {
  grammar_add(builder->grammar, head, body, cost,
              arena_copy(builder->study->arena, &notation, sizeof notation));
}

static void add_leaf(const Builder *builder, Nonterminal head, Term body, const char *text) {
  add(builder, head, body, 1, (Notation){.format = text, .binding = BINDS_TIGHTLY});
}

static Term apply(const Builder *builder, Operation operation, Partner partner) {
  static const Operation without_sign[OP_COUNT] = {
      [OP_SDIV] = OP_UDIV, [OP_SREM] = OP_UREM, [OP_ASHR] = OP_LSHR, [OP_SLT] = OP_ULT, [OP_SLE] = OP_ULE};
  if (builder->is_unsigned && without_sign[operation]) operation = without_sign[operation];
  const Term other = partner == WITH_COMPLEMENT ? term_not(builder->terms, builder->partners[partner])
                                                : builder->partners[partner];
  return partner == AFTER_CONSTANT ? term_binary(builder->terms, operation, other, builder->first)
                                   : term_binary(builder->terms, operation, builder->first, other);
}

static void add_constants(Builder *builder, const GArray *constants, bool has_zero) {
  const Nonterminal constant = grammar_nonterminal(builder->grammar, 64),
                    mask = grammar_nonterminal(builder->grammar, 64),
                    shift = grammar_nonterminal(builder->grammar, 64);
  builder->partners[WITH_CONSTANT] = builder->partners[AFTER_CONSTANT] =
      grammar_hole(builder->grammar, constant);
  builder->partners[WITH_MASK] = builder->partners[WITH_COMPLEMENT] = grammar_hole(builder->grammar, mask);
  builder->partners[WITH_SHIFT] = grammar_hole(builder->grammar, shift);
  g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(int64_t));
  for (int64_t small = !has_zero; small <= 2; small++) constants_add(chosen, small);
  for (size_t i = 0; i < constants->len && chosen->len < MOST_CONSTANTS; i++) {
    const int64_t magnitude = (int64_t)word_magnitude((uint64_t)g_array_index(constants, int64_t, i), 64);
    if (magnitude > 0) constants_add(chosen, magnitude);
  }
  Arena *arena = builder->study->arena;
  for (size_t i = 0; i < chosen->len; i++) {
    const int64_t value = g_array_index(chosen, int64_t, i);
    const Term term = term_constant(builder->terms, 64, (uint64_t)value);
    add_leaf(builder, constant, term, arena_printf(arena, "%" G_GINT64_FORMAT, value));
    add_leaf(builder, mask, term,
             value > UINT8_MAX ? arena_printf(arena, "0x%" G_GINT64_MODIFIER "x", value)
                               : constant_text(value, arena));
    const int places = value ? __builtin_ctzll((uint64_t)value) : 0;
    if (value >> places == 1)
      add_leaf(builder, shift, term_constant(builder->terms, 64, (uint64_t)places),
               arena_printf(arena, "%d", places));
  }
}

static void add_functions(const Builder *builder) {
  Terms *terms = builder->terms;
  const Term a = builder->first, negated = term_unary(terms, OP_NEG, a);
  add(builder, builder->value, negated, 1, (Notation){"-$0", BINDS_AS_PRODUCT, {BINDS_TIGHTLY}});
  add(builder, builder->value, term_not(terms, a), 1, (Notation){"~$0", BINDS_TIGHTLY, {BINDS_TIGHTLY}});
  add(builder, builder->value, term_ite(terms, term_with(terms, OP_SLT, a, 0), negated, a), 2,
      (Notation){.format = "\\abs($0)", .binding = BINDS_TIGHTLY});
  const Term b = builder->partners[WITH_VALUE], is_less = apply(builder, OP_SLT, WITH_VALUE);
  add(builder, builder->value, term_ite(terms, is_less, a, b), 2,
      (Notation){.format = "\\min($0, $1)", .binding = BINDS_TIGHTLY});
  add(builder, builder->value, term_ite(terms, is_less, b, a), 2,
      (Notation){.format = "\\max($0, $1)", .binding = BINDS_TIGHTLY});
  for (unsigned size = 1; size < sizeof(uint64_t); size *= 2)
    for (int is_signed = 0; is_signed <= 1; is_signed++) {
      const Term wrapped = term_resize(terms, term_extract(terms, a, 0, 8 * size), 64, is_signed);
      add(builder, builder->value, wrapped, 2,
          (Notation){arena_printf(builder->study->arena, "(%s)$0", type_integer(size, is_signed)->spelling),
                     BINDS_TIGHTLY,
                     {BINDS_TIGHTLY}});
    }
}

static void add_truths(const Builder *builder, Nonterminal truth) {
  Terms *terms = builder->terms;
  for (const Form *form = comparisons; form < comparisons + G_N_ELEMENTS(comparisons); form++) {
    const Term holds = apply(builder, form->operation, form->partner);
    add(builder, truth, holds, form->cost, form->notation);
    if (form->operation == OP_EQ)
      add(builder, truth, term_not(terms, holds), form->cost, (Notation)COMPARISON("$0 != $1"));
  }
}

const Grammar *expression_grammar(const Study *study, ExpressionKind kind, Term subject,
                                  const GArray *constants) {
  Builder builder = {.study = study,
                     .terms = study->terms,
                     .grammar =
                         arena_adopt(study->arena, grammar_new(study->terms), (GDestroyNotify)grammar_free)};
  const Nonterminal start = grammar_nonterminal(builder.grammar, kind == EXPRESSIONS_OF_TRUTH ? 1 : 64);
  builder.value = kind == EXPRESSIONS_OF_TRUTH ? grammar_nonterminal(builder.grammar, 64) : start;
  builder.first = grammar_hole(builder.grammar, builder.value);
  builder.partners[WITH_VALUE] = grammar_hole(builder.grammar, builder.value);
  for (size_t i = 0, count = 0; i < study->inputs->len && count < MOST_INPUTS; i++) {
    const Quantity *input = study_input(study, i);
    if (!quantity_is_integer(input) || !study_mentions(study, subject, input)) continue;
    add_leaf(&builder, builder.value, quantity_widened(study->terms, input),
             kind == EXPRESSIONS_OF_TRUTH ? input->text : quantity_old_text(input, study->arena));
    builder.is_unsigned |= input->width == 64 && !input->type->is_signed;
    count++;
  }
  add_constants(&builder, constants, kind == EXPRESSIONS_OF_TRUTH);
  if (kind == EXPRESSIONS_OF_TRUTH) add_truths(&builder, start);
  for (const Form *form = arithmetic; form < arithmetic + G_N_ELEMENTS(arithmetic); form++)
    add(&builder, builder.value, apply(&builder, form->operation, form->partner), form->cost, form->notation);
  add_functions(&builder);
  return builder.grammar;
}

const char *expression_text(const Candidate *candidate, Precedence context, Arena *arena) {
  const Notation *notation = candidate->production->label;
  if (!candidate->production->arity) return notation->format;
  g_autoptr(GString) text = g_string_new(NULL);
  for (const char *at = notation->format; *at; at++) {
    if (*at != '$') {
      g_string_append_c(text, *at);
      continue;
    }
    const int operand = *++at - '0';
    g_string_append(text, expression_text(candidate->operands[operand], notation->operands[operand], arena));
  }
  return arena_printf(arena, notation->binding < context ? "(%s)" : "%s", text->str);
}
