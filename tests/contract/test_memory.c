/* Quantifiers, strings and spans, evaluated on random memory against the same thing in C. */
#include "contract/sample.h"
#include "support/unit.h"
#include <string.h>

enum { POINTS = 400, LENGTH = 8, S = 0x1000, T = 0x2000 };

static const char HEADER[] =
    "#include <stddef.h>\n"
    "struct cell { char tag; unsigned low : 3; int high : 5; union { short whole; char parts[2]; }; };\n"
    "/*@ predicate sorted{L}(char *a, integer n) = \\forall integer i, j; 0 <= i < j < n ==> a[i] <= a[j];\n"
    "    predicate kept{A,B}(char *a) = \\at(*a, A) == \\at(*a, B);\n"
    "    logic integer twice(integer x) = 2 * x; logic real twice(real x) = 3 * x; */\n"
    "void f(char *s, char *t, int n, int c);";

/* `s` and `t` are the strings after the call, and `old` is `s` before it. */
typedef struct {
  char s[LENGTH], t[LENGTH], old[LENGTH];
  int n, c;
} Point;

static bool is_sorted(const Point *p) {
  for (int i = 0; i + 1 < p->n; i++)
    if (p->s[i] > p->s[i + 1]) return false;
  return true;
}

static size_t count_of(const Point *p) { return (size_t)MAX(p->n, 0); }
static bool has_c(const Point *p) { return memchr(p->s, p->c, count_of(p)); }
static bool has_no_c(const Point *p) { return !has_c(p); }
static bool is_all_c(const Point *p) {
  return !p->n || p->n < 0 || (p->s[0] == p->c && !memcmp(p->s, p->s + 1, count_of(p) - 1));
}
static bool is_unchanged(const Point *p) { return !memcmp(p->s, p->old, count_of(p)); }
static bool first_is_unchanged(const Point *p) { return p->s[0] == p->old[0]; }
static bool is_n_long(const Point *p) { return (int)strlen(p->s) == p->n; }
static bool was_n_long(const Point *p) { return (int)strlen(p->old) == p->n; }
static bool string_has_c(const Point *p) { return strchr(p->s, p->c); }
static bool comes_first(const Point *p) { return strcmp(p->s, p->t) < 0; }
static bool order_is_c(const Point *p) {
  const int order = strncmp(p->s, p->t, count_of(p));
  return CLAMP(order, -1, 1) == CLAMP(p->c, -1, 1);
}
static bool search_ends_at_one(const Point *p) {
  return has_c(p) ? memchr(p->s, p->c, count_of(p)) == p->s + 1 : count_of(p) == 2;
}
static bool is_negative_above(const Point *p) {
  return (p->s[1] >> 3) < 0 && (p->s[1] & 7) == 7 && p->s[3] == p->c;
}
static bool sums_to_c(const Point *p) { return p->s[0] + p->s[1] + p->s[2] == p->c; }
static bool is_apart(const Point *p) { return p->n <= 0 || p->c < 0 || p->c >= p->n; }
static bool always(const Point *p) { return p != NULL; }

static const struct {
  const char *predicate;
  bool (*oracle)(const Point *point);
} CASES[] = {
    {"sorted(s, n)", is_sorted},
    {"\\forall int i; i >= 0 ==> i + 1 < n ==> s[i] <= s[i + 1]", is_sorted},
    {"∀ ℤ i; 1 ≤ i ∧ i ≤ n - 1 ⇒ s[i - 1] ≤ s[i]", is_sorted},
    {"\\exists unsigned char i; i < n && s[i] == c", has_c},
    {"\\exists integer i; i \\in (0 .. n - 1) && s[i] == c", has_c},
    {"\\exists integer i; 0 <= i < 8 && i < n && s[i] == c", has_c},
    {"c \\in s[0 .. n - 1]", has_c},
    {"memchr(s, c + 256, n)", has_c},
    {"n < 0 || \\forall char *p; s <= p < s + n ==> *p != c", has_no_c},
    {"memset(s, c, n)", is_all_c},
    {"\\subset(s[0 .. n - 1], {c})", is_all_c},
    {"\\forall integer i; n > i >= 0 ==> s[i] == \\old(s[i])", is_unchanged},
    {"memcmp{Post,Pre}(s, s, n) == 0", is_unchanged},
    {"kept{Pre,Here}(s)", first_is_unchanged},
    {"\\let x = \\old(*s); *\\old(s) == x", first_is_unchanged},
    {"strlen(s) == n", is_n_long},
    {"\\old(strlen(s)) == n", was_n_long},
    {"strchr(s, c)", string_has_c},
    {"strcmp(s, t) < 0", comes_first},
    {"c == strncmp(s, t, n)", order_is_c},
    {"memchr_off(s, c, n) == 1", search_ends_at_one},
    {"\\let q = (struct cell *)s; q->high < 0 && q->low == 7 && q->parts[1] == c", is_negative_above},
    {"\\sum(0, 2, \\lambda integer i; s[i]) == c", sums_to_c},
    {"\\separated(s + (0 .. n - 1), &s[c])", is_apart},
    {"twice(n) == 2 * n && twice(1.0) == 3 && offsetof(struct cell, whole) == 2 && sizeof(struct cell) == 4",
     always}};

