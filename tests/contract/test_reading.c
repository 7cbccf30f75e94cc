/* Contract files as people write them, and what is wrong with them. */
#include "contract/sample.h"
#include "contract/smt/smt.h"
#include "contract/syntax.h"
#include "support/unit.h"

#define FRAMA_C_HEADERS "/usr/share/frama-c/libc"

TEST(macros_have_the_value_that_they_have_at_the_annotation) {
  g_auto(Sample) sample = sample_read(
      "f.h",
      "\xef\xbb\xbf#include <stdint.h>\r\n#include <stdbool.h>\r\n#include <errno.h>\r\n#define N "
      "3\r\n#define POSITIVE(x) (\\result > (x))\r\n"
      "enum { RED = -2 }; static const int LIMIT = 7;\r\n"
      "/*@ requires size: N == 3 && \\true && true // café\r\n  @   && UINT32_C(5) == 5 && RED + LIMIT == 5 "
      "&& '\\\\' == 92 && '\"' == 34;\r\n"
      "  @ ensures POSITIVE(0) && errno == EDOM; */\r\nint f(void);\r\n#undef N\r\n#define N 4\r\n"
      "#if 0\r\n//@ nonsense (;\r\n#endif\r\n/*@{*/ /*@null@*/\r\n//@ behavior b:\r\n//@   assumes N == "
      "4;\r\n//@   requires \\false;\r\nint g(void); //@}\r\n",
      NULL);
  const Contract *f = sample_contract(&sample, "f");
  assert_true(term_is_true(sample.terms, f->requires->holds));
  assert_string_equal(f->requires->name, "size");
  assert_string_equal(f->ensures->text, "POSITIVE(0) && errno == EDOM");
  assert_int_equal(f->ensures->place.line, 9);
  assert_int_equal(f->ensures->place.column, 5);
  assert_string_equal(f->globals->name, "errno");
  assert_true(term_is_false(sample.terms, sample_contract(&sample, "g")->requires->holds));
  assert_true(term_is_true(sample.terms, sample_ensuring(&sample, "N == 4")->ensures->holds));
}

TEST(a_vendors_header_is_redeclared) {
  g_auto(Sample) sample = sample_read(
      "mine.h",
      "#include \"vendor file.h\"\n/*@ requires \\valid_function(each) && status > 0; */\nint scan(Filter "
      "each, int y[4]);\nint plain(int);",
      "vendor file.h",
      "#pragma clang diagnostic ignored \"-Weverything\"\n#pragma GCC system_header\n"
      "/*@ ensures \\result > x; */ typedef int (*Filter)(int x);\nextern volatile int status;\n"
      "/*@ ensures \\result == *b; */ int scan(Filter a, int *b) __asm__(\"scan_v2\");\nint other(void);\n"
      "static inline void wait(void) { __asm__(\"wfi\" ::: \"r99\"); /*@ assert \\true; */ }",
      NULL);
  const Contract *scan = sample_contract(&sample, "scan");
  assert_string_equal(scan->symbol, "scan_v2");
  assert_int_equal(scan->ensures_count, 1);
  assert_int_equal(scan->validities->callee->ensures_count, 1);
  assert_true(scan->globals->type->is_volatile);
  g_autofree char *declaration = type_declare(scan->type, "scan"),
                  *all = g_strjoinv(" ", (char **)contract_file_functions(sample.file, false));
  assert_string_equal(declaration, "int scan(Filter each, int *y)");
  assert_string_equal(all, "scan plain");
  assert_null(contract_file_functions(sample.file, true)[1]);
}

TEST(a_contract_passes_over_the_tag_in_its_result) {
  g_auto(Sample) sample = sample_read("f.h",
                                      "/*@ ensures \\result != \\null; */ struct handle *f(void);\n/*@ "
                                      "requires n > 0; */ void (*g(int n))(int m);",
                                      NULL);
  assert_int_equal(sample_contract(&sample, "f")->ensures_count, 1);
  g_autofree char *declaration = type_declare(sample_contract(&sample, "g")->type, "g");
  assert_string_equal(declaration, "void (*g(int n))(int)");
}

