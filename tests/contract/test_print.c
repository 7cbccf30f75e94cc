#include "contract/print.h"
#include "contract/sample.h"
#include "support/unit.h"

enum { ROUNDS = 2500, POINTS = 30, SCALARS = 5 };

static const char HEADER[] = "struct pair { short a; int b[2]; }; extern int calls, table[4];\n"
                             "int f(int c, unsigned n, signed char s, unsigned long z, long l, struct pair "
                             "v, int *p, struct pair *q, char *t, double x);";

TEST(plain_predicates_print_as_they_were_written) {
  static const char *const CASES[] = {"-128 <= c <= 255",
                                      "'a' <= c <= 'z'",
                                      "c != -2147483648",
                                      "l == c / 10",
                                      "n == c / 10",
                                      "p[3] == 7",
                                      "p[c] < 0",
                                      "*p == calls",
                                      "q->b[1] <= v.a",
                                      "q[2].a > 0",
                                      "table[n] < c",
                                      "c < 0 || c >= 10",
                                      "\\result == \\old(*p) + 1",
                                      "p != \\null",
                                      "\\valid(p)",
                                      "strlen(t) <= 9",
                                      "\\is_finite(x)",
                                      "x < 1.5",
                                      "x <= (double)0.1",
                                      "(n & 4) != 0",
                                      "n % 3 == 0",
                                      "(int)(c + l) < v.b[0]",
                                      "\\forall integer i; 0 <= i < z ==> t[i] != 0"};
  g_auto(Sample) sample = sample_read("f.h", HEADER, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    const Contract *contract = sample_ensuring(&sample, CASES[i]);
    g_autofree char *text = print_postcondition(sample.terms, contract, contract->ensures->holds);
    assert_non_null(text);
    assert_string_equal(text, CASES[i]);
  }
}

typedef struct {
  Terms *terms;
  const Contract *contract;
  GRand *random;
} Generator;

static unsigned pick(const Generator *generator, size_t count) {
  return (unsigned)g_rand_int_range(generator->random, 0, (int)count);
}
static Term random_term(const Generator *generator, unsigned width, int depth);

static Term random_leaf(const Generator *generator, unsigned width) {
  Terms *terms = generator->terms;
  const Parameter *parameters = generator->contract->parameters;
  const unsigned choice = pick(generator, SCALARS + 5);
  Term leaf =
      choice < SCALARS ? parameters[choice].value : term_constant(terms, 64, random_word(generator->random));
  if (choice == SCALARS) leaf = term_extract(terms, parameters[SCALARS].value, 32 + pick(generator, 8), 16);
  if (choice == SCALARS + 1) {
    const Array memory = pick(generator, 2) ? generator->contract->before : generator->contract->after;
    const Term base = parameters[SCALARS + 1 + pick(generator, 3)].value,
               address = term_add(terms, base, random_term(generator, 64, 0));
    leaf = term_concat(terms, term_read(terms, memory, term_with(terms, OP_ADD, address, 1)),
                       term_read(terms, memory, address));
  }
  return term_resize(terms, leaf, width, pick(generator, 2));
}

static Term random_term(const Generator *generator, unsigned width, int depth) {
  static const unsigned WIDTHS[] = {8, 16, 32, 32, 32, 33, 64, 64};
  Terms *terms = generator->terms;
  if (!depth) return random_leaf(generator, width);
  const unsigned choice = pick(generator, 8), other = WIDTHS[pick(generator, G_N_ELEMENTS(WIDTHS))];
  if (width == 1 && choice > 2) {
    const Term left = random_term(generator, other, depth - 1);
    return term_binary(terms, OP_EQ + pick(generator, 5), left,
                       random_term(generator, other, (int)pick(generator, (size_t)depth)));
  }
  const Term a = random_term(generator, width, depth - 1),
             b = random_term(generator, width, (int)pick(generator, (size_t)depth));
  if (choice == 0) return term_ite(terms, random_term(generator, 1, depth - 1), a, b);
  if (choice == 1) return term_unary(terms, OP_NOT + pick(generator, 2), a);
  if (choice == 3)
    return term_resize(terms, term_resize(terms, a, other, pick(generator, 2)), width, pick(generator, 2));
  return term_binary(
      terms, width == 1 ? OP_AND + pick(generator, 3) : OP_ADD + pick(generator, OP_EQ - OP_ADD), a, b);
}

static Term read_from_address(void *terms, Array array, Term address) {
  return term_extract(
      terms, term_with(terms, OP_MUL, term_with(terms, OP_ADD, address, array.id), 0x9e3779b97f4a7c15), 56,
      8);
}

TEST(random_terms_read_back_with_the_same_meaning) {
  g_auto(Sample) sample = sample_read("f.h", HEADER, NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(Substitution) memory = substitution_new(sample.terms, read_from_address, sample.terms);
  const Generator generator = {sample.terms, sample_contract(&sample, "f"), random};
  int printed = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const Term term = random_term(&generator, 1, 1 + round % 4);
    g_autofree char *text = print_postcondition(sample.terms, generator.contract, term);
    if (!text) continue;
    printed++;
    const Term read = substitution_apply(memory, sample_ensuring(&sample, text)->ensures->holds),
               original = substitution_apply(memory, term);
    for (int point = 0; point < POINTS; point++) {
      g_autoptr(Model) model = model_new(sample.terms);
      for (size_t i = 0; i < generator.contract->parameter_count; i++) {
        const Term parameter = generator.contract->parameters[i].value;
        model_set_constant(
            model, parameter,
            term_constant(sample.terms, term_width(sample.terms, parameter), random_word(random)));
      }
      if (model_word(model, read) != model_word(model, original))
        fail_msg("%s\nfor %s", text, term_to_smt(sample.terms, term, true));
    }
  }
  assert_true(printed > ROUNDS * 9 / 10);
}

TEST(values_are_c_initialisers) {
  g_auto(Sample) sample = sample_read(
      "f.h", "struct s { short a[2]; float x; char *p; int bits : 3; }; void f(struct s v, double d);", NULL);
  const Parameter *parameters = sample_contract(&sample, "f")->parameters;
  const Term value = term_concat(sample.terms, term_constant(sample.terms, 64, 7),
                                 term_constant(sample.terms, 128, 0x3dcccccdfffe0001));
  g_autofree char *record = print_value(sample.terms, parameters[0].type, value);
  g_autofree char *real =
      print_value(sample.terms, parameters[1].type, term_constant(sample.terms, 64, UINT64_C(1) << 63));
  assert_string_equal(record, "{.a = {1, -2}, .x = 0.1f, .p = NULL, .bits = -1}");
  assert_string_equal(real, "-0.0");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(plain_predicates_print_as_they_were_written),
                                     cmocka_unit_test(random_terms_read_back_with_the_same_meaning),
                                     cmocka_unit_test(values_are_c_initialisers)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
