#include "random_terms.h"
#include "logic/term/apply.h"
#include "logic/term/float.h"

enum { ADDRESS_WIDTH = 4 };

Generator generator_start(unsigned seed, const unsigned *widths, unsigned variables_per_width,
                          unsigned contents) {
  Terms *terms = terms_new();
  Generator generator = {terms,
                         g_rand_new_with_seed(seed),
                         widths,
                         contents,
                         g_array_new(false, false, sizeof(Term)),
                         g_array_new(false, false, sizeof(Twin)),
                         variables_per_width,
                         array_new(terms, ADDRESS_WIDTH, "memory")};
  for (; *widths; widths++)
    for (unsigned i = 0; i < variables_per_width; i++) {
      const Term variable = term_variable(terms, *widths, "x");
      g_array_append_val(generator.variables, variable);
    }
  return generator;
}

void generator_clear(Generator *generator) {
  g_array_unref(generator->variables);
  g_array_unref(generator->pool);
  g_rand_free(generator->random);
  terms_free(generator->terms);
}

unsigned fuzz_scale(void) {
  const char *scale = g_getenv("PROVISO_FUZZ");
  return scale ? (unsigned)strtoul(scale, NULL, 10) : 1;
}

unsigned random_below(Generator *generator, unsigned limit) { return g_rand_int(generator->random) % limit; }

unsigned random_width(Generator *generator) {
  unsigned count = 1;
  while (generator->widths[count]) count++;
  return generator->widths[random_below(generator, count)];
}

Term random_constant(Generator *generator, unsigned width) {
  g_auto(Number) number;
  mpz_init(number.value);
  const unsigned kind = random_below(generator, 7);
  if (kind == 0) mpz_setbit(number.value, width - 1);
  if (kind == 1 || kind == 2) mpz_setbit(number.value, random_below(generator, width));
  if (kind == 3) mpz_set_ui(number.value, random_below(generator, 12));
  for (unsigned i = kind == 4 ? width : kind == 5 ? random_below(generator, width) : 0; i--;)
    if (random_below(generator, 2)) mpz_setbit(number.value, i);
  if (!random_below(generator, 3)) mpz_sub_ui(number.value, number.value, 1);
  if (!random_below(generator, 5)) mpz_neg(number.value, number.value);
  return term_big_constant(generator->terms, width, number.value);
}

uint64_t random_float_word(Generator *generator, unsigned width) {
  const FloatFormat format = float_format(width);
  const unsigned top = (1U << format.exponent_bits) - 1, near = random_below(generator, 3),
                 any = random_below(generator, top);
  const uint64_t exponents[] = {
      0, top, near, top - near, top / 2 - near, top / 2 + near, top / 2 + any % width, any};
  const uint64_t exponent = exponents[random_below(generator, G_N_ELEMENTS(exponents))] & top;
  const uint64_t fraction =
      term_known_ones(generator->terms, random_constant(generator, format.precision - 1));
  return (uint64_t)random_below(generator, 2) << (width - 1) | exponent << (format.precision - 1) | fraction;
}

bool facts_allow(const Terms *terms, const Facts *facts, Term constant) {
  const Node *node = node_of(terms, constant);
  const Facts both = facts_meet(node->width, facts, &node->facts);
  return !facts_are_contradictory(&both) &&
         (facts_are_exact(&node->facts) || !range_is_bounded(facts->as_signed));
}

Answer z3_verdict(Z3_context z3, Terms *terms, Term formula) {
  g_autofree char *script = term_to_smt_script(terms, formula);
  g_autofree char *scoped =
      g_strdup_printf("(push) (set-option :rlimit 300000) %s (set-option :rlimit 0) (pop)", script);
  const char *verdict = Z3_eval_smtlib2_string(z3, scoped);
  return g_str_has_prefix(verdict, "sat")     ? ANSWER_YES
         : g_str_has_prefix(verdict, "unsat") ? ANSWER_NO
                                              : ANSWER_UNKNOWN;
}

void set_variables(const Generator *generator, Model *model, uint64_t bits) {
  for (size_t i = 0; i < generator->variables->len; i++) {
    const Term variable = g_array_index(generator->variables, Term, i);
    model_set(model, variable, bits);
    bits >>= term_width(generator->terms, variable);
  }
}

Model *random_model(Generator *generator) {
  Model *model = model_new(generator->terms);
  for (size_t i = 0; i < generator->variables->len; i++) {
    const Term variable = g_array_index(generator->variables, Term, i);
    model_set_constant(model, variable, random_constant(generator, term_width(generator->terms, variable)));
  }
  for (unsigned i = 0; generator->contents & HAS_READ && i < 1 << ADDRESS_WIDTH; i++)
    model_set_byte(model, generator->array, i, (uint8_t)random_below(generator, 256));
  return model;
}

static Twin same(Term term) { return (Twin){term, term}; }

static Twin build(Generator *generator, Operation operation, unsigned width, unsigned detail, Twin a, Twin b,
                  Twin c) {
  const Node shape = node_shape(operation, width, a.plain, b.plain, c.plain, detail);
  const Twin twin = {node_rebuild(generator->terms, &shape, (Term[]){a.rewritten, b.rewritten, c.rewritten}),
                     NO_TERM};
  return (Twin){twin.rewritten, node_keep(generator->terms, shape)};
}

static Twin resized(Generator *generator, Twin a, unsigned width) {
  const unsigned from = term_width(generator->terms, a.plain);
  const Twin none = {0};
  if (from == width) return a;
  if (from < width)
    return build(generator, random_below(generator, 2) ? OP_ZEXT : OP_SEXT, width, 0, a, none, none);
  const unsigned lowest_bits[] = {0, from - width, random_below(generator, from - width + 1)};
  return build(generator, OP_EXTRACT, width, lowest_bits[random_below(generator, 3)], a, none, none);
}

