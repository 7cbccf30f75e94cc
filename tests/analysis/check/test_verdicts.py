"""Verdicts on functions whose right answers are known, for each processor."""
import unittest

from driver import GLIBC, TARGETS
from expectations import Expectations


class Verdicts(Expectations):
    def test_calls(self):
        self.expect("calls", "x86-64", "-O0")
        self.expect("calls", "x86-64", "-O2", "-fstack-protector-strong")
        for target in "aarch64", "thumb", "arm-soft":
            self.expect("calls", target)

    def test_state(self):
        self.expect("state", "x86-64", "-O1")
        self.expect("state", "thumb")

    def test_long_division_on_arm(self):
        header = self.write("time.h", r"""
            /*@ ensures \result == ms / 60000; */ unsigned long long minutes(unsigned long long ms);
            /*@ requires b > 0; ensures \result == a % b; */ unsigned long long rest(unsigned long long a, unsigned long long b);
            /*@ ensures -1000 < \result < 1000; */ long long fraction(long long us);
            /*@ ensures \result >= 0; */ long long natural(long long us);""")
        source = self.write("time.c", """#include "time.h"
            unsigned long long minutes(unsigned long long ms) { return ms / 60000; }
            unsigned long long rest(unsigned long long a, unsigned long long b) { return a % b; }
            long long fraction(long long us) { return us % 1000; }
            long long natural(long long us) { return us % 1000; }""")
        for target in "thumb", "arm-soft":
            compiler, sysroot, _ = TARGETS[target]
            for strip in ["-s"], []:
                binary = self.compile("time.so", "-O2", "-shared", "-fPIC", *strip, source, compiler=compiler)
                found = self.results("check", "--no-recommend", "--budget", 20_000_000, *sysroot, binary, header)
                self.assertEqual([result["verdict"] for result in found.values()], ["proved"] * 3 + ["violated"], (target, strip))

    def test_vector_routines_are_checked_at_one_address_when_all_are_too_many(self):
        header = self.write("strings.h", r"""
            /*@ requires valid_read_string(a) && valid_read_string(b); ensures \result == strcmp(a, b); */ int strcmp(const char *a, const char *b);""")
        found = self.result("check", "--no-recommend", "--budget", 6_000_000, GLIBC, header)
        self.assertEqual(found["verdict"], "bounded")
        self.assertIn("another address", found["reason"])

    def test_no_clause_is_called_broken_where_its_meaning_is_open(self):
        header = self.write("open.h", r"""extern int g;
            /*@ behavior b: assumes 10 / k == 77; assigns \nothing; */ void premise(int k);
            /*@ requires \valid(p + (0 .. 9)); assigns p[0 .. 9 / k + 5]; */ void extent(int *p, int k);
            /*@ terminates 10 / k == 77; */ void ends(int k);
            /*@ behavior b: assumes 10 / k >= 0; behavior c: assumes 10 / k < 0; complete behaviors; */ void claim(int k);""")
        binary = self.library("""int g; void premise(int k) { if (!k) g = 1; } void extent(int *p, int k) { if (!k) p[3] = 1; }
            void ends(int k) { while (!k); } void claim(int k) {}""", "-O1")
        found = self.results("check", "--no-recommend", binary, header)
        self.assertEqual([result["verdict"] for result in found.values()], ["unknown"] * 4)

    def test_validity_is_neither_assumed_nor_denied_without_cause(self):
        header = self.write("valid.h", r"""
            /*@ requires c ? \valid((int *)p) : \valid(p + (0 .. 3)); ensures \result == 0; */ int aligned(char *p, int c);
            /*@ ensures \valid(p) ==> \result == 1; */ int unspoken(char *p);
            /*@ requires \valid(p + (0 .. 7)); ensures \valid(\result); */ int *returned(char *p);
            /*@ requires \valid(p); assigns *p; */ void callee(int *p);
            /*@ requires \valid(p + (0 .. 7)); */ void passed(char *p);
            /*@ requires \valid(p + (0 .. 1)); */ void passed_well(int *p);
            /*@ ensures !\valid(\result); */ char *freed(void);""")
        binary = self.library("""#include <stdlib.h>
            #include "valid.h"
            int aligned(char *p, int c) { return (long)p & 3; }
            int unspoken(char *p) { return 0; }
            int *returned(char *p) { return (int *)p; }
            void passed(char *p) { callee((int *)p); }
            void passed_well(int *p) { callee(p + 1); }
            char *freed(void) { char *volatile block = malloc(1); free(block); return block; }""", "-O1")
        found = self.results("check", "--no-recommend", binary, header)
        self.assertEqual([result["verdict"] for result in found.values()], ["violated"] * 4 + ["proved"] * 2)

    def test_a_stub_may_write_all_that_its_own_check_would_allow(self):
        header = self.write("stubs.h", r"""
            typedef struct { char tag; int value; } pair;
            struct hidden;
            /*@ requires \valid(p); assigns p->tag; */ void tag(pair *p);
            /*@ requires \valid(h); assigns *h; */ void update(struct hidden *h);
            /*@ requires \valid(p); ensures \result == 1; */ int padding(pair *p);
            /*@ requires \valid(h); ensures \result == 1; */ int member(struct hidden *h);
            /*@ requires \valid(p); ensures \result == 1; */ int value(pair *p);""")
        binary = self.library("""#include "stubs.h"
            struct hidden { long first, second; };
            int padding(pair *p) { char before = ((char *)p)[1]; tag(p); return ((char *)p)[1] == before; }
            int member(struct hidden *h) { long before = h->second; update(h); return h->second == before; }
            int value(pair *p) { int before = p->value; tag(p); return p->value == before; }""", "-O1")
        found = self.results("check", "--no-recommend", binary, header)
        self.assertEqual([result["verdict"] for result in found.values()], ["violated", "violated", "proved"])

    def test_a_bound_on_buffers_does_not_hide_another_bound(self):
        header = self.write("two.h", r"/*@ requires \valid_read(p + (0 .. n - 1)); ensures \result != 1; */ unsigned f(char *p, unsigned n, unsigned k);")
        binary = self.library("unsigned f(char *p, unsigned n, unsigned k) { unsigned h = 0;"
                              "while (k--) h = h * 6 + 2 + (h > 1u << 31); return h; }", "-O1")
        found = self.result("check", "--no-recommend", "--unwind", 4, "--max-bytes", 4, "--budget", 1_000_000, binary, header)
        self.assertRegex(found["reason"], "more than 4 bytes, nor where it goes round a loop")

    def test_a_member_is_assigned_with_its_padding(self):
        header = self.write("pair.h", r"""
            typedef struct { char tag; int value; short extra; } pair;
            /*@ requires \valid(to) && \valid_read(from); assigns to->tag, to->value, to->extra; */ void all(pair *to, const pair *from);
            /*@ requires \valid(to) && \valid_read(from); assigns to->tag, to->extra; */ void more(pair *to, const pair *from);""")
        binary = self.library('#include "pair.h"\n' + "".join(
            f"void {name}(pair *to, const pair *from) {{ *to = *from; }}" for name in ("all", "more")))
        found = self.results("check", "--no-recommend", binary, header)
        self.assertEqual([found["all"]["verdict"], found["more"]["verdict"]], ["proved", "violated"])


if __name__ == "__main__":
    unittest.main()
