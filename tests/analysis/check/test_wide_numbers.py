"""Complex numbers, long double and software floating point at the boundary of a call."""
import unittest

from driver import TARGETS, Case

COMPLEX = "double _Complex flip(int n, double _Complex z) { return __builtin_complex(__imag__ z, n ? __real__ z : 0.0); }"
FLIP = r"/*@ requires \is_finite(z.re) && \is_finite(z.im) && %s; ensures \result.re == z.im && \result.im == z.re; */" \
       " double _Complex flip(int n, double _Complex z);"


class WideNumbers(Case):
    def check(self, library, contract, *options):
        return self.result("check", "--no-recommend", "--budget", 10_000_000, library, self.write("contract.h", contract), *options)

    def test_complex_numbers_on_every_processor(self):
        for name, (compiler, options, _) in TARGETS.items():
            with self.subTest(name):
                library = self.library(COMPLEX, compiler=compiler)
                self.assertEqual(self.check(library, FLIP % "n != 0", *options)["verdict"], "proved")
                self.assertEqual(self.check(library, FLIP % "n >= 0", *options)["verdict"], "violated")

    def test_long_doubles_agree_with_the_processor(self):
        library = self.library("long double _Complex pair(int n, long double x) {"
                               " return n == 5 ? __builtin_complex(-x, 0.375L) : __builtin_complex(1e300L > x ? 3.0L : 4.0L, x); }")
        result = self.check(library, r"/*@ assigns \nothing; */ long double _Complex pair(int n, long double x);", "--tests", "tests")
        self.assertEqual(result["verdict"], "bounded")
        self.assertIn("no double equals", result["reason"])
        self.assertEqual(self.command(self.compile("test", result["tests"], library)).returncode, 0)

    def test_a_result_missing_from_the_x87_stack(self):
        library = self.library("int zero(void) { return 0; }")
        self.assertEqual(self.check(library, r"/*@ assigns \nothing; */ long double zero(void);")["verdict"], "violated")

    def test_software_floats_have_their_ieee_meaning(self):
        compiler, options, _ = TARGETS["arm-soft"]
        source = self.write("scale.c", "double scale(int n) { double x = n / 4.0 - 1.0; return x > 2.5 ? 2.5 : x; }")
        library = self.compile("scale.o", "-O2", "-c", source, compiler=compiler)
        contract = r"/*@ requires 0 <= n <= 20; ensures -1.0 <= \result <= %s; */ double scale(int n);"
        self.assertEqual(self.check(library, contract % "2.5", *options)["verdict"], "proved")
        self.assertEqual(self.check(library, contract % "2.25", *options)["verdict"], "violated")


unittest.main()