static Twin random_leaf(Generator *generator, unsigned width) {
  const unsigned kind = random_below(generator, 8);
  if (kind < 2) return same(random_constant(generator, width));
  const bool reuses = kind < 5 && generator->pool->len;
  Twin leaf = {0};
  for (unsigned attempt = 0; attempt < 4 && (!attempt || term_width(generator->terms, leaf.plain) != width);
       attempt++)
    leaf =
        reuses
            ? g_array_index(generator->pool, Twin,
                            generator->pool->len - 1 - random_below(generator, MIN(generator->pool->len, 8)))
            : same(g_array_index(generator->variables, Term,
                                 random_below(generator, generator->variables->len)));
  return resized(generator, leaf, width);
}

/* C leaves the order of arguments open, so the operands are drawn one by one. */
static Twin random_operation(Generator *generator, Operation operation, unsigned width, unsigned detail,
                             const unsigned widths[3], unsigned depth) {
  Twin operands[3] = {0};
  for (unsigned i = 0; i < 3 && widths[i]; i++) operands[i] = random_term(generator, widths[i], depth - 1);
  return build(generator, operation, width, detail, operands[0], operands[1], operands[2]);
}

Twin random_comparison(Generator *generator, unsigned depth) {
  const unsigned width = random_width(generator), kind = random_below(generator, 7);
  return random_operation(generator, kind > 4 ? OP_EQ : OP_EQ + kind, 1, 0, (unsigned[]){width, width, 0},
                          depth);
}

static Twin random_table(Generator *generator, unsigned width, unsigned depth) {
  const Twin index = random_term(generator, random_width(generator), depth - 1);
  const size_t count = random_below(generator, 4) ? random_below(generator, 20) : 2500;
  uint64_t entries[2500];
  for (size_t i = 0; i < count; i++) entries[i] = random_below(generator, 40) & word_mask(width);
  const uint32_t table = terms_intern(generator->terms, entries, count * sizeof *entries);
  return build(generator, OP_TABLE, width, table, index, (Twin){0}, (Twin){0});
}

static Twin random_binder(Generator *generator, unsigned depth) {
  const unsigned width = 3 + 3 * random_below(generator, 2), pooled = generator->pool->len;
  const Twin bound = same(term_variable(generator->terms, width, "i"));
  const Twin count = random_term(generator, width, depth - 1);
  for (unsigned i = 0; i < 6; i++) g_array_append_val(generator->pool, bound);
  const Twin body = random_comparison(generator, depth);
  g_array_set_size(generator->pool, pooled);
  return build(generator, OP_FIRST, width, 0, bound, count, body);
}

static Twin random_float(Generator *generator, unsigned depth) {
  const Operation operation = OP_FADD + random_below(generator, OP_TO_UNSIGNED - OP_FADD + 1);
  const bool compares = operation >= OP_FEQ && operation <= OP_FLE;
  const unsigned format = random_below(generator, 4) ? 16 : 32, other = random_width(generator);
  const unsigned from = operation == OP_FCONVERT                                       ? 48 - format
                        : operation == OP_FROM_SIGNED || operation == OP_FROM_UNSIGNED ? other
                                                                                       : format;
  unsigned widths[3] = {0};
  for (unsigned i = 0; i < float_arity(operation); i++) widths[i] = from;
  return random_operation(generator, operation,
                          compares                    ? 1
                          : operation >= OP_TO_SIGNED ? other
                                                      : format,
                          compares ? 0 : random_below(generator, 5), widths, depth);
}

static Twin random_compound(Generator *generator, unsigned width, unsigned depth) {
  const Operation common[] = {OP_NOT, OP_ADD, OP_SUB, OP_AND, OP_OR, OP_XOR, OP_MUL};
  const unsigned kind = random_below(generator, 24);
  if (kind < 3 || (width == 1 && kind < 8))
    return resized(generator, random_comparison(generator, depth), width);
  if (kind < 6) return random_operation(generator, OP_ITE, width, 0, (unsigned[]){1, width, width}, depth);
  if (kind < 9) return resized(generator, random_term(generator, random_width(generator), depth - 1), width);
  if (kind < 11 && width > 1) {
    const unsigned low = random_below(generator, 2) ? width / 2 : 1 + random_below(generator, width - 1);
    return random_operation(generator, OP_CONCAT, width, 0, (unsigned[]){width - low, low, 0}, depth);
  }
  if (kind <= 12 && generator->contents & HAS_READ)
    return resized(generator,
                   random_operation(generator, OP_READ, 8, generator->array.id,
                                    (unsigned[]){ADDRESS_WIDTH, 0, 0}, depth),
                   width);
  if (kind == 13 && generator->contents & HAS_TABLE && width <= 64)
    return random_table(generator, width, depth);
  if (kind == 14 && generator->contents & HAS_BINDER)
    return resized(generator, random_binder(generator, depth), width);
  if (kind >= 20 && generator->contents & HAS_FLOAT)
    return resized(generator, random_float(generator, depth), width);
  const Operation operation = random_below(generator, 2)
                                  ? common[random_below(generator, G_N_ELEMENTS(common))]
                                  : OP_NOT + random_below(generator, OP_ASHR - OP_NOT + 1);
  return random_operation(generator, operation, width, 0,
                          (unsigned[]){width, operation >= OP_ADD ? width : 0, 0}, depth);
}

Twin random_term(Generator *generator, unsigned width, unsigned depth) {
  if (!depth || !random_below(generator, 5)) return random_leaf(generator, width);
  const Twin twin = random_compound(generator, width, depth);
  g_array_append_val(generator->pool, twin);
  return twin;
}
