/* The sequences with which compilers divide by a constant. */
#include "logic/solver/solver.h"
#include "logic/term/node.h"
#include "support/unit.h"

typedef enum { UNSIGNED_PLAIN, UNSIGNED_HALVED, SIGN_OF_DIVIDEND, SIGN_OF_RESULT, SIGN_OF_PRODUCT } Style;

typedef struct {
  Style style;
  unsigned width;
  uint64_t multiplier;
  unsigned shift;
  uint64_t divisor;
} Sequence;

static Term build(Terms *terms, Sequence sequence, Term x) {
  const unsigned width = sequence.width;
  const bool is_signed = sequence.style >= SIGN_OF_DIVIDEND;
  const Term multiplier = term_constant(terms, width, sequence.multiplier);
  const Term product = term_binary(terms, OP_MUL, term_resize(terms, x, 2 * width, is_signed),
                                   term_resize(terms, multiplier, 2 * width, is_signed));
  if (sequence.style == SIGN_OF_PRODUCT)
    return term_add(
        terms, term_resize(terms, term_with(terms, OP_ASHR, product, width + sequence.shift), width, false),
        term_resize(terms, term_with(terms, OP_LSHR, product, 2 * width - 1), width, false));
  Term high = term_extract(terms, product, width, width);
  if (sequence.style == UNSIGNED_HALVED)
    high = term_add(terms, term_with(terms, OP_LSHR, term_sub(terms, x, high), 1), high);
  if (!is_signed) return term_with(terms, OP_LSHR, high, sequence.shift);
  if (word_signed(sequence.multiplier, width) < 0) high = term_add(terms, high, x);
  const Term shifted = term_with(terms, OP_ASHR, high, sequence.shift);
  return sequence.style == SIGN_OF_DIVIDEND
             ? term_sub(terms, shifted, term_with(terms, OP_ASHR, x, width - 1))
             : term_add(terms, shifted, term_with(terms, OP_LSHR, high, width - 1));
}

static const Sequence compiled[] = {{UNSIGNED_PLAIN, 32, 0xaaaaaaab, 1, 3},
                                    {UNSIGNED_PLAIN, 32, 274877907, 6, 1000},
                                    {UNSIGNED_PLAIN, 64, 0xcccccccccccccccd, 3, 10},
                                    {UNSIGNED_HALVED, 32, 613566757, 2, 7},
                                    {UNSIGNED_HALVED, 64, 2635249153387078803, 2, 7},
                                    {SIGN_OF_DIVIDEND, 32, 1431655766, 0, 3},
                                    {SIGN_OF_DIVIDEND, 32, 1717986919, 1, 5},
                                    {SIGN_OF_DIVIDEND, 32, 0x92492493, 2, 7},
                                    {SIGN_OF_DIVIDEND, 64, 5270498306774157605, 1, 7},
                                    {SIGN_OF_DIVIDEND, 64, 0x8888888888888889, 5, 60},
                                    {SIGN_OF_RESULT, 32, 1431655766, 0, 3},
                                    {SIGN_OF_RESULT, 32, 0x92492493, 2, 7},
                                    {SIGN_OF_RESULT, 64, 5270498306774157605, 1, 7},
                                    {SIGN_OF_PRODUCT, 32, 1717986919, 2, 10}};

static void assert_same(Terms *terms, Term actual, Term expected) {
  if (!term_same(actual, expected))
    fail_msg("%s is not %s", term_to_smt(terms, actual, false), term_to_smt(terms, expected, false));
}

TEST(compiled_sequences_become_divisions) {
  for (const Sequence *sequence = compiled; sequence < compiled + G_N_ELEMENTS(compiled); sequence++) {
    g_autoptr(Terms) terms = terms_new();
    const Term x = term_variable(terms, sequence->width, "x");
    const Term dividends[] = {x, term_with(terms, OP_MUL, x, 9), term_with(terms, OP_ADD, x, 5)};
    const bool is_signed = sequence->style >= SIGN_OF_DIVIDEND;
    for (size_t i = 0; i < G_N_ELEMENTS(dividends); i++) {
      const Term quotient = build(terms, *sequence, dividends[i]);
      assert_same(terms, quotient,
                  term_with(terms, is_signed ? OP_SDIV : OP_UDIV, dividends[i], sequence->divisor));
      assert_same(terms, term_sub(terms, dividends[i], term_with(terms, OP_MUL, quotient, sequence->divisor)),
                  term_with(terms, is_signed ? OP_SREM : OP_UREM, dividends[i], sequence->divisor));
    }
  }
}

