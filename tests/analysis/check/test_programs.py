"""The C programs that a check writes are compiled and run."""
import signal
import unittest

from driver import GLIBC, ROOT, TARGETS, Case

HEADER = r"""
#include <stddef.h>
struct range { short low; double high; };
struct list { struct list *next; int value; };
extern int uses;
/*@ requires 0 <= a <= b; ensures a <= \result <= b; */ int middle(int a, int b);
/*@ ensures \result.low == r.low; */ struct range widen(struct range r);
/*@ requires n <= 8 && \valid_read(p + (0 .. n - 1)); */ int sum(const char *p, size_t n);
/*@ requires 1 <= n <= 8 && \valid(p + (0 .. n - 1)); */ void finish(char *p, size_t n);
/*@ requires \valid(a) && \valid(b); ensures *a == 1; */ void both(int *a, int *b);
/*@ requires \valid(l) && \valid(l->next); ensures l->next->value == 3; */ void set_next(struct list *l);
/*@ assigns \nothing; */ void use(void);
/*@ ensures \result == 0; */ int stale(void);
/*@ requires \valid_function(f); ensures \result != 12; */ int twice(int (*f)(void));
"""
SOURCE = r"""
#include "component.h"
#ifdef FIXED
#define OR(wrong, right) right
#else
#define OR(wrong, right) wrong
#endif
int uses;
int middle(int a, int b) { return OR((int)((unsigned)a + b) / 2, a + (b - a) / 2); }
struct range widen(struct range r) { r.low += OR(r.low == 300, 0); return r; }
int sum(const char *p, size_t n) { int total = 0; for (size_t i = 0; i < n + OR((n > 2), 0); i++) total += p[i]; return total; }
void finish(char *p, size_t n) { p[n - OR(0, 1)] = 0; }
void both(int *a, int *b) { OR((*a = 1, *b = 2), (*b = 2, *a = 1)); }
void set_next(struct list *l) { l->next->value = OR(4, 3); }
void use(void) { OR(uses++, 0); }
int stale(void) { volatile int pad[16]; return OR(pad[3], 0); }
int twice(int (*f)(void)) { int first = f(); return first - f() OR(, | 1); }
"""


class Programs(Case):
    def setUp(self):
        super().setUp()
        self.write("component.h", HEADER)

    def run_against(self, program, binary, target):
        compiler, _, emulator = TARGETS[target]
        built = self.compile("program", "-std=c11", "-Wall", "-Wextra", "-Werror", program, binary, compiler=compiler)
        return self.command(*emulator, built).returncode

    def test_reproducers_fail_until_the_library_is_fixed(self):
        for target in "x86-64", "thumb":
            compiler, sysroot, _ = TARGETS[target]
            faulty, fixed = self.library(SOURCE, compiler=compiler), self.library(SOURCE, "-DFIXED", compiler=compiler, name="fixed")
            found = self.results("check", "--no-recommend", "--reproducer", "for vendor", *sysroot, faulty, "component.h")
            self.assertEqual(len(found), 9)
            for name, result in found.items():
                with self.subTest(name=name, target=target):
                    self.assertIn(self.run_against(result["reproducer"], faulty, target), (1, -signal.SIGSEGV))
                    self.assertEqual(self.run_against(result["reproducer"], fixed, target), 0)

    def test_reproducers_keep_layouts_and_conventions(self):
        self.write("layouts.h", r"""
            #pragma pack(push, 2)
            typedef struct { char tag; int key; } by_two;
            #pragma pack(pop)
            typedef struct { char tag; int key; } __attribute__((packed, aligned(4))) tight;
            typedef struct { char tag; short key __attribute__((aligned(4))); } spaced;
            #ifdef __arm__
            #define BASE __attribute__((pcs("aapcs")))
            #else
            #define BASE
            #endif
            /*@ ensures \result == 0; */ int first(by_two x);
            /*@ ensures \result == 0; */ int second(tight x);
            /*@ ensures \result == 0; */ int third(spaced x);
            /*@ ensures \result == 0; */ BASE int fourth(float x);""")
        source = """#include "layouts.h"
            int first(by_two x) { return x.key == 0x12345678; }
            int second(tight x) { return x.key == 0x12345678; }
            int third(spaced x) { return x.key == 0x1234; }
            BASE int fourth(float x) { return x == 2.5f; }"""
        for target in "x86-64", "thumb":
            compiler, sysroot, _ = TARGETS[target]
            binary = self.library(source, compiler=compiler)
            for name, result in self.results("check", "--no-recommend", "--reproducer", ".", *sysroot, binary, "layouts.h").items():
                with self.subTest(name=name, target=target):
                    self.assertEqual(self.run_against(result["reproducer"], binary, target), 1)

    def test_a_reproducer_for_an_smt_contract(self):
        result = self.result("check", "--no-recommend", "--reproducer", ".", GLIBC, ROOT / "examples/isalpha/isalpha.smt2", "isalpha")
        self.assertEqual(self.run_against(result["reproducer"], "-lc", "x86-64"), 1)

    def test_branch_tests_pass_and_notice_a_change(self):
        source = """int grade(const unsigned char *score, int *calls) {
                      ++*calls; if (*score > 90) return 1; if (*score == 42) return SPECIAL; return *score < 5 ? 3 : 4; }"""
        header = self.write("grade.h", r"""/*@ requires \valid_read(score) && \valid(calls); ensures \result > 0; */
                                           int grade(const unsigned char *score, int *calls);""")
        original, changed = self.library(source, "-O0", "-DSPECIAL=2"), self.library(source, "-O0", "-DSPECIAL=9", name="changed")
        tests = self.result("check", "--tests", "tests", original, header)["tests"]
        self.assertIn("take 6 of the 6 branches", (self.work / tests).read_text())
        self.assertEqual(self.run_against(tests, original, "x86-64"), 0)
        self.assertNotEqual(self.run_against(tests, changed, "x86-64"), 0)


if __name__ == "__main__":
    unittest.main()