TEST(an_annotation_that_is_passed_over_is_listed) {
  g_auto(Sample) sample =
      sample_read("f.h",
                  "struct s { int size; /*@ ghost int seen; */ };\n#define N 3 //@ ghost int n;\n"
                  "//@ ensures \\result == N;\nint f(void) { /*@ assert 1; */ return N; }",
                  NULL);
  const Contract *f = sample_contract(&sample, "f");
  assert_true(contract_file_defines(sample.file, "f"));
  assert_int_equal(f->ensures->place.line, 3);
  assert_int_equal(g_strv_length((char **)f->not_checked), 2);
  assert_true(g_pattern_match_simple("*inside a declaration at *f.h:1", f->not_checked[0]));
  assert_true(g_pattern_match_simple("*inside a directive at *f.h:2", f->not_checked[1]));
}

static const char *complaint(Sample *sample) {
  const Contract *contract = sample->file ? contract_file_lower(sample->file, "f", &sample->error) : NULL;
  return contract ? NULL : sample->error->message;
}

TEST(mistakes_are_placed) {
  static const char *const CASES[][3] = {
      {"f.h", "\n/*@ ensures \\result >= jj; */\nint f(int j);",
       "f.h:2:24: jj is not declared; did you mean j?\n  /*@ ensures \\result >= jj; */\n                    "
       "     ^"},
      {"f.h", "#define M(a) a + 1\n/*@ ensures M(j) > k; */ int f(int j);", "f.h:2:20: k is not declared"},
      {"f.h", "/*@ ensures j > 0 */ int f(int j);", "f.h:1:19: expected ';'"},
      {"f.h", "/*@ ensures (j > 0; */ int f(int j);", "f.h:1:19: expected ')'"},
      {"f.h", "/*@ ensure j; */ int f(int j);", "did you mean ensures?"},
      {"f.h", "/*@ ensures \\reslt; */ int f(int j);", "did you mean \\result?"},
      {"f.h", "/*@ requires \\result; */ int f(int j);", "\\result has no meaning in 'requires'"},
      {"f.h", "/*@ ensures *j; */ int f(int j);", "f.h:1:13: expected a pointer, not a value of type int"},
      {"f.h", "/*@ ensures 0 < j > 1; */ int f(int j);", "must run one way"},
      {"f.h", "/*@ ensures j % 1.5; */ int f(int j);", "expected an integer"},
      {"f.h", "/*@ assigns j + 1; */ int f(int j);", "expected a place in memory"},
      {"f.h", "struct s { int size; }; /*@ ensures p->sise; */ int f(struct s *p);", "did you mean size?"},
      {"f.h", "/*@ complete behaviors a; */ int f(void);", "no behavior named a"},
      {"f.h", "int f(void); /*@ ensures 1; */ int x;", "must stand just before a function"},
      {"f.h", "/*@ ensures 1; */ sise_t f(void);", "f.h:1:19: unknown type name"},
      {"f.h", "struct s {\n  /*@ requires x; */ int (*call)(int x);\n};",
       "f.h:2:7: a contract inside a declaration"},
      {"f.h", "typedef struct { //@ ensures 1;\n int (*call)(void); } T;",
       "f.h:1:22: a contract inside a declaration"},
      {"f.h", "int f(int j /*@ requires j; */);", "f.h:1:17: a contract inside a declaration"},
      {"f.h", "int f(int j) /*@ ensures j; */ { return j; }", "f.h:1:18: a contract inside a declaration"},
      {"f.h", "#define F \\\n /*@ ensures 0; */ int f(void);\nF", "f.h:2:6: a contract inside a directive"},
      {"f.h", "#if 0\n#define A //@ ensures 0;\n#endif\n#define B /*@ ghost b; */\nsise_t f(void);",
       "f.h:5:1: unknown type name"},
      {"f.h", "#include \"absent.h\"", "'absent.h' file not found"},
      {"f.h", "/*@\n#ifdef A\nensures a;\n#else\nensures b;\n#endif\n*/ int f(void);",
       "f.h:5:9: b is not declared"},
      {"f.h", "/*@\n#if 1\nensures 1;\n#endif\n*/ sise_t f(void);", "f.h:5:4: unknown type name"},
      {"f.h", "int g(void);", "declares no function f"},
      {"f.smt2", "(declare-const x (_ BitVec 32))\n(assert (= x y))", "f.smt2:2:14: unknown constant y"},
      {"f.smt2", "(declare-const x (_ BitVec 32))\n(assert (= x x)",
       "f.smt2:2:1: this parenthesis is never closed"},
      {"f.smt2", "(assert\vtrue)", "f.smt2:1:1"},
      {"f.smt2", "(declare-const x Int)", "x has no C type"},
      {"f.smt2", "(include \"other\")", "has no meaning in a contract"}};
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_auto(Sample) sample = sample_read(CASES[i][0], CASES[i][1], NULL);
    assert_contains(complaint(&sample), CASES[i][2]);
  }
}