/* Most of these multipliers divide by nothing, and some are wrong for just one dividend. */
TEST(every_sequence_on_bytes_keeps_its_values) {
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Model) model = model_new(terms);
  const Term x = term_variable(terms, 8, "x");
  for (Style style = 0; style <= SIGN_OF_PRODUCT; style++)
    for (unsigned i = 0; i < 256 * 6; i++) {
      const Sequence sequence = {style, 8, i % 256, i / 256, 0};
      const Term symbolic = build(terms, sequence, x);
      for (uint64_t value = 0; value < 256; value++) {
        model_set(model, x, value);
        assert_int_equal(model_word(model, symbolic),
                         model_word(model, build(terms, sequence, term_constant(terms, 8, value))));
      }
    }
}

static Term test_by_inverse(Terms *terms, Term x, uint64_t inverse, uint64_t offset, unsigned rotation,
                            uint64_t most) {
  const Term sum = term_with(terms, OP_ADD, term_with(terms, OP_MUL, x, inverse), offset);
  const Term rotated = term_or(terms, term_with(terms, OP_LSHR, sum, rotation),
                               term_with(terms, OP_SHL, sum, term_width(terms, x) - rotation));
  return term_with(terms, OP_ULE, rotated, most);
}

TEST(tests_of_divisibility_become_remainders) {
  g_autoptr(Terms) terms = terms_new();
  const Term x = term_variable(terms, 32, "x");
  assert_same(terms, test_by_inverse(terms, x, 0xaaaaaaab, 0, 0, 0x55555555),
              term_with(terms, OP_EQ, term_with(terms, OP_UREM, x, 3), 0));
  assert_same(terms, test_by_inverse(terms, x, 3264175145, 85899344, 2, 42949672),
              term_with(terms, OP_EQ, term_with(terms, OP_SREM, x, 100), 0));
}

TEST(near_tests_of_divisibility_keep_their_values) {
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Model) model = model_new(terms);
  const Term x = term_variable(terms, 8, "x");
  const uint64_t inverses[] = {171, 205, 183, 57, 163};
  for (unsigned i = 0; i < G_N_ELEMENTS(inverses) * 6 * 90; i++) {
    const unsigned rotation = i % 3, most = i / 6 % 90, offset = i / 3 % 2 ? most / 2 << rotation : 0;
    const uint64_t inverse = inverses[i / 6 / 90];
    const Term symbolic = test_by_inverse(terms, x, inverse, offset, rotation, most);
    for (uint64_t value = 0; value < 256; value++) {
      model_set(model, x, value);
      assert_int_equal(model_word(model, symbolic),
                       model_word(model, test_by_inverse(terms, term_constant(terms, 8, value), inverse,
                                                         offset, rotation, most)));
    }
  }
}

TEST(a_guarded_quotient_gives_the_remainder) {
  g_autoptr(Terms) terms = terms_new();
  const Term a = term_variable(terms, 32, "a"), b = term_variable(terms, 32, "b");
  const Term quotient = term_ite(terms, term_with(terms, OP_EQ, b, 0), term_constant(terms, 32, 0),
                                 term_binary(terms, OP_SDIV, a, b));
  assert_same(terms, term_sub(terms, a, term_binary(terms, OP_MUL, quotient, b)),
              term_binary(terms, OP_SREM, a, b));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(tests_of_divisibility_become_remainders),
                                     cmocka_unit_test(near_tests_of_divisibility_keep_their_values),
                                     cmocka_unit_test(compiled_sequences_become_divisions),
                                     cmocka_unit_test(every_sequence_on_bytes_keeps_its_values),
                                     cmocka_unit_test(a_guarded_quotient_gives_the_remainder)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
