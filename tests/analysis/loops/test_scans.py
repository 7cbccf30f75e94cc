"""Summaries of scans within `proviso check`."""
import random
import unittest

from driver import MUSL, Case


class Checker(Case):
    SOURCE = """#include <string.h>
        long loops(const char *s) { const char *p = s; while (*p == ' ') p++; while (*p && *p != '=') p++; return p - s; }
        long calls(const char *s) { long n = strspn(s, " "); return n + strcspn(s + n, "="); }
        long overruns(const char *s) { const char *p = s; while (*p != '=') p++; return p - s; }"""

    def verdict(self, library, function, ensures, *options):
        header = self.write("chain.h", "/*@ requires \\valid_read(s + (0 .. 200)) && s[200] == 0;"
                                       f" ensures {ensures}; */ long {function}(const char *s);")
        return self.result("check", "--no-recommend", library, header, "--budget", 20_000_000, *options)["verdict"]

    def test_scans_and_library_calls_are_exact_at_full_length(self):
        library = self.library(self.SOURCE)
        for function in "loops", "calls":
            with self.subTest(function):
                self.assertEqual(self.verdict(library, function, r"0 <= \result <= 200", "--unwind", 2), "proved")
                self.assertEqual(self.verdict(library, function, r"\result != 150", "--unwind", 2), "violated")
        self.assertEqual(self.verdict(library, "overruns", r"\true"), "violated")

    def test_without_summaries_a_loop_is_followed_only_as_far_as_its_bound(self):
        library = self.library(self.SOURCE)
        verdict = self.verdict(library, "calls", r"\result != 150", "--no-summaries", "--budget", 200_000, "--unwind", 2)
        self.assertIn(verdict, ("bounded", "unknown"))

    def test_a_loop_that_is_hard_to_show_dead_spares_no_clause(self):
        header = self.write("dead.h", r"//@ requires valid_read_string(s); ensures \result == 4;" "\nunsigned f(const char *s, float x, float y);")
        for dead in "x * y > 4 && 0 < x && x < 2 && 0 < y && y < 2", "x > 1 && y > 1 && sum < 2":
            library = self.library("unsigned f(const char *s, float x, float y) { volatile float sum = x + y; unsigned n = 5;"
                                   f" if ({dead}) while (*s) n = n * 33 + *s++; return n; }}", "-O1")
            self.assertEqual(self.result("check", "--no-recommend", library, header)["verdict"], "violated")

    def test_a_scan_does_not_end_where_its_general_step_was_cut(self):
        library = self.library("""#include <stdlib.h>
            long beside(const char *s) { volatile char *t = calloc(3000, 1); long i = 0; do t[i]; while (s[i++]); return i; }""", "-O1")
        header = self.write("beside.h", r"//@ requires \valid_read(s + (0 .. 4000)) && s[4000] == 0;" "\nlong beside(const char *s);")
        result = self.result("check", "--no-recommend", library, header, "--unwind", 8, "--budget", 20_000_000)
        self.assertIn(result["verdict"], ("bounded", "violated"))

    def test_a_loop_that_moves_on_by_scans_alone_is_not_taken_to_stand_still(self):
        library = self.library("""#define CLEAR __asm__ volatile("xor %%eax, %%eax" ::: "eax")
            void spin(const char *p) {
              for (;;) { CLEAR; while (*p == ' ') p++; while (*p == 'a') p++; if (*p == '!') __builtin_trap(); CLEAR; }
            }""", "-O0")
        start = " && ".join(f"p[{i}] == '{character}'" for i, character in enumerate("a a a "))
        header = self.write("spin.h", rf"/*@ requires \valid_read(p + (0 .. 100)) && p[100] == 0 && {start};"
                                      r" terminates \false; */ void spin(const char *p);")
        self.assertEqual(self.result("check", "--no-recommend", library, header, "--budget", 5_000_000)["verdict"], "violated")

    def test_a_summary_that_is_slow_to_make_is_still_made(self):
        header = self.write("wide.h", r"//@ requires \valid_read(a + (0 .. n - 1)) && \valid_read(b + (0 .. n - 1));"
                                      "\nint wcsncmp(const int *a, const int *b, unsigned long n);")
        self.assertEqual(self.result("check", "--no-recommend", MUSL, header, "--budget", 5_000_000)["verdict"], "proved")

    def test_a_binary_s_own_strlen_is_not_trusted(self):
        library = self.library("unsigned long strlen(const char *s) { return 999; }"
                               "long own(const char *s) { return strlen(s); }", "-fno-builtin")
        self.assertEqual(self.verdict(library, "own", r"\result <= 200"), "violated")