TEST(depth_is_limited) {
  static const char *const REPEATED[] = {"(",   "!",  "j ==> ", "j + ", "j ? j : ", "\\let j = j; ",
                                         "a: ", "j[", "{",      "(int)"};
  for (size_t i = 0; i < G_N_ELEMENTS(REPEATED); i++) {
    g_autoptr(GString) text = g_string_new("/*@ ensures j && ");
    for (int j = 0; j < 6000; j++) g_string_append(text, REPEATED[i]);
    g_auto(Sample) sample = sample_read("f.h", g_string_append(text, "1; */ int f(int j);")->str, NULL);
    assert_contains(complaint(&sample), *REPEATED[i] == '{' ? "closing bracket" : "the limit of");
  }
}

TEST(added_clauses_expand_macros_alike_with_and_without_arguments) {
  g_auto(Sample) sample =
      sample_read("f.h",
                  "extern int self;\n#define self self\n#define SUM 1 + 2\n#define NOTHING\n"
                  "#define TWICE(x) (2 * (x))\n#define ALIAS TWICE\n#define SIX TWICE(SUM)\n"
                  "int f(int TWICE);",
                  NULL);
  static const char *const TRUTHS[] = {
      "SUM * 3 == 7",      "SUM * SUM == 5 NOTHING", "SIX == 6 && self == self",
      "ALIAS(SUM) == SIX", "ALIAS == TWICE",         "TWICE(SIX) == 12"};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(TRUTHS); i++)
    assert_true(term_is_true(sample.terms,
                             sample_ensuring(&sample, TRUTHS[i % G_N_ELEMENTS(TRUTHS)])->ensures->holds));
}

