/* Each rewrite rule on its own: it must fire, and what it gives must equal what it was given. Narrow
 * instances are checked on every input, and the first few of any width by Z3. */
#include "logic/rewrite/rewrite.h"
#include "random_terms.h"
#include "support/unit.h"

enum { EXHAUSTIVE_BITS = 10, EXHAUSTIVE_CHECKS = 25, Z3_CHECKS = 2 };

typedef struct {
  unsigned exhausted, given_to_z3, proved;
} Tally;

typedef struct {
  Terms *terms;
  Z3_context z3;
  GHashTable *tallies; /* by rule */
  GArray *variables;
  unsigned bits;
} Audit;

static bool note_variable(void *context, Term term) {
  Audit *audit = context;
  if (term_operation(audit->terms, term) == OP_VARIABLE) {
    g_array_append_val(audit->variables, term);
    audit->bits += term_width(audit->terms, term);
  }
  return true;
}

static bool holds_everywhere(const Audit *audit, Term claim) {
  g_autoptr(Model) model = model_new(audit->terms);
  for (uint64_t input = 0; input < UINT64_C(1) << audit->bits; input++) {
    uint64_t rest = input;
    for (size_t i = 0; i < audit->variables->len; i++) {
      model_set(model, g_array_index(audit->variables, Term, i), rest);
      rest >>= term_width(audit->terms, g_array_index(audit->variables, Term, i));
    }
    if (!model_satisfies(model, claim)) return false;
  }
  return true;
}

static void check_firing(void *context, const Rule *rule, const Node *before, Term after) {
  Audit *audit = context;
  Terms *terms = audit->terms;
  Tally *tally = g_hash_table_lookup(audit->tallies, rule);
  const Term original = node_keep(terms, *before);
  if (term_same(original, after)) return;
  const Term claim = node_keep(terms, node_shape(OP_EQ, 1, original, after, NO_TERM, 0));
  g_array_set_size(audit->variables, 0);
  audit->bits = 0;
  term_visit(terms, claim, note_variable, audit);
  if (audit->bits <= EXHAUSTIVE_BITS && tally->exhausted < EXHAUSTIVE_CHECKS * fuzz_scale()) {
    if (!holds_everywhere(audit, claim))
      fail_msg("'%s' claims %s", rule->name, term_to_smt(terms, claim, true));
    tally->exhausted++;
  } else if (tally->given_to_z3 < Z3_CHECKS * fuzz_scale()) {
    const Answer refutable =
        z3_verdict(audit->z3, terms, node_keep(terms, node_shape(OP_NOT, 1, claim, NO_TERM, NO_TERM, 0)));
    if (refutable == ANSWER_YES) fail_msg("'%s' claims %s", rule->name, term_to_smt(terms, claim, true));
    tally->given_to_z3++;
    tally->proved += refutable == ANSWER_NO;
  }
}

/* Shapes that random terms seldom take. */
static void build_idioms(Terms *terms) {
  const Term a = term_variable(terms, 4, "a"), b = term_variable(terms, 4, "b"),
             c = term_variable(terms, 1, "c");
  const Term byte = term_variable(terms, 8, "byte"), zero = term_constant(terms, 4, 0);
  term_or(terms, term_and(terms, a, b), term_and(terms, a, term_not(terms, b)));
  term_with(terms, OP_EQ, term_ite(terms, term_binary(terms, OP_ULT, a, b), a, b), 0);
  term_ite(terms, term_equal(terms, a, b), a, b);
  term_concat(terms, term_ite(terms, c, a, b), term_ite(terms, c, b, a));
  const Term high = term_extract(terms, byte, 4, 4), low = term_extract(terms, byte, 0, 4);
  term_concat(terms, term_not(terms, high), term_not(terms, low));
  term_sub(terms, term_with(terms, OP_AND, byte, 0xf8), byte);
  term_with(terms, OP_UDIV, term_with(terms, OP_LSHR, byte, 1), 7);
  const Term quotient = term_ite(terms, term_equal(terms, b, zero), zero, term_binary(terms, OP_SDIV, a, b));
  term_sub(terms, a, term_binary(terms, OP_MUL, quotient, b));
  term_with(terms, OP_ULE, term_with(terms, OP_MUL, byte, 171), 85);
  term_concat(terms, term_not(terms, term_extract(terms, a, 3, 1)), term_extract(terms, a, 0, 3));
  Term total = byte, part = byte;
  for (unsigned i = 0; i < 40; i++) {
    part = term_binary(terms, OP_MUL, part, byte);
    total = term_with(terms, i % 2 ? OP_ADD : OP_SUB, term_add(terms, total, part), i);
  }
}

