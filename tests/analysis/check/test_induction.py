"""Loops that are proved for every length, and those that must not be."""
import unittest

from expectations import Expectations


class Induction(Expectations):
    def test_loops(self):
        for target, level in ("x86-64", "-O0"), ("x86-64", "-O1"), ("aarch64", "-O1"), ("thumb", "-O1"):
            self.expect("loops", target, level, "-fno-builtin", options=["--no-summaries", "--unwind", 40, "--max-bytes", 16], budget=8_000_000)

    def test_invariants(self):
        for target, level in ("x86-64", "-O0"), ("aarch64", "-O1"):
            self.expect("invariants", target, level, options=["--unwind", 8, "--max-bytes", 8], budget=6_000_000)

    def test_a_vectorised_loop_stays_in_its_buffer(self):
        header = self.write("bytes.h", r"""
            /*@ requires \valid(a + (0 .. n)); assigns a[0 .. n - 1]; */ void flip(unsigned char *a, unsigned long n);
            /*@ requires \valid(a + (0 .. n)); assigns a[0 .. n - 1]; */ void flip_more(unsigned char *a, unsigned long n);""")
        binary = self.library("""
            void flip(unsigned char *a, unsigned long n) { for (unsigned long i = 0; i < n; i++) a[i] ^= 1; }
            void flip_more(unsigned char *a, unsigned long n) { flip(a, n + (n == 100000)); }""", compiler="clang")
        found = self.results("check", "--no-recommend", "--max-bytes", 8, "--budget", 8_000_000, binary, header)
        self.assertEqual(found["flip"]["verdict"], "proved")
        self.assertNotEqual(found["flip_more"]["verdict"], "proved")

    def test_the_inputs_left_over_are_short(self):
        header = self.write("sum.h", r"""
            /*@ requires \valid_read(a + (0 .. n - 1)); ensures \result <= 1; */ unsigned of_array(const int *a, unsigned long n);
            /*@ requires valid_read_string(s); ensures \result <= 1; */ unsigned of_string(const char *s);""")
        binary = self.library("""
            unsigned of_array(const int *a, unsigned long n) { unsigned k = 0; while (n--) k += !*a++; return 1 + (k > 2000000000); }
            unsigned of_string(const char *s) { unsigned k = 0; while (*s) k += *s++ == 7; return 1 + (k > 2000000000); }""", "-O1")
        found = self.results("check", "--no-recommend", "--max-bytes", 8, "--budget", 2_000_000, binary, header)
        self.assertEqual([result["unexplored"]["acsl"] for result in found.values()], ["n >= 3", "strlen(s) >= 8"])


if __name__ == "__main__":
    unittest.main()