TEST(what_is_lacking_is_named) {
  static const char *const CASES[][2] = {
      {"ensures \\fresh(p, 4);", "\\fresh at test:1:9"},
      {"frees p;", "the clause 'frees'"},
      {"ensures down(3);", "the recursive definition of down"},
      {"ensures odd(1);", "only axioms"},
      {"ensures hidden > 0;", "the ghost hidden"},
      {"ensures \\forall integer i; p[i] > 0;", "does not bound i"},
      {"ensures !\\initialized(p);", "negated"},
      {"requires \\initialized(p) ==> *p > 0;", "negated"},
      {"requires p && (\\initialized(p) ==> *p > 0);", "negated"},
      {"ensures \\let ready = \\initialized(p); !ready;", "negated"},
      {"requires \\initialized(p) == (*p > 0);", "negated"},
      {"requires fails(\\initialized(p));", "negated"},
      {"ensures (\\initialized(p) ==> *p > 0) ==> *p == 1;", "negated"},
      {"behavior ready: assumes \\initialized(p); requires *p > 0;", "an assumed \\initialized"},
      {"ensures strlen(\\old(name)) == strlen(name);", "an array of another state"},
      {"ensures first(\\old(name)) == first(name);", "an array of another state"},
      {"requires \\forall integer i; 0 <= i < *p ==> \\valid(p + 2 * i);", "depends on a quantifier"},
      {"ensures big > 0;", "long double"}};
  g_auto(Sample) sample =
      sample_read("f.h",
                  "/*@ predicate down(integer n) = n <= 0 || down(n - 1); inductive "
                  "odd(integer n) { case one: odd(1); } */\n"
                  "/*@ predicate fails(boolean b) = !b; logic char first(char *s) = *s; */\n"
                  "//@ ghost int hidden;\nlong double big; char name[8]; void f(int *p);",
                  NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
    assert_contains(contract_file_lower_only(sample.file, "f", CASES[i][0], "test", NULL)->unsupported,
                    CASES[i][1]);
}

TEST(smt_assertions_split_at_the_result) {
  g_auto(Sample) sample = sample_read(
      "f.smt2",
      "(set-logic QF_BVFP) ; (comment\n(declare-fun ret () (_ BitVec 32))(declare-const unused "
      "Bool)(declare-const c (_ BitVec 8))"
      "(declare-const x Float32)(define-fun limit () (_ BitVec 8) #x10)(assert (bvult c limit))(assert "
      "(fp.lt x ((_ to_fp 8 24) RNE 1.5)))(assert (bvult ret #x00000000))(check-sat)",
      NULL);
  const Contract *contract = sample_contract(&sample, "f");
  g_autofree char *declaration = type_declare(contract->type, "f");
  assert_string_equal(declaration, "int f(_Bool unused, unsigned char c, float x)");
  assert_int_equal(contract->requires_count, 2);
  assert_int_equal(contract->ensures_count, 1);
  assert_int_equal(contract->requires[0].holds.id, sample_ensuring(&sample, "c < 16")->ensures->holds.id);
  assert_int_equal(contract->requires[1].holds.id, sample_ensuring(&sample, "x < 1.5")->ensures->holds.id);
}

TEST(smt_operators_fold_to_what_the_standard_says) {
  static const char *const TRUTHS[] = {"(= (bvsmod #xf9 #x03) #x02)",
                                       "(= ((_ rotate_right 4) #x012) #x201)",
                                       "(= ((_ repeat 2) #b10) #xa)",
                                       "(distinct #x1 #x2 #x3)",
                                       "(= (bvnand #xc #xa) #x7)",
                                       "(bvsge #x01 #xff)",
                                       "(= ((_ extract 7 4) #xab) #xa)",
                                       "(=> false true false)",
                                       "(= (_ NaN 8 24) (fp.div RNE (_ +zero 8 24) (_ +zero 8 24)))",
                                       "(fp.isNegative (_ -oo 11 53))",
                                       "(= ((_ fp.to_sbv 8) RTZ ((_ to_fp 8 24) RNE (- 2.5))) #xfe)"};
  g_autoptr(Terms) terms = terms_new();
  for (size_t i = 0; i < G_N_ELEMENTS(TRUTHS); i++) {
    g_autoptr(GError) error = NULL;
    const Term term = smt_read_term(terms, TRUTHS[i], NULL, 0, "test", &error);
    if (!term.id || !term_is_true(terms, term))
      fail_msg("%s: %s", TRUTHS[i], error ? error->message : "not true");
  }
}

TEST(every_contract_in_frama_cs_headers_is_typed) {
  g_autoptr(GDir) folder = g_dir_open(FRAMA_C_HEADERS, 0, NULL);
  assert_non_null(folder);
  int supported = 0;
  for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder)) {
    if (!g_str_has_suffix(name, ".h") || g_str_has_prefix(name, "__fc") || g_str_equal(name, "complex.h") ||
        g_str_equal(name, "tgmath.h"))
      continue;
    g_autofree char *path = g_build_filename(FRAMA_C_HEADERS, name, NULL);
    g_autoptr(Terms) terms = terms_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(ContractFile) file = contract_file_read(
        path, terms, &(ContractOptions){(const char *[]){"-D__FC_MACHDEP_X86_64", NULL}, 64}, &error);
    if (!file) fail_msg("%s", error->message);
    for (const char *const *function = contract_file_functions(file, true); *function; function++) {
      const Contract *contract = contract_file_lower(file, *function, &error);
      if (!contract) fail_msg("%s", error->message);
      supported += !contract->unsupported;
    }
  }
  assert_true(supported > 300);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(macros_have_the_value_that_they_have_at_the_annotation),
      cmocka_unit_test(a_vendors_header_is_redeclared),
      cmocka_unit_test(a_contract_passes_over_the_tag_in_its_result),
      cmocka_unit_test(an_annotation_that_is_passed_over_is_listed),
      cmocka_unit_test(mistakes_are_placed),
      cmocka_unit_test(depth_is_limited),
      cmocka_unit_test(added_clauses_expand_macros_alike_with_and_without_arguments),
      cmocka_unit_test(what_is_lacking_is_named),
      cmocka_unit_test(smt_assertions_split_at_the_result),
      cmocka_unit_test(smt_operators_fold_to_what_the_standard_says),
      cmocka_unit_test(every_contract_in_frama_cs_headers_is_typed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
