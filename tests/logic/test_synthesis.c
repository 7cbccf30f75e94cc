/* Each answer is compared with C's own arithmetic on every input. */
#include "logic/synthesis/synthesis.h"
#include "support/unit.h"

enum { WIDTH = 8, VALUES = 1 << WIDTH };

typedef struct {
  Terms *terms;
  Term x, unknown;
  Grammar *grammar;
  Budget budget;
  Synthesis synthesis;
} Fixture;

static void fixture_start(Fixture *fixture, const Operation *operations, size_t count) {
  Terms *terms = terms_new();
  *fixture = (Fixture){
      terms,
      term_variable(terms, WIDTH, "x"),
      term_variable(terms, WIDTH, "unknown"),
      grammar_new(terms),
      {0},
      {.terms = terms, .solver = solver_new(terms), .examples = samples_new(), .budget = &fixture->budget}};
  const Nonterminal start = grammar_nonterminal(fixture->grammar, WIDTH);
  const Term a = grammar_hole(fixture->grammar, start), b = grammar_hole(fixture->grammar, start);
  grammar_add(fixture->grammar, start, fixture->x, 1, NULL);
  grammar_add(fixture->grammar, start, term_constant(terms, WIDTH, 1), 1, NULL);
  for (size_t i = 0; i < count; i++)
    grammar_add(fixture->grammar, start, term_binary(terms, operations[i], a, b), 1, NULL);
}

static void fixture_clear(Fixture *fixture) {
  g_ptr_array_unref(fixture->synthesis.examples);
  grammar_free(fixture->grammar);
  solver_free(fixture->synthesis.solver);
  terms_free(fixture->terms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

static uint64_t value_at(const Fixture *fixture, Term term, uint64_t x) {
  g_autoptr(Model) model = model_new(fixture->terms);
  model_set(model, fixture->x, x);
  return model_word(model, term);
}

typedef struct {
  Fixture *fixture;
  Term wanted, found;
  unsigned most_cost;
} Search;

static bool fits(void *context, const Candidate *candidate) {
  Search *search = context;
  const GPtrArray *examples = search->fixture->synthesis.examples;
  for (size_t i = 0; i < examples->len; i++)
    if (candidate->values[i] != model_word(examples->pdata[i], search->wanted)) return false;
  search->found = candidate_term(search->fixture->terms, candidate);
  return true;
}

static Answer guess(void *context, const GPtrArray *examples, Term *claim) {
  Search *search = context;
  Fixture *fixture = search->fixture;
  const EnumerationEnd end = grammar_enumerate(
      &(Enumeration){fixture->grammar, examples, search->most_cost, &fixture->budget, fits, search});
  if (end != ENUMERATION_ACCEPTED) return end == ENUMERATION_COMPLETE ? ANSWER_NO : ANSWER_UNKNOWN;
  *claim = term_equal(fixture->terms, search->found, search->wanted);
  return ANSWER_YES;
}

static Answer find_equal(Fixture *fixture, Term wanted, unsigned most_cost, Term *found) {
  Search search = {fixture, wanted, NO_TERM, most_cost};
  const Answer answer = synthesize(&fixture->synthesis, guess, &search);
  *found = search.found;
  return answer;
}

TEST(clears_the_lowest_set_bit_without_counting) {
  g_auto(Fixture) f;
  fixture_start(&f, (Operation[]){OP_ADD, OP_SUB, OP_AND}, 3);
  const Term lowest =
      term_binary(f.terms, OP_SHL, term_constant(f.terms, WIDTH, 1), term_unary(f.terms, OP_CTZ, f.x));
  Term found;
  assert_int_equal(find_equal(&f, term_binary(f.terms, OP_XOR, f.x, lowest), 5, &found), ANSWER_YES);
  for (unsigned x = 0; x < VALUES; x++) assert_int_equal(value_at(&f, found, x), x & (x - 1));
}

TEST(tells_no_answer_from_no_budget) {
  g_auto(Fixture) f;
  fixture_start(&f, (Operation[]){OP_ADD, OP_MUL}, 2);
  const Term half = term_with(f.terms, OP_LSHR, f.x, 1);
  Term found;
  assert_int_equal(find_equal(&f, half, 7, &found), ANSWER_NO);
  f.budget = budget_start(0, 100);
  assert_int_equal(find_equal(&f, half, 60, &found), ANSWER_UNKNOWN);
}

TEST(agrees_on_the_path_alone) {
  g_auto(Fixture) f;
  fixture_start(&f, (Operation[]){OP_ADD}, 1);
  const Term odd = term_with(f.terms, OP_OR, f.x, 1);
  Term found;
  assert_int_equal(find_equal(&f, odd, 5, &found), ANSWER_NO);
  g_ptr_array_set_size(f.synthesis.examples, 0);
  f.synthesis.path = path_and(f.synthesis.solver, NULL, term_not(f.terms, term_extract(f.terms, f.x, 0, 1)));
  assert_int_equal(find_equal(&f, odd, 5, &found), ANSWER_YES);
  for (unsigned x = 0; x < VALUES; x += 2) assert_int_equal(value_at(&f, found, x), x | 1);
}

TEST(solves_for_constants) {
  g_auto(Fixture) f;
  fixture_start(&f, NULL, 0);
  const Term thrice = term_binary(f.terms, OP_MUL, term_with(f.terms, OP_MUL, f.x, 3), f.unknown);
  uint64_t inverse;
  assert_int_equal(
      synthesize_constants(&f.synthesis, &f.unknown, 1, term_equal(f.terms, thrice, f.x), &inverse),
      ANSWER_YES);
  assert_int_equal(inverse * 3 % VALUES, 1);
  const Term twice = term_binary(f.terms, OP_MUL, term_with(f.terms, OP_MUL, f.x, 2), f.unknown);
  assert_int_equal(
      synthesize_constants(&f.synthesis, &f.unknown, 1, term_equal(f.terms, twice, f.x), &inverse),
      ANSWER_NO);
}

TEST(samples_stay_on_the_path_and_vary) {
  g_auto(Fixture) f;
  fixture_start(&f, NULL, 0);
  const Path *odd = path_and(f.synthesis.solver, NULL, term_extract(f.terms, f.x, 0, 1));
  g_autoptr(GPtrArray) samples =
      samples_draw(&(Sampling){f.terms, f.synthesis.solver, odd, &(SampledInput){.term = f.x}, 1, NULL, 100});
  g_autoptr(GArray) seen = g_array_new(false, false, sizeof(int64_t));
  for (size_t i = 0; i < samples->len; i++) {
    assert_int_equal(model_word(samples->pdata[i], f.x) % 2, 1);
    constants_add(seen, (int64_t)model_word(samples->pdata[i], f.x));
  }
  assert_true(seen->len > 20);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(clears_the_lowest_set_bit_without_counting),
      cmocka_unit_test(tells_no_answer_from_no_budget), cmocka_unit_test(agrees_on_the_path_alone),
      cmocka_unit_test(solves_for_constants), cmocka_unit_test(samples_stay_on_the_path_and_vary)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
