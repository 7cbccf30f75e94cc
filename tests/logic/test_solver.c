/* The kinds of question that the analyses ask, each within a fixed budget. */
#include "logic/solver/solver.h"
#include "support/unit.h"

typedef struct {
  Terms *terms;
  Solver *solver;
  const Path *path;
  Array memory;
} Scene;

static int open_scene(void **state) {
  Scene *scene = *state = g_new0(Scene, 1);
  scene->terms = terms_new();
  scene->solver = solver_new(scene->terms);
  scene->memory = array_new(scene->terms, 64, "memory");
  return 0;
}

static int close_scene(void **state) {
  Scene *scene = *state;
  solver_free(scene->solver);
  terms_free(scene->terms);
  g_free(scene);
  return 0;
}

#define SCENE(name)                                                                                          \
  static void name##_in(Scene *scene, Terms *terms);                                                         \
  static void name(void **state) { name##_in(*state, ((Scene *)*state)->terms); }                            \
  static void name##_in(Scene *scene, Terms *terms)

static void assume(Scene *scene, Term constraint) {
  scene->path = path_and(scene->solver, scene->path, constraint);
}

static Answer ask(Scene *scene, Term goal, const Model **model) {
  Budget budget = budget_start(0, 4000000);
  solver_set_budget(scene->solver, &budget);
  const Answer answer = solver_may_hold(scene->solver, scene->path, goal, model);
  solver_set_budget(scene->solver, NULL);
  return answer;
}

#define assert_proved(scene, claim)                                                                          \
  assert_int_equal(ask(scene, term_not((scene)->terms, claim), NULL), ANSWER_NO)

static const Model *witness(Scene *scene, Term goal) {
  const Model *model;
  assert_int_equal(ask(scene, goal, &model), ANSWER_YES);
  assert_true(
      model_satisfies(model, term_and(scene->terms, goal, path_since(scene->solver, scene->path, NULL))));
  return model;
}

static Term byte_at(Scene *scene, Term base, Term index) {
  return term_read(scene->terms, scene->memory, term_add(scene->terms, base, index));
}
static Term word(Terms *terms, uint64_t value) { return term_constant(terms, 64, value); }
static Term differs(Terms *terms, Term a, uint64_t value) {
  return term_not(terms, term_with(terms, OP_EQ, a, value));
}
static Term widened(Terms *terms, Term a, unsigned width) { return term_resize(terms, a, width, true); }

static Term string_length(Scene *scene, Term text) {
  Terms *terms = scene->terms;
  const Term i = term_variable(terms, 64, "i");
  return term_first(terms, i, word(terms, INT64_MAX), term_with(terms, OP_EQ, byte_at(scene, text, i), 0));
}

static Term all_below(Terms *terms, Term bound, Term count, Term claim) {
  return term_equal(terms, term_first(terms, bound, count, term_not(terms, claim)), count);
}

static Term is_filled(Scene *scene, Term buffer, Term count, uint64_t value) {
  const Term i = term_variable(scene->terms, 64, "i");
  return all_below(scene->terms, i, count, term_with(scene->terms, OP_EQ, byte_at(scene, buffer, i), value));
}

SCENE(a_scan_stays_within_its_string) {
  const Term text = term_variable(terms, 64, "s"), k = term_variable(terms, 64, "k"),
             length = string_length(scene, text);
  assert_true(term_same(length, string_length(scene, text)));
  assume(scene, term_with(terms, OP_ULT, length, INT64_MAX));
  assume(scene, term_binary(terms, OP_ULE, k, length));
  assert_proved(scene, term_implies(terms, differs(terms, byte_at(scene, text, k), 0),
                                    term_binary(terms, OP_ULT, k, length)));
  assert_proved(scene, term_implies(terms, term_with(terms, OP_EQ, byte_at(scene, text, k), 0),
                                    term_equal(terms, k, length)));
  assert_int_equal(model_word(witness(scene, term_with(terms, OP_EQ, k, 300)), k), 300);
}

SCENE(a_quantifier_grows_by_one_index) {
  const Term buffer = term_variable(terms, 64, "p"), k = term_variable(terms, 64, "k");
  assume(scene, term_with(terms, OP_ULT, k, INT64_MAX));
  assume(scene, is_filled(scene, buffer, k, 7));
  const Term grown = is_filled(scene, buffer, term_with(terms, OP_ADD, k, 1), 7);
  witness(scene, term_not(terms, grown));
  assume(scene, term_with(terms, OP_EQ, byte_at(scene, buffer, k), 7));
  assert_proved(scene, grown);
}

static Term is_sorted(Scene *scene, Term buffer, Term count) {
  Terms *terms = scene->terms;
  const Term i = term_variable(terms, 64, "i"), j = term_variable(terms, 64, "j");
  return all_below(
      terms, i, count,
      all_below(terms, j, i,
                term_binary(terms, OP_ULE, byte_at(scene, buffer, j), byte_at(scene, buffer, i))));
}

SCENE(quantifiers_nest) {
  const Term buffer = term_variable(terms, 64, "p"), n = term_variable(terms, 64, "n"),
             k = term_variable(terms, 64, "k");
  assume(scene, is_sorted(scene, buffer, n));
  assume(scene, term_binary(terms, OP_ULT, k, n));
  assert_proved(
      scene, term_binary(terms, OP_ULE, byte_at(scene, buffer, word(terms, 0)), byte_at(scene, buffer, k)));
  assert_proved(scene, is_sorted(scene, buffer, k));
  witness(scene, term_with(terms, OP_EQ, k, 5));
}

SCENE(a_vector_scan_finds_the_length) {
  const Term text = term_variable(terms, 64, "s"), block = term_with(terms, OP_AND, text, ~UINT64_C(31));
  const Term length = string_length(scene, text);
  Term mask = NO_TERM;
  for (unsigned i = 0; i < 32; i++) {
    const Term is_end = term_with(terms, OP_EQ, byte_at(scene, block, word(terms, i)), 0);
    mask = i ? term_concat(terms, is_end, mask) : is_end;
  }
  mask = term_binary(terms, OP_LSHR, mask, term_with(terms, OP_AND, term_extract(terms, text, 0, 32), 31));
  assume(scene, differs(terms, mask, 0));
  assert_proved(scene,
                term_equal(terms, length, term_resize(terms, term_unary(terms, OP_CTZ, mask), 64, false)));
}

SCENE(pointers_may_alias) {
  const Term p = term_variable(terms, 64, "p"), q = term_variable(terms, 64, "q");
  for (unsigned i = 0; i < 8; i++) {
    assume(scene, term_with(terms, OP_EQ, byte_at(scene, p, word(terms, i)), i));
    assume(scene, term_with(terms, OP_EQ, byte_at(scene, q, word(terms, i)), i + 3));
  }
  const Term distance = term_sub(terms, q, p);
  assert_int_equal(model_word(witness(scene, term_with(terms, OP_ULT, distance, 8)), distance), 3);
  assert_proved(scene, term_not(terms, term_equal(terms, p, q)));
}

SCENE(a_large_table_is_read_where_needed) {
  g_autofree uint64_t *entries = g_new(uint64_t, 65536);
  for (uint64_t i = 0; i < 65536; i++) entries[i] = i * i * 2654435761 >> 9 & 0x7fff;
  entries[54321] = 0x8000;
  const Term a = term_variable(terms, 32, "a"), b = term_variable(terms, 32, "b"),
             index = term_add(terms, a, b);
  const Term is_marked = term_with(terms, OP_EQ, term_table(terms, entries, 65536, 16, index), 0x8000);
  assert_int_equal(model_word(witness(scene, is_marked), index), 54321);
  assert_proved(scene, term_implies(terms, is_marked, term_with(terms, OP_EQ, index, 54321)));
}

SCENE(a_wide_quotient_equals_the_narrow_one) {
  const Term x = term_variable(terms, 32, "x");
  const Term wanted = term_with(terms, OP_SDIV, term_with(terms, OP_MUL, widened(terms, x, 37), 9), 5);
  const Term agrees = term_equal(
      terms, wanted, widened(terms, term_with(terms, OP_SDIV, term_with(terms, OP_MUL, x, 9), 5), 37));
  witness(scene, term_not(terms, agrees));
  assume(scene, term_with(terms, OP_ULE, term_with(terms, OP_ADD, x, 238609294), 2 * 238609294));
  assert_proved(scene, agrees);
}

SCENE(a_quotient_times_its_divisor_is_near_the_dividend) {
  const Term a = term_variable(terms, 32, "a"), b = term_variable(terms, 32, "b");
  const Term wide_a = term_resize(terms, a, 66, false), wide_b = term_resize(terms, b, 66, false);
  const Term product =
      term_binary(terms, OP_MUL, term_resize(terms, term_binary(terms, OP_UDIV, a, b), 66, false), wide_b);
  assume(scene, differs(terms, b, 0));
  assert_proved(scene, term_binary(terms, OP_SLE, product, wide_a));
  assert_proved(scene, term_binary(terms, OP_SLT, wide_a, term_add(terms, product, wide_b)));
}

SCENE(a_product_that_fits_is_exact) {
  const Term a = term_variable(terms, 32, "a"), b = term_variable(terms, 32, "b");
  const Term exact = term_binary(terms, OP_MUL, widened(terms, a, 64), widened(terms, b, 64));
  assume(scene, term_with(terms, OP_SLE, exact, INT32_MAX));
  assume(scene, term_binary(terms, OP_SLE, word(terms, (uint64_t)INT32_MIN), exact));
  assert_proved(scene, term_equal(terms, exact, widened(terms, term_binary(terms, OP_MUL, b, a), 64)));
}

SCENE(a_mask_is_a_remainder) {
  const Term index = term_variable(terms, 32, "index"), size = term_variable(terms, 32, "size"),
             mask = term_with(terms, OP_SUB, size, 1);
  assume(scene, term_with(terms, OP_EQ, term_and(terms, size, mask), 0));
  assert_proved(scene,
                term_equal(terms, term_and(terms, index, mask), term_binary(terms, OP_UREM, index, size)));
}

SCENE(sums_of_multiples_divide_evenly) {
  const Term a = term_variable(terms, 64, "a"), b = term_variable(terms, 64, "b");
  assume(scene, term_with(terms, OP_ULT, a, UINT64_C(1) << 50));
  assume(scene, term_with(terms, OP_ULT, b, 1000));
  const Term total = term_add(terms, term_with(terms, OP_MUL, a, 1000), b);
  assert_proved(scene, term_equal(terms, term_with(terms, OP_UDIV, total, 1000), a));
}

static Term single(Terms *terms, Operation operation, Term a, Term b) {
  return term_float(terms, operation, ROUND_NEAREST_EVEN, operation >= OP_FEQ && operation <= OP_FLE ? 1 : 32,
                    a, b, NO_TERM);
}

SCENE(floats_are_scaled_within_range) {
  const Term x = term_variable(terms, 32, "x"), zero = term_constant(terms, 32, 0),
             hundred = term_constant(terms, 32, 0x42c80000);
  assume(scene, term_and(terms, single(terms, OP_FLE, zero, x), single(terms, OP_FLE, x, hundred)));
  const Term scaled = single(terms, OP_FDIV, single(terms, OP_FMUL, x, term_constant(terms, 32, 0x41100000)),
                             term_constant(terms, 32, 0x40a00000));
  const Term fahrenheit = single(terms, OP_FADD, scaled, term_constant(terms, 32, 0x42000000));
  assert_proved(scene, single(terms, OP_FLE, fahrenheit, term_constant(terms, 32, 0x43540000)));
  witness(scene, single(terms, OP_FEQ, fahrenheit, term_constant(terms, 32, 0x42c53333)));
}

SCENE(a_rounding_error_is_bounded) {
  const Term x = term_variable(terms, 32, "x");
  assume(scene,
         single(terms, OP_FLE, term_with(terms, OP_AND, x, INT32_MAX), term_constant(terms, 32, 0x42c80000)));
  const Term computed =
      single(terms, OP_FADD, single(terms, OP_FMUL, x, term_constant(terms, 32, 0x3fe66666)), x);
  const Term wide[] = {term_float(terms, OP_FCONVERT, 0, 64, x, NO_TERM, NO_TERM),
                       term_float(terms, OP_FCONVERT, 0, 64, computed, NO_TERM, NO_TERM)};
  const Term wanted = term_float(terms, OP_FMUL, 0, 64, wide[0], word(terms, 0x4006666666666666), NO_TERM);
  const Term error =
      term_with(terms, OP_AND, term_float(terms, OP_FSUB, 0, 64, wide[1], wanted, NO_TERM), INT64_MAX);
  assert_proved(scene, term_float(terms, OP_FLE, 0, 1, error, word(terms, 0x3f10000000000000), NO_TERM));
  witness(scene, term_float(terms, OP_FLT, 0, 1, word(terms, 0x3ef0000000000000), error, NO_TERM));
}

SCENE(a_deep_checksum_is_solved) {
  const Term seed = term_variable(terms, 8, "seed"), other = term_variable(terms, 8, "other");
  Term sum = seed;
  for (unsigned i = 0; i < 50000; i++)
    sum = term_with(terms, OP_ADD, term_binary(terms, OP_XOR, sum, other), i | 1);
  assume(scene, term_with(terms, OP_EQ, other, 0x55));
  const uint64_t value = model_word(witness(scene, term_with(terms, OP_EQ, sum, 42)), seed);
  const Term closed = term_replace(terms, term_replace(terms, sum, other, term_constant(terms, 8, 0x55)),
                                   seed, term_constant(terms, 8, value));
  assert_true(term_same(closed, term_constant(terms, 8, 42)));
  g_autofree char *text = term_to_smt(terms, sum, false);
  assert_in_range(strlen(text), 50000, 50000 * 100);
}

SCENE(a_preferred_model_keeps_its_other_values) {
  const Term a = term_variable(terms, 32, "a"), b = term_variable(terms, 32, "b"),
             c = term_variable(terms, 32, "c");
  g_autoptr(Model) preferred = model_new(terms);
  model_set(preferred, a, 1234);
  model_set(preferred, c, 77);
  solver_prefer(scene->solver, preferred);
  assume(scene, term_with(terms, OP_ULT, a, 5000));
  const Model *model = witness(scene, term_with(terms, OP_EQ, b, 9));
  assert_int_equal(model_word(model, a), 1234);
  assert_int_equal(model_word(model, c), 77);
}

SCENE(a_hard_query_leaves_half_the_budget) {
  const Term a = term_variable(terms, 32, "a"), b = term_variable(terms, 32, "b");
  const Term product =
      term_binary(terms, OP_MUL, term_resize(terms, a, 64, false), term_resize(terms, b, 64, false));
  Budget budget = budget_start(0, 200000);
  solver_set_budget(scene->solver, &budget);
  assert_int_equal(
      solver_may_hold(scene->solver, NULL, term_with(terms, OP_EQ, product, (UINT64_C(1) << 61) - 1), NULL),
      ANSWER_UNKNOWN);
  assert_in_range(budget.spent, 90000, 120000);
}

#define IN_SCENE(name) cmocka_unit_test_setup_teardown(name, open_scene, close_scene)

int main(void) {
  const struct CMUnitTest tests[] = {IN_SCENE(a_scan_stays_within_its_string),
                                     IN_SCENE(a_quantifier_grows_by_one_index),
                                     IN_SCENE(quantifiers_nest),
                                     IN_SCENE(a_vector_scan_finds_the_length),
                                     IN_SCENE(pointers_may_alias),
                                     IN_SCENE(a_large_table_is_read_where_needed),
                                     IN_SCENE(a_wide_quotient_equals_the_narrow_one),
                                     IN_SCENE(a_quotient_times_its_divisor_is_near_the_dividend),
                                     IN_SCENE(a_product_that_fits_is_exact),
                                     IN_SCENE(a_mask_is_a_remainder),
                                     IN_SCENE(sums_of_multiples_divide_evenly),
                                     IN_SCENE(floats_are_scaled_within_range),
                                     IN_SCENE(a_rounding_error_is_bounded),
                                     IN_SCENE(a_deep_checksum_is_solved),
                                     IN_SCENE(a_preferred_model_keeps_its_other_values),
                                     IN_SCENE(a_hard_query_leaves_half_the_budget)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