static Point random_point(GRand *random, Model *model, const Contract *contract) {
  Point point = {0};
  point.n = g_rand_int_range(random, -1, LENGTH);
  point.c = g_rand_int_range(random, -1, 3);
  for (int i = 0; i < LENGTH; i++) {
    const bool ends = i == LENGTH - 1;
    point.s[i] = (char)(ends ? 0 : g_rand_int_range(random, -1, 3));
    point.t[i] = ends || g_rand_int_range(random, 0, 4) ? point.s[i] : (char)1;
    point.old[i] = ends || g_rand_int_range(random, 0, 4) ? point.s[i] : (char)2;
    model_set_byte(model, contract->after, S + i, (uint8_t)point.s[i]);
    model_set_byte(model, contract->after, T + i, (uint8_t)point.t[i]);
    model_set_byte(model, contract->before, S + i, (uint8_t)point.old[i]);
  }
  const uint64_t arguments[] = {S, T, (uint32_t)point.n, (uint32_t)point.c};
  for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
    model_set(model, contract->parameters[i].value, arguments[i]);
  return point;
}

TEST(predicates_agree_with_c) {
  g_auto(Sample) sample = sample_read("f.h", HEADER, NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    const Contract *contract = sample_ensuring(&sample, CASES[i].predicate);
    for (int round = 0; round < POINTS; round++) {
      g_autoptr(Model) model = model_new(sample.terms);
      const Point point = random_point(random, model, contract);
      if (model_word(model, contract->ensures->holds) != CASES[i].oracle(&point))
        fail_msg("%s, n = %d, c = %d", CASES[i].predicate, point.n, point.c);
    }
  }
}

static uint64_t at(const Sample *sample, const Contract *contract, uint64_t count, Term term) {
  g_autoptr(Model) model = model_new(sample->terms);
  model_set(model, contract->parameters[0].value, S);
  model_set(model, contract->parameters[1].value, count);
  for (size_t i = 0; i < contract->validity_count; i++) model_set(model, contract->validities[i].holds, 1);
  return model_word(model, term);
}

TEST(spans_are_in_bytes_and_never_wrap) {
  g_auto(Sample) sample = sample_read(
      "f.h",
      "/*@ requires \\valid(p + (1 .. n)); assigns p[2 ..]; assigns \\result \\from n; */ int f(int *p, long "
      "n);\n"
      "/*@ requires \\forall integer i; 1 <= i <= n ==> \\valid(&p[i]); */ int g(int *p, long n);",
      NULL);
  const Contract *const contracts[] = {sample_contract(&sample, "f"), sample_contract(&sample, "g")},
                        *f = contracts[0];
  for (size_t i = 0; i < G_N_ELEMENTS(contracts); i++) {
    const Contract *contract = contracts[i];
    assert_int_equal(contract->validity_count, 1);
    assert_int_equal(at(&sample, contract, 3, contract->validities->span.base), S + 4);
    assert_int_equal(at(&sample, contract, 3, contract->validities->span.size), 12);
    assert_int_equal(at(&sample, contract, (uint64_t)-5, contract->validities->span.size), 0);
    assert_true(at(&sample, contract, 3, contract->requires->holds));
    assert_false(at(&sample, contract, UINT64_C(1) << 62, contract->requires->holds));
  }
  assert_int_equal(f->assigns_count, 1);
  assert_int_equal(f->assigns->span_count, 1);
  assert_int_equal(at(&sample, f, 3, f->assigns->spans->base), S + 8);
  assert_int_equal(at(&sample, f, 3, f->assigns->spans->size), 8);
  assert_string_equal(f->not_checked[0], "\\from");
}

TEST(only_a_valid_range_is_known_to_be_one_block) {
  g_auto(Sample) sample = sample_read("f.h",
                                      "/*@ requires \\valid(p + (0 .. 9)); ensures \\base_addr(p + n) == "
                                      "\\base_addr(p); */ void f(char *p, long n);",
                                      NULL);
  const Contract *f = sample_contract(&sample, "f");
  assert_true(at(&sample, f, 10, f->ensures->holds));
  assert_false(at(&sample, f, 11, f->ensures->holds));
}

TEST(a_block_starts_no_later_than_what_is_known_of_it) {
  g_auto(Sample) sample =
      sample_read("f.h",
                  "/*@ requires \\valid(p + (0 .. 9)); ensures \\offset(p + n) == \\offset(p) + n; */ void "
                  "f(char *p, long n);\n"
                  "char all[10]; /*@ ensures p == all && \\offset(p + n) == n; */ void g(char *p, long n);",
                  NULL);
  const Contract *f = sample_contract(&sample, "f"), *g = sample_contract(&sample, "g");
  g_autoptr(Model) model = model_new(sample.terms);
  model_set(model, f->validities->holds, 1);
  model_set(model, g->globals->address, S);
  for (const Contract *const *contract = (const Contract *[]){f, g, NULL}; *contract; contract++) {
    model_set(model, (*contract)->parameters[0].value, S);
    for (uint64_t n = 0; n <= 10; n++) {
      model_set(model, (*contract)->parameters[1].value, n);
      for (uint64_t start = S - 2; start < S + 12; start++) {
        model_set(model, (*contract)->choices[0], start);
        assert_true(model_word(model, (*contract)->ensures->holds));
      }
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(predicates_agree_with_c),
                                     cmocka_unit_test(a_block_starts_no_later_than_what_is_known_of_it),
                                     cmocka_unit_test(spans_are_in_bytes_and_never_wrap),
                                     cmocka_unit_test(only_a_valid_range_is_known_to_be_one_block)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
