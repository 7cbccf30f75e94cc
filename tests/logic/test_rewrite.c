#include "logic/rewrite/rewrite.h"
#include "logic/term/apply.h"
#include "random_terms.h"
#include "support/unit.h"

static void assert_facts_hold(Terms *terms, Term term, Term value) {
  if (!facts_allow(terms, &node_of(terms, term)->facts, value))
    fail_msg("wrong facts for %s, which can be %s", term_to_smt(terms, term, false),
             term_to_smt(terms, value, false));
}

static void compare_twins(const unsigned *widths, unsigned rounds) {
  for (unsigned seed = 0; seed < rounds * fuzz_scale(); seed++) {
    g_auto(Generator) generator =
        generator_start(seed, widths, 2, seed % 4 ? 0 : HAS_READ | HAS_TABLE | HAS_BINDER | HAS_FLOAT);
    Terms *terms = generator.terms;
    for (unsigned i = 0; i < 100; i++) random_term(&generator, random_width(&generator), 1 + i % 4);
    for (unsigned trial = 0; trial < 12; trial++) {
      g_autoptr(Model) model = random_model(&generator);
      for (size_t i = 0; i < generator.pool->len; i++) {
        const Twin twin = g_array_index(generator.pool, Twin, i);
        const Term expected = model_evaluate(model, twin.plain),
                   actual = model_evaluate(model, twin.rewritten);
        if (!expected.id || !actual.id) continue;
        assert_facts_hold(terms, twin.plain, expected);
        if (!term_same(expected, actual))
          fail_msg("seed %u: %s became %s", seed, term_to_smt(terms, twin.plain, false),
                   term_to_smt(terms, twin.rewritten, false));
        assert_facts_hold(terms, twin.rewritten, expected);
      }
    }
  }
}

TEST(small_terms_keep_their_values) { compare_twins((const unsigned[]){1, 2, 3, 4, 0}, 100); }
TEST(machine_words_keep_their_values) { compare_twins((const unsigned[]){1, 8, 16, 32, 64, 0}, 100); }
TEST(wide_terms_keep_their_values) {
  compare_twins((const unsigned[]){32, 33, 64, 65, 120, 121, 128, 130, 0}, 50);
}

TEST(a_bound_at_the_edge_of_ranges_does_not_wrap) {
  g_autoptr(Terms) terms = terms_new();
  const Term most = term_integer(terms, RANGE_BITS + 1, RANGE_INFINITY - 1);
  g_autoptr(Model) model = model_new(terms);
  assert_false(
      model_satisfies(model, term_binary(terms, OP_SLT, most, term_variable(terms, RANGE_BITS + 1, "x"))));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_bound_at_the_edge_of_ranges_does_not_wrap),
                                     cmocka_unit_test(small_terms_keep_their_values),
                                     cmocka_unit_test(machine_words_keep_their_values),
                                     cmocka_unit_test(wide_terms_keep_their_values)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
