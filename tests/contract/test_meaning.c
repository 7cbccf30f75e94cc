/* Clauses whose meaning is easily mistaken, at the one point that tells the readings apart. */
#include "contract/sample.h"
#include "support/unit.h"

#define ONE UINT64_C(0x3ff0000000000000)
#define THREE_AND_A_HALF UINT64_C(0x400c000000000000)

typedef enum { FAILS, HOLDS, UNDECIDED } Outcome;

typedef struct {
  const char *predicate;
  Outcome outcome;
  uint64_t arguments[3];
} Case;

static Outcome outcome_at(const Sample *sample, const Contract *contract, const Clause *clause,
                          const uint64_t *arguments) {
  g_autoptr(Model) model = model_new(sample->terms);
  for (size_t i = 0; i < contract->parameter_count; i++)
    model_set(model, contract->parameters[i].value, arguments[i]);
  if (clause->doubt.id && model_word(model, clause->doubt)) return UNDECIDED;
  return model_word(model, clause->holds) ? HOLDS : FAILS;
}

static void check_cases(const char *header, const Case *cases, size_t count) {
  g_auto(Sample) sample = sample_read("f.h", header, NULL);
  for (const Case *each = cases; each < cases + count; each++) {
    const Contract *contract = sample_ensuring(&sample, each->predicate);
    if (outcome_at(&sample, contract, contract->ensures, each->arguments) != each->outcome)
      fail_msg("%s", each->predicate);
  }
}

TEST(a_bracket_holds_the_real_number) {
  static const Case CASES[] = {
      {"1.0 / (x + 1e-30 - x) < 1e20", UNDECIDED, {ONE}},  {"1.0 / (x + 1e-30 - x) > 1e15", HOLDS, {ONE}},
      {"1.0 / (x - 1e-30 - x) > -1e20", UNDECIDED, {ONE}}, {"1.0 / (x - 1e-30 - x) < -1e15", HOLDS, {ONE}},
      {"n * 0x1p-200 * 0x1p200 == n", HOLDS, {0, 3}},      {"n * 0x1p200 / 0x1p200 != n", FAILS, {0, 3}}};
  check_cases("void f(double x, short n);", CASES, G_N_ELEMENTS(CASES));
}

TEST(a_floor_is_an_integer) {
  static const Case CASES[] = {
      {"\\floor(x) / 2 == 1", HOLDS, {THREE_AND_A_HALF}},
      {"7 / \\ceil(x) == 1 && -\\truncate(x) / 2 == -1", HOLDS, {THREE_AND_A_HALF}},
      {"\\abs(\\max(\\floor(x), 0) + 2) / 2 == 2", HOLDS, {THREE_AND_A_HALF}},
      {"\\floor(x) / 2.0 == 1.5 && half(\\floor(x)) == 1.5", HOLDS, {THREE_AND_A_HALF}},
      {"below(x) / 2 == 1 && \\floor(x) % 2 == 1", HOLDS, {THREE_AND_A_HALF}},
      {"\\floor(x * 0x1p80) / 2 > 0", UNDECIDED, {ONE}}};
  check_cases("/*@ logic real half(real x) = x / 2; logic integer below(real x) = \\floor(x); */\n"
              "void f(double x);",
              CASES, G_N_ELEMENTS(CASES));
}

TEST(the_overload_of_the_arguments_own_type_is_chosen) {
  static const Case CASES[] = {
      {"which(p) == 1 && which((int *)p) == 2 && which((float *)p) == 3", HOLDS, {0}},
      {"which(n) == 4 && which(n + 1) == 5 && which((long)n) == 5", HOLDS, {0}},
      {"which((short)n) == 4 && which((char)n) == 6 && inner(n) == 4", HOLDS, {0}},
      {"which(x) == 7 && which((double)x) == 8 && which(x + x) == 9", HOLDS, {0}}};
  check_cases("/*@ logic integer which(unsigned *p) = 1; logic integer which(int *p) = 2;\n"
              "    logic integer which(float *p) = 3; logic integer which(int n) = 4;\n"
              "    logic integer which(integer n) = 5; logic integer which(char n) = 6;\n"
              "    logic integer which(float x) = 7; logic integer which(double x) = 8;\n"
              "    logic integer which(real x) = 9; logic integer inner(int n) = which(n); */\n"
              "void f(unsigned *p, int n, float x);",
              CASES, G_N_ELEMENTS(CASES));
}

