/* Random queries, against brute force and against Z3 on the terms as they were drawn. */
#include "logic/solver/solver.h"
#include "random_terms.h"
#include "support/unit.h"

typedef struct {
  const Path *path;
  Term goal;
  Term plain_path, plain; /* the path, and the path with the goal, as drawn */
} Question;

static Term plain_and(Terms *terms, Term a, Term b) {
  return node_keep(terms, node_shape(OP_AND, 1, a, b, NO_TERM, 0));
}

static Question random_question(Generator *generator, Solver *solver) {
  Question question = {.plain_path = term_truth(generator->terms, true)};
  g_array_set_size(generator->pool, 0);
  for (unsigned i = random_below(generator, 4); i--;) {
    const Twin constraint = random_comparison(generator, 1 + random_below(generator, 3));
    question.path = path_and(solver, question.path, constraint.rewritten);
    question.plain_path = plain_and(generator->terms, question.plain_path, constraint.plain);
  }
  const Twin goal = random_comparison(generator, 3);
  question.goal = goal.rewritten;
  question.plain = plain_and(generator->terms, question.plain_path, goal.plain);
  return question;
}

/* A model is checked here, so that only a refutation needs an oracle. */
static Answer ask(Solver *solver, const Question *question) {
  Budget budget = budget_start(0, 200000);
  solver_set_budget(solver, &budget);
  const Model *model;
  const Answer answer = solver_may_hold(solver, question->path, question->goal, &model);
  solver_set_budget(solver, NULL);
  if (answer == ANSWER_YES) assert_true(model_satisfies(model, question->plain));
  return answer;
}

static void check_values(Solver *solver, const Path *path, Term subject, const bool taken[32]) {
  uint64_t values[32];
  size_t count, expected = 0;
  const Interval estimate = solver_estimate(solver, path, subject);
  assert_int_equal(solver_values(solver, path, subject, values, 32, &count), ANSWER_YES);
  for (uint64_t value = 0; value < 32; value++) {
    if (!taken[value]) continue;
    assert_in_range(value, estimate.least, estimate.most);
    assert_true(expected < count);
    assert_int_equal(values[expected++], value);
  }
  assert_int_equal(count, expected);
  assert_int_equal(solver_values(solver, path, subject, values, count - 1, &count), ANSWER_NO);
}

TEST(answers_agree_with_brute_force) {
  for (unsigned seed = 0; seed < 10 * fuzz_scale(); seed++) {
    g_auto(Generator) generator =
        generator_start(seed, (const unsigned[]){1, 3, 5, 0}, 1, HAS_TABLE | (seed % 4 ? 0 : HAS_BINDER));
    g_autoptr(Solver) solver = solver_new(generator.terms);
    g_autoptr(Model) model = model_new(generator.terms);
    for (unsigned round = 0; round < 30; round++) {
      const Question question = random_question(&generator, solver);
      const Twin subject = random_term(&generator, 5, 2);
      bool satisfiable = false, path_is_feasible = false, taken[32] = {0};
      for (uint64_t bits = 0; bits < 1 << 9; bits++) {
        set_variables(&generator, model, bits);
        if (!model_satisfies(model, question.plain_path)) continue;
        path_is_feasible = taken[model_word(model, subject.plain)] = true;
        satisfiable |= model_satisfies(model, question.plain);
      }
      assert_int_equal(ask(solver, &question), satisfiable ? ANSWER_YES : ANSWER_NO);
      if (path_is_feasible) check_values(solver, question.path, subject.rewritten, taken);
    }
  }
}

static void compare_with_z3(const unsigned *widths, unsigned contents, unsigned rounds) {
  Z3_context context = Z3_mk_context(NULL);
  unsigned confirmed = 0, undecided = 0;
  for (unsigned seed = 0; seed < fuzz_scale(); seed++) {
    g_auto(Generator) generator = generator_start(seed, widths, 1, contents);
    g_autoptr(Solver) solver = solver_new(generator.terms);
    for (unsigned round = 0; round < rounds; round++) {
      const Question question = random_question(&generator, solver);
      const Answer answer = ask(solver, &question);
      undecided += answer == ANSWER_UNKNOWN;
      if (answer != ANSWER_NO) continue;
      const Answer verdict = z3_verdict(context, generator.terms, question.plain);
      if (verdict == ANSWER_YES)
        fail_msg("seed %u: wrongly refuted %s", seed, term_to_smt(generator.terms, question.plain, true));
      confirmed += verdict == ANSWER_NO;
    }
  }
  Z3_del_context(context);
  assert_true(confirmed > rounds * fuzz_scale() / 10);
  assert_true(undecided <= rounds * fuzz_scale() / 25);
}

TEST(words_agree_with_z3) { compare_with_z3((const unsigned[]){8, 12, 32, 0}, HAS_TABLE, 300); }
TEST(wide_words_agree_with_z3) { compare_with_z3((const unsigned[]){33, 64, 65, 128, 0}, 0, 50); }
TEST(reads_and_binders_agree_with_z3) {
  compare_with_z3((const unsigned[]){4, 6, 8, 0}, HAS_READ | HAS_BINDER, 200);
}
TEST(floats_agree_with_z3) { compare_with_z3((const unsigned[]){8, 16, 0}, HAS_FLOAT, 100); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(answers_agree_with_brute_force), cmocka_unit_test(words_agree_with_z3),
      cmocka_unit_test(wide_words_agree_with_z3), cmocka_unit_test(reads_and_binders_agree_with_z3),
      cmocka_unit_test(floats_agree_with_z3)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
