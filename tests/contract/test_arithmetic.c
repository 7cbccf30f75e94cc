/* Random expressions, lowered and evaluated, against GMP's exact arithmetic. */
#include "contract/sample.h"
#include "support/unit.h"
#include <math.h>

enum { ROUNDS = 1500, POINTS = 24 };

typedef struct {
  Sample sample;
  GRand *random;
  const Contract *prototype;
  Model *models[POINTS];
} Trial;

/* An expression, with its value at each point. */
typedef struct {
  char *text;
  mpq_t values[POINTS];
  bool is_undefined[POINTS];
} Expression;

static Expression *expression_new(void) {
  Expression *expression = g_new0(Expression, 1);
  for (int i = 0; i < POINTS; i++) mpq_init(expression->values[i]);
  return expression;
}

static void expression_free(Expression *expression) {
  for (int i = 0; i < POINTS; i++) mpq_clear(expression->values[i]);
  g_free(expression->text);
  g_free(expression);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expression, expression_free)

static int pick(const Trial *trial, size_t count) { return g_rand_int_range(trial->random, 0, (int)count); }

static uint64_t random_float(const Trial *trial, bool is_single) {
  const int scale = pick(trial, 4) ? pick(trial, 8) - 4
                                   : (pick(trial, 230) - 150) * (is_single ? 1 : 7) + (is_single ? -20 : 0);
  union {
    uint64_t bits;
    float single;
    double twice;
  } pun = {0};
  const double value = ldexp((double)(int64_t)random_word(trial->random), scale);
  if (is_single)
    pun.single = (float)value;
  else
    pun.twice = value;
  return pun.bits;
}

static Trial trial_new(const char *prototype) {
  Trial trial = {sample_read("f.h", prototype, NULL), g_rand_new_with_seed(1), NULL, {0}};
  trial.prototype = sample_contract(&trial.sample, "f");
  for (int i = 0; i < POINTS; i++) trial.models[i] = model_new(trial.sample.terms);
  return trial;
}