TEST(the_order_of_pointers_does_not_wrap) {
  static const Case CASES[] = {
      {"p + n <= end", FAILS, {0x1000, UINT64_MAX, 0x2000}},
      {"p + n <= end", HOLDS, {0x1000, 0x400, 0x2000}},
      {"p + n < end", FAILS, {0x1000, 0x400, 0x2000}},
      {"&p[n] > p && (char *)(p + n) > (char *)end", HOLDS, {0x1000, UINT64_C(1) << 62, 0x2000}},
      {"end - n < p", HOLDS, {0x1000, 0x1000, 0x2000}},
      {"p + n - n + 1 < end", HOLDS, {0x1000, UINT64_MAX, 0x2000}},
      {"(n ? p + n : p) > end && (n ? p : p + n) < end", HOLDS, {0x1000, UINT64_MAX, 0x2000}},
      {"((struct row *)p)[n].cells + 1 > end", HOLDS, {0x1000, UINT64_C(1) << 62, 0x2000}},
      {"p + n == p", HOLDS, {0x1000, UINT64_C(1) << 62, 0x2000}}};
  check_cases("struct row { int tag, cells[3]; }; void f(int *p, unsigned long n, int *end);", CASES,
              G_N_ELEMENTS(CASES));
}

TEST(one_declaration_does_not_weaken_another) {
  g_auto(Sample) sample = sample_read(
      "f.h",
      "/*@ assigns p[0], p[1]; behavior b: assumes x > 0; ensures \\false; */ void f(int x, int *p);\n"
      "/*@ assigns p[0]; */ /*@ assigns p[2]; behavior b: assumes x < 0; ensures \\false; */\n"
      "void f(int x, int *p);\n"
      "/*@ behavior b: ensures \\false; */ void f(int x, int *p);",
      NULL);
  const Contract *f = sample_contract(&sample, "f");
  assert_int_equal(f->assigns_count, 2);
  assert_int_equal(f->assigns[1].span_count, 2);
  const uint64_t positive[] = {1, 0}, negative[] = {UINT32_MAX, 0};
  for (size_t i = 0; i < 3; i++) {
    assert_int_equal(outcome_at(&sample, f, &f->ensures[i], positive), i ? HOLDS : FAILS);
    assert_int_equal(outcome_at(&sample, f, &f->ensures[i], negative), i ? FAILS : HOLDS);
  }
}

TEST(a_claim_speaks_of_its_own_declaration) {
  g_auto(Sample) sample = sample_read(
      "f.h",
      "/*@ behavior up: assumes x > 0; complete behaviors; disjoint behaviors; */ void f(int x);\n"
      "/*@ behavior up: assumes x > 0; behavior rest: assumes x <= 1; */ void f(int x);\n"
      "/*@ complete behaviors; disjoint behaviors; */ void f(int x);",
      NULL);
  const Contract *f = sample_contract(&sample, "f");
  assert_int_equal(outcome_at(&sample, f, &f->claims[0], (uint64_t[]){0}), FAILS);
  assert_int_equal(outcome_at(&sample, f, &f->claims[1], (uint64_t[]){0}), HOLDS);
  assert_int_equal(outcome_at(&sample, f, &f->claims[2], (uint64_t[]){1}), HOLDS);
  assert_int_equal(outcome_at(&sample, f, &f->claims[3], (uint64_t[]){1}), FAILS);
  assert_int_equal(outcome_at(&sample, f, &f->claims[3], (uint64_t[]){2}), HOLDS);
}

TEST(validity_depends_on_the_type) {
  g_auto(Sample) sample =
      sample_read("f.h",
                  "/*@ requires \\valid((int *)p) || \\valid((unsigned *)p) || \\valid(p + (0 .. 3)) ||\n"
                  "  \\valid(p) || \\valid((void *)p) || \\valid((_Bool *)p); */ void f(char *p);",
                  NULL);
  assert_int_equal(sample_contract(&sample, "f")->validity_count, 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_bracket_holds_the_real_number),
                                     cmocka_unit_test(a_floor_is_an_integer),
                                     cmocka_unit_test(the_order_of_pointers_does_not_wrap),
                                     cmocka_unit_test(one_declaration_does_not_weaken_another),
                                     cmocka_unit_test(a_claim_speaks_of_its_own_declaration),
                                     cmocka_unit_test(validity_depends_on_the_type),
                                     cmocka_unit_test(the_overload_of_the_arguments_own_type_is_chosen)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