class Chains(Case):
    SAFE = ["while (*p == ' ' || *p == '\\t') p++;", "while (*p && *p != ' ' && *p != '=') p++;", "while (*p >= '0' && *p <= '9') p++;",
            "if (*p == '=') p++;", "while (p > s && p[-1] == ' ') p--;", "while (p < s + 6 && *p != ',') p++;",
            "while (*p && (*p != ':' || p[1] != ':')) p++;", "while (*p == '-' && p[1] == '-') p += 2;"]
    RISKY = ["while (*p != ';') p++;", "while (*p++ == ' ');", "while (p[1] == '.') p++;", "while (p[-1] == ' ') p--;"]

    def check(self, library, requires, ensures, *options):
        header = self.write("chain.h", f"/*@ requires {requires}; ensures {ensures}; */ long chain(const char *s, long n);")
        return self.result("check", "--no-recommend", library, header, "--budget", 20_000_000, *options)

    def chain(self, steps, level="-O2"):
        return self.library(f"long chain(const char *s, long n) {{ const char *p = s; {' '.join(steps)} return p - s; }}", level)

    def test_four_loops_are_proved_at_every_length(self):
        library = self.chain([self.SAFE[i] for i in (0, 1, 0, 2)])
        contracts = [(rf"\valid_read(s + (0 .. {last})) && s[{last}] == 0 && n >= 0", last) for last in (16, 32, 64, 256, "n")]
        for requires, last in *contracts, ("valid_read_string(s)", "strlen(s)"):
            with self.subTest(last):
                self.assertEqual(self.check(library, requires, rf"0 <= \result <= {last}")["verdict"], "proved")
                self.assertEqual(self.check(library, requires, r"\result != 13")["verdict"], "violated")

    def test_a_long_witness_passes_through_several_scans(self):
        library = self.chain([self.SAFE[i] for i in (0, 1, 0, 2)])
        result = self.check(library, r"\valid_read(s + (0 .. 256)) && s[256] == 0", r"\result != 200 || s[60] != '\t' || s[120] != 'a' || s[150] != ' '")
        self.assertEqual(result["verdict"], "violated")

    def test_random_chains_get_the_verdict_that_unwinding_gives(self):
        draw, verdicts = random.Random(1), []
        for _ in range(12):
            steps = [draw.choice(self.SAFE if draw.random() < 0.85 else self.RISKY) for _ in range(draw.randint(1, 3))]
            library = self.chain(steps, draw.choice(["-O0", "-O2"]))
            requires = r"\valid_read(s + (0 .. 8)) && " + draw.choice(["s[8] == 0", "s[8] == 0", "s[5] == 0", "s[8] == ';'"])
            ensures = draw.choice([r"\result <= 8", r"\result != 7", r"s[\result] != ' '"])
            with self.subTest(steps=steps, requires=requires, ensures=ensures):
                verdicts.append(self.check(library, requires, ensures)["verdict"])
                self.assertEqual(verdicts[-1], self.check(library, requires, ensures, "--no-summaries")["verdict"])
        self.assertEqual(set(verdicts), {"proved", "violated"})


if __name__ == "__main__":
    unittest.main()