TEST(every_rule_fires_and_is_right) {
  g_autoptr(GHashTable) tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GArray) variables = g_array_new(false, false, sizeof(Term));
  Audit audit = {.z3 = Z3_mk_context(NULL), .tallies = tallies, .variables = variables};
  for (size_t i = 0; rewrite_rule(i); i++)
    g_hash_table_insert(tallies, (Rule *)rewrite_rule(i), g_new0(Tally, 1));
  for (unsigned seed = 0; seed < 300 * fuzz_scale(); seed++) {
    g_auto(Generator) generator = generator_start(
        seed, seed % 4 == 3 ? (const unsigned[]){8, 16, 33, 0} : (const unsigned[]){1, 2, 4, 6, 0}, 1,
        HAS_TABLE);
    audit.terms = generator.terms;
    rewrite_observe(generator.terms, check_firing, &audit);
    if (!seed) build_idioms(generator.terms);
    for (unsigned i = 0; i < 100; i++) random_term(&generator, random_width(&generator), 1 + i % 3);
  }
  Z3_del_context(audit.z3);
  for (size_t i = 0; rewrite_rule(i); i++) {
    const Tally *tally = g_hash_table_lookup(tallies, rewrite_rule(i));
    if (!tally->exhausted && !tally->proved) fail_msg("'%s' was never checked", rewrite_rule(i)->name);
  }
}

TEST(offsets_cancel) {
  g_autoptr(Terms) terms = terms_new();
  const Term p = term_variable(terms, 64, "p"), i = term_variable(terms, 64, "i");
  const Term third = term_with(terms, OP_ADD, p, 3), first = term_with(terms, OP_ADD, p, 1);
  assert_true(term_same(term_sub(terms, third, first), term_constant(terms, 64, 2)));
  assert_true(term_is_false(terms, term_equal(terms, third, first)));
  assert_true(term_same(term_sub(terms, term_add(terms, p, i), p), i));
  uint64_t offset;
  assert_true(
      term_same(term_split_offset(terms, term_add(terms, third, term_with(terms, OP_SUB, i, 1)), &offset),
                term_add(terms, i, p)));
  assert_int_equal(offset, 2);
}

TEST(a_word_survives_being_stored_as_bytes) {
  g_autoptr(Terms) terms = terms_new();
  const Term x = term_variable(terms, 64, "x"), y = term_variable(terms, 64, "y"),
             c = term_variable(terms, 1, "c");
  const Term words[] = {x, term_add(terms, x, y), term_not(terms, x),
                        term_ite(terms, c, x, term_constant(terms, 64, 5)),
                        term_resize(terms, term_variable(terms, 32, "z"), 64, true)};
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
    Term loaded = term_extract(terms, words[i], 0, 8);
    for (unsigned bit = 8; bit < 64; bit += 8)
      loaded = term_concat(terms, term_extract(terms, words[i], bit, 8), loaded);
    if (!term_same(loaded, words[i]))
      fail_msg("%s became %s", term_to_smt(terms, words[i], false), term_to_smt(terms, loaded, false));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_rule_fires_and_is_right),
                                     cmocka_unit_test(offsets_cancel),
                                     cmocka_unit_test(a_word_survives_being_stored_as_bytes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