static void trial_clear(Trial *trial) {
  for (int i = 0; i < POINTS; i++) model_free(trial->models[i]);
  g_rand_free(trial->random);
  sample_clear(&trial->sample);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static void choose_points(Trial *trial) {
  for (int i = 0; i < POINTS; i++) {
    for (size_t j = 0; j < trial->prototype->parameter_count; j++) {
      const Parameter *parameter = &trial->prototype->parameters[j];
      const uint64_t bits = parameter->type->kind == TYPE_FLOAT
                                ? random_float(trial, parameter->type->size == 4)
                                : random_word(trial->random);
      model_set(trial->models[i], parameter->value, bits & word_mask(type_width(parameter->type)));
    }
  }
}

static void set_from_bits(mpq_t value, const Type *type, uint64_t bits) {
  const union {
    uint64_t bits;
    float single;
    double twice;
  } pun = {bits};
  if (type->kind == TYPE_FLOAT)
    mpq_set_d(value, type->size == 4 ? pun.single : pun.twice);
  else if (type->is_signed)
    mpq_set_si(value, word_signed(bits, type_width(type)), 1);
  else
    mpq_set_ui(value, bits & word_mask(type_width(type)), 1);
}

static Expression *leaf(const Trial *trial, bool is_real) {
  Expression *expression = expression_new();
  const Parameter *parameter =
      pick(trial, 3) ? &trial->prototype->parameters[pick(trial, trial->prototype->parameter_count)] : NULL;
  const long constant = is_real ? pick(trial, 60) - 20 : (long)random_word(trial->random);
  for (int i = 0; i < POINTS; i++) {
    if (parameter)
      set_from_bits(expression->values[i], parameter->type, model_word(trial->models[i], parameter->value));
    else
      mpq_set_si(expression->values[i], constant, is_real ? 10 : 1);
    mpq_canonicalize(expression->values[i]);
  }
  expression->text = !parameter ? g_strdup_printf(is_real ? "(%lde-1)" : "(%ld)", constant)
                                : g_strdup_printf(is_real ? "((real)%s)" : "%s", parameter->name);
  return expression;
}

/* The first REAL_OPERATORS also apply to reals. `a` and `b` stand for the operands. */
static const char *const OPERATORS[] = {
    "(a + b)",       "(a - b)",          "(a * b)",         "(a / b)",
    "(-a)",          "\\ABS(a)",         "\\MIN(a, b)",     "(a < b ? b : a)",
    "(a % b)",       "(a & b)",          "(a | b)",         "(a ^ b)",
    "(~a)",          "(a << (b & 63))",  "(a >> b)",        "((SHORT)a)",
    "((UNSIGNED)a)", "(a <= b ? 1 : 0)", "(a == b ? 1 : 0)"};
enum { REAL_OPERATORS = 8 };

/* False where it is undefined. */
static bool apply_to_integers(int which, mpz_t result, const mpz_t a, const mpz_t b) {
  switch (which) {
  case 3: return mpz_sgn(b) && (mpz_tdiv_q(result, a, b), true);
  case 8: return mpz_sgn(b) && (mpz_tdiv_r(result, a, b), true);
  case 9: mpz_and(result, a, b); return true;
  case 10: mpz_ior(result, a, b); return true;
  case 11: mpz_xor(result, a, b); return true;
  case 12: mpz_com(result, a); return true;
  case 13: mpz_mul_2exp(result, a, mpz_fdiv_ui(b, 64)); return true;
  case 14:
    mpz_fdiv_q_2exp(result, a, mpz_cmp_ui(b, 10000) > 0 ? 10000 : mpz_get_ui(b));
    return mpz_sgn(b) >= 0;
  case 15: mpz_set_si(result, word_signed(mpz_fdiv_ui(a, 1 << 16), 16)); return true;
  case 16: mpz_fdiv_r_2exp(result, a, 32); return true;
  case 17: mpz_set_si(result, mpz_cmp(a, b) <= 0); return true;
  default: mpz_set_si(result, !mpz_cmp(a, b)); return true;
  }
}

static bool apply(int which, bool is_real, mpq_t result, const mpq_t a, const mpq_t b) {
  if (which == 3 && is_real) return mpq_sgn(b) && (mpq_div(result, a, b), true);
  switch (which) {
  case 0: mpq_add(result, a, b); return true;
  case 1: mpq_sub(result, a, b); return true;
  case 2: mpq_mul(result, a, b); return true;
  case 4: mpq_neg(result, a); return true;
  case 5: mpq_abs(result, a); return true;
  case 6:
  case 7: mpq_set(result, (mpq_cmp(a, b) < 0) == (which == 6) ? a : b); return true;
  default: return apply_to_integers(which, mpq_numref(result), mpq_numref(a), mpq_numref(b));
  }
}

static Expression *generate(const Trial *trial, bool is_real, int depth) {
  if (!depth || !pick(trial, 5)) return leaf(trial, is_real);
  g_autoptr(Expression) a = generate(trial, is_real, depth - 1);
  g_autoptr(Expression) b = generate(trial, is_real, depth - 1);
  const int which = pick(trial, is_real ? REAL_OPERATORS : G_N_ELEMENTS(OPERATORS));
  GString *text = g_string_new("");
  bool uses_b = false;
  for (const char *at = OPERATORS[which]; *at; uses_b |= *at++ == 'b') {
    if (*at == 'a' || *at == 'b')
      g_string_append(text, *at == 'a' ? a->text : b->text);
    else
      g_string_append_c(text, g_ascii_tolower(*at));
  }
  Expression *expression = expression_new();
  expression->text = g_string_free(text, false);
  for (int i = 0; i < POINTS; i++)
    expression->is_undefined[i] = !apply(which, is_real, expression->values[i], a->values[i], b->values[i]) ||
                                  a->is_undefined[i] || (uses_b && b->is_undefined[i]);
  return expression;
}

static bool is_doubted(const Trial *trial, const Clause *clause, int point) {
  return clause->doubt.id && model_word(trial->models[point], clause->doubt);
}

TEST(integers_never_wrap) {
  g_auto(Trial) trial = trial_new(
      "void f(signed char c, unsigned char u, short s, int i, unsigned n, long l, unsigned long z);");
  for (int round = 0; round < ROUNDS; round++) {
    choose_points(&trial);
    g_autoptr(Expression) expression = generate(&trial, false, 3);
    g_autofree char *digits = mpz_get_str(NULL, 10, mpq_numref(expression->values[0]));
    g_autofree char *text = g_strdup_printf(round % 2 ? "%s == %s" : "%s <= %s", expression->text, digits);
    const Clause *clause = sample_ensuring(&trial.sample, text)->ensures;
    for (int i = 0; i < POINTS; i++) {
      const int order = mpq_cmp(expression->values[i], expression->values[0]);
      const bool is_wrong = expression->is_undefined[i] ? !is_doubted(&trial, clause, i)
                                                        : is_doubted(&trial, clause, i) ||
                                                              model_word(trial.models[i], clause->holds) !=
                                                                  (round % 2 ? !order : order <= 0);
      if (is_wrong) fail_msg("%s at point %d", text, i);
    }
  }
}

TEST(reals_are_never_rounded_silently) {
  static const char *const RELATIONS[] = {"<", "<=", "=="};
  g_auto(Trial) trial = trial_new("void f(float x, float y, double p, double q, short s, long l);");
  int decided = 0;
  for (int round = 0; round < ROUNDS; round++) {
    choose_points(&trial);
    g_autoptr(Expression) a = generate(&trial, true, 2);
    g_autoptr(Expression) b = generate(&trial, true, 1);
    g_autofree char *text =
        g_strdup_printf("%s %s %s", a->text, RELATIONS[round % 3], round % 7 ? b->text : a->text);
    const Clause *clause = sample_ensuring(&trial.sample, text)->ensures;
    for (int i = 0; i < POINTS; i++) {
      const Expression *right = round % 7 ? b : a;
      const int order = mpq_cmp(a->values[i], right->values[i]);
      const bool truth = round % 3 == 0   ? order < 0
                         : round % 3 == 1 ? order <= 0
                                          : !order,
                 holds = model_word(trial.models[i], clause->holds);
      decided += !is_doubted(&trial, clause, i);
      if (is_doubted(&trial, clause, i) ? holds
                                        : a->is_undefined[i] || right->is_undefined[i] || holds != truth)
        fail_msg("%s at point %d", text, i);
    }
  }
  assert_true(decided > ROUNDS * POINTS * 4 / 5);
}

TEST(constants_round_as_the_c_library_does) {
  g_auto(Trial) trial = trial_new("void f(double p, float x);");
  for (int round = 0; round < ROUNDS; round++) {
    const unsigned digits = g_rand_int(trial.random);
    g_autofree char *number = g_strdup_printf(
        "%u.5e%d", digits, pick(&trial, 2) ? pick(&trial, 100) - 60 : pick(&trial, 660) - 340);
    const union {
      double value;
      uint64_t bits;
    } twice = {strtod(number, NULL)};
    const union {
      float value;
      uint32_t bits;
    } single = {strtof(number, NULL)};
    model_set(trial.models[0], trial.prototype->parameters[0].value, twice.bits);
    model_set(trial.models[0], trial.prototype->parameters[1].value, single.bits);
    g_autofree char *text = g_strdup_printf("p == (double)%s && x == %sf", number, number);
    if (!model_word(trial.models[0], sample_ensuring(&trial.sample, text)->ensures->holds))
      fail_msg("%s", text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(integers_never_wrap),
                                     cmocka_unit_test(reals_are_never_rounded_silently),
                                     cmocka_unit_test(constants_round_as_the_c_library_does)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
