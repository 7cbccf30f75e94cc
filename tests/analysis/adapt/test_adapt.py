"""proviso adapt. Each wrapper is compiled with warnings as errors, and run against the wanted function."""
import random
import unittest
from pathlib import Path

from driver import GLIBC, MUSL, TARGETS, Case

FIXTURES = Path(__file__).parent / "fixtures"
HEADER = FIXTURES / "parts.h"
DRIVER = """#include "wrapper.c"
#include <stdlib.h>
#include <string.h>
static int any(void) { return random() % 2 ? (int)mrand48() : (int)(random() % 600) - 300; }
int main(void) {
  for (int i = 0; i < 100000; i++) {
    int a = any(), b = any(), c = any();
    BODY
  }
}
"""
STRICT = ["-Wall", "-Wextra", "-Wmissing-prototypes", "-Werror", "-Wno-unused-variable", "-fno-builtin",
          "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]


def same_result(name, arguments):
    return f"if ({name}({arguments}) != adapted_{name}({arguments})) return 1;"


class Adapt(Case):
    def setUp(self):
        super().setUp()
        self.parts = self.library(FIXTURES / "parts.c")

    def result(self, *arguments):
        return super().result(*arguments, "--budget", 60_000_000)

    def adapt(self, name, *options, at_hand=None):
        return self.result("adapt", f"{self.parts}:want_{name}", f"{self.parts}:have_{at_hand or name}",
                           "--header", HEADER, "-o", "wrapper.c", *options)

    def assertRuns(self, result, body):
        self.assertEqual(result["verdict"], "proved", result)
        self.write("main.c", DRIVER.replace("BODY", body))
        program = self.compile("main", *STRICT, f"-I{FIXTURES}", "main.c", self.parts)
        self.assertEqual(self.command(program).returncode, 0, result["adaptor"])

    def test_arguments_and_results_of_scalar_functions(self):
        for name, arguments in {"order": "a, b, c", "constant": "a", "status": "a", "span": "a, b", "scale": "a",
                                "float": "a / 7.0f", "out": "a, b"}.items():
            with self.subTest(name):
                self.assertRuns(self.adapt(name), same_result(f"want_{name}", arguments))

    def test_random_conversions_are_recovered(self):
        generator = random.Random(4)
        steps = ["({} + 32)", "({} * 10)", "({} >> 4)", "({} & 255)", "(16 - {})", "({} ^ 31)"]
        for trial in range(8):
            first, second = generator.sample(steps, 2)
            converted = second.format(first.format("x"))
            body = generator.choice([f"x = mix(x); return {converted};", f"return mix({converted});"])
            with self.subTest(body):
                self.parts = self.library("static int mix(int x) { return x < 70 ? x ^ x >> 3 : x + 700; }"
                                          f"int have_it(int x) {{ return mix(x); }} int want_it(int x) {{ {body} }}", "-fwrapv", name=f"random{trial}")
                header = self.write("it.h", "int have_it(int x); int want_it(int x);")
                result = self.result("adapt", f"{self.parts}:want_it", f"{self.parts}:have_it", "--header", header, "-o", "wrapper.c")
                self.assertRuns(result, same_result("want_it", "a"))

    def test_given_admits_an_adaptor_that_would_otherwise_overflow(self):
        result = self.adapt("offset", "--given", "-273 <= celsius <= 5000")
        self.assertIn("have_offset(celsius + 273)", result["adaptor"])
        self.assertRuns(result, same_result("want_offset", "a % 270"))

    def test_members_of_structs_are_rearranged(self):
        self.assertRuns(self.adapt("value"), same_result("want_value", "(struct point){a, b}"))
        self.assertRuns(self.adapt("struct"), "struct point p = want_struct(a, b), q = adapted_want_struct(a, b);"
                                              "if (p.x != q.x || p.y != q.y) return 1;")

    def test_effects_on_memory_are_kept(self):
        self.assertRuns(self.adapt("update"), "struct counter p = {a, b}, q = p; want_update(&p); adapted_want_update(&q);"
                                              "if (memcmp(&p, &q, sizeof p)) return 1;")
        self.assertRuns(self.adapt("clear"), 'char p[] = "1234567", q[] = "1234567"; want_clear(p, i % 7);'
                                             "adapted_want_clear(q, i % 7); if (memcmp(p, q, sizeof p)) return 1;")

    def test_one_odd_input_leaves_no_adaptor(self):
        self.assertEqual(self.adapt("trap")["verdict"], "none")
        self.assertFalse((self.work / "wrapper.c").exists())

    def test_the_wrapper_meets_the_precondition_at_hand(self):
        self.assertEqual(self.adapt("guarded")["verdict"], "none")
        self.assertRuns(self.adapt("guarded", "--given", "x > 0"), same_result("want_guarded", "(a & 0xffff) + 1"))

    def test_a_contract_is_carried_to_the_wanted_function(self):
        result = self.adapt("known", "--given", "0 <= a <= 100 && 0 <= b <= 100")
        self.assertEqual(result["contract"]["function"], "want_known")
        self.assertIn("ensures \\result == 2 * b - a;", result["contract"]["clauses"])
        self.assertEqual(self.adapt("digit")["contract"]["verdict"], "proved")

    def test_a_contract_is_carried_to_the_function_at_hand(self):
        self.assertEqual(self.adapt("floor")["contract"], {
            "function": "have_floor", "verdict": "proved",
            "clauses": ["requires b == 0;", "ensures \\result == (a < 0 ? 0 : a);"]})

    def test_a_contract_can_be_what_is_wanted(self):
        result = self.result("adapt", f"{HEADER}:want_floor", f"{self.parts}:have_floor", "-o", "wrapper.c")
        self.assertRuns(result, same_result("want_floor", "a"))

    def test_a_search_finds_the_function_and_its_contract(self):
        result = self.result("adapt", f"{self.parts}:want_digit", "--search", self.parts, "--header", HEADER)
        self.assertEqual((result["verdict"], result["at_hand"]), ("proved", "have_digit"))
        self.assertEqual(result["contract"]["function"], "want_digit")

    def test_other_processors(self):
        builds = {name: (self.library(FIXTURES / "parts.c", compiler=TARGETS[name][0], name=name), TARGETS[name][1])
                  for name in ("aarch64", "thumb")}
        builds["cortex-m"] = self.compile("parts.o", "-Os", "-c", "-ffreestanding", FIXTURES / "parts.c",
                                          compiler="clang --target=thumbv7em-none-eabihf"), []
        for name, (binary, options) in builds.items():
            with self.subTest(name):
                result = self.result("adapt", f"{binary}:want_update", f"{binary}:have_update", "--header", HEADER, *options)
                self.assertEqual(result["verdict"], "proved", result)

    def test_the_c_library(self):
        for wanted, at_hand, header, arguments in (("abs", "labs", "stdlib.h", "a | 1"), ("ffs", "ffsl", "strings.h", "a"),
                                                   ("isupper", "islower", "ctype.h", "i % 257 - 1")):
            with self.subTest(wanted):
                given = ["--given", "-1 <= c <= 255"] if header == "ctype.h" else []
                result = self.result("adapt", f"{GLIBC}:{wanted}", f"{GLIBC}:{at_hand}", "--header", f"/usr/include/{header}", "-o", "wrapper.c", *given)
                self.assertRuns(result, same_result(wanted, arguments))

    def test_glibc_from_musl(self):
        result = self.result("adapt", f"{GLIBC}:isalpha", f"{MUSL}:isalpha", "--given", "-1 <= c <= 255",
                             "--header", self.write("alpha.h", "int isalpha(int c);"))
        self.assertEqual(result["verdict"], "proved")
        self.assertIn("return isalpha(c) ? 1024 : 0;", result["adaptor"])

    def test_bad_requests_are_refused(self):
        wanted, at_hand = f"{self.parts}:want_order", f"{self.parts}:have_order"
        self.assertRefused(["adapt", wanted, at_hand], "--header")
        self.assertRefused(["adapt", wanted, "--header", HEADER], "--search")
        self.assertRefused(["adapt", self.parts, at_hand, "--header", HEADER], "FILE:FUNCTION")
        self.assertRefused(["adapt", wanted, at_hand + "s", "--header", HEADER], "have_orders")
        self.assertRefused(["adapt", wanted, at_hand, "--header", HEADER, "--given", "low < hihg"], "hihg")
        self.assertRefused(["adapt", wanted, at_hand, "--header", HEADER, "--given", "low < low"], "nothing satisfies")
        self.assertRefused(["adapt", f"{HEADER}:want_order", at_hand], "no `ensures`")


class Shapes(Case):
    def adapt(self, name, *options, target="x86-64"):
        compiler, sysroot, _ = TARGETS[target]
        if not (self.work / f"{target}.so").exists():
            self.library(FIXTURES / "shapes.c", compiler=compiler, name=target)
        return self.result("adapt", f"{target}.so:want_{name}", f"{target}.so:have_{name}", "--header", FIXTURES / "shapes.h",
                           "-o", "wrapper.c", "--device", "0x40000000:4", "--budget", 20_000_000, *sysroot, *options)

    def test_wrappers_are_found_and_compile_without_warnings(self):
        for name, call in {"kelvin": "(celsius + 273.15f)", "positive": "(x) > 0", "union": "(k, w)", "record": "(r, 1)", "const": "((void *)s)",
                           "signed": "((unsigned char *)s)", "enum": "((Switch)c)", "unused": "(p)", "device": "(3)", "text": "(x)", "gain": "(x, 0)"}.items():
            with self.subTest(name):
                result = self.adapt(name)
                self.assertEqual(result["verdict"], "proved", result)
                self.assertIn(f"have_{name}{call}", result["adaptor"])
                for compiler in ("gcc", "clang"):
                    self.compile("wrapper.o", "-c", "-O2", "-Wall", "-Wextra", "-Wconversion", "-Werror", f"-I{FIXTURES}", "wrapper.c", compiler=compiler)

    def test_a_float_is_converted_only_where_c_defines_that(self):
        self.assertEqual(self.adapt("truncated", target="aarch64")["verdict"], "none")
        self.assertEqual(self.adapt("truncated", "--given", "-1e6 < x < 1e6", target="aarch64")["verdict"], "proved")

    def test_errno_counts(self):
        self.assertIn("in errno", self.adapt("errno")["reason"])

    def test_an_undecided_precondition_is_not_met(self):
        library = self.library("int want(int x) { return x; } int have(int x) { return x; }")
        header = self.write("both.h", "int want(int x); /*@ requires x / x == 1; */ int have(int x);")
        command = ["adapt", f"{library}:want", f"{library}:have", "--header", header, "--budget", 2_000_000]
        self.assertEqual([self.result(*command, *given)["verdict"] for given in ([], ["--given", "x > 0"])], ["unknown", "proved"])

    def test_the_precondition_at_hand_counts_beyond_the_bound(self):
        self.assertEqual([self.adapt("far", "--unwind", 8, *given)["verdict"] for given in ([], ["--given", "n < 100000"])], ["bounded", "proved"])


unittest.main()
