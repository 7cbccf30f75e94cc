"""Discovered contracts must be readable, pass `check`, parse in Frama-C, and reject a faulty build."""
import ctypes
import unittest
from fractions import Fraction
from pathlib import Path

from driver import GLIBC, ROOT, TARGETS, Case

PARTS = Path(__file__).parent / "fixtures/parts.c"
HEADER = PARTS.with_suffix(".h")
SENSOR = ROOT / "examples/conversion/sensor.c"
EXACT = ["tenth", "weekday", "lower", "between", "percent", "shift", "value_or", "add_up"]
PATIENT = ("--budget", 40_000_000)


def behaviors(result):
    return {each["assumes"]: each["ensures"] for each in result["behaviors"]}


class Discover(Case):
    def discover(self, library, header, *arguments):
        return self.results("discover", *PATIENT, library, *(["--header", header] if header else []), "-o", "found.h", *arguments)

    def verdicts(self, library, *options):
        return {name: result["verdict"] for name, result in self.results("check", "--no-recommend", library, "found.h", *options).items()}

    def assertFramaCParses(self):
        done = self.command("frama-c", self.work / "found.h")
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_exact_contracts_read_like_the_source(self):
        found = self.discover(self.library(PARTS), HEADER, *EXACT)
        self.assertEqual(found["tenth"]["ensures"], [r"\result == x / 10"])
        self.assertEqual(found["weekday"]["ensures"], [r"\result == day % 7"])
        self.assertEqual(behaviors(found["lower"])["'A' <= c <= 'Z'"], r"\result == c + 32")
        self.assertEqual(behaviors(found["between"])["low <= x <= high"], r"\result == 1")
        self.assertEqual(found["percent"]["requires"], ["0 <= level <= 50"])
        self.assertEqual(found["shift"]["assigns"], ["p->x"])
        self.assertEqual(found["value_or"]["requires"], [r"p == \null || \valid_read(p)"])
        self.assertEqual(found["add_up"]["assigns"], ["total"])
        self.assertTrue(all(result["exact"] for result in found.values()))
        self.assertFramaCParses()

    def test_contracts_reject_a_slip_on_every_processor(self):
        for (target, (compiler, options, _)), level in zip(TARGETS.items(), ["-O0", "-Os", "-O2", "-O1"]):
            with self.subTest(target):
                library = self.library(PARTS, level, compiler=compiler)
                self.discover(library, HEADER, *options, *EXACT)
                self.assertEqual(self.verdicts(library, *options), dict.fromkeys(EXACT, "proved"))
                faulty = self.library(PARTS, level, "-DSLIP=1", compiler=compiler, name="faulty")
                self.assertEqual(self.verdicts(faulty, *options), dict.fromkeys(EXACT, "violated"))

    def test_simple_facts_where_exactness_would_be_long(self):
        found = self.discover(self.library(PARTS), HEADER, "--max-bytes", 8, "count_bits", "steps", "next_serial", "clear", "give_up")
        self.assertEqual(found["count_bits"]["ensures"], [r"\result == \sum(0, 7, \lambda integer k; (x >> k) & 1)"])
        values = list(map(ctypes.CDLL(self.work / "component.so").steps, range(256)))
        self.assertIn(rf"{min(values)} <= \result <= {max(values)}", found["steps"]["ensures"])
        self.assertFalse(found["steps"]["exact"])
        self.assertEqual(found["next_serial"]["ensures"], [r"0 <= \result <= 255"])
        self.assertEqual(found["clear"]["requires"], [r"\valid(bytes + (0 .. count - 1))"])
        self.assertEqual(found["clear"]["ensures"], [r"\forall integer i; 0 <= i < count ==> bytes[i] == 0"])
        self.assertEqual(found["give_up"]["verdict"], "unknown")
        self.assertIn("No contract for give_up", (self.work / "found.h").read_text())
        self.assertFramaCParses()

    def test_prototypes_from_dwarf(self):
        library = self.compile("debug.so", "-g", "-O1", "-shared", "-fPIC", PARTS)
        self.assertEqual(self.discover(library, None, "shift", "add_up")["add_up"]["assigns"], ["total"])
        self.assertEqual(self.verdicts(library), {"shift": "proved", "add_up": "proved"})
        self.assertFramaCParses()

    def test_glibc(self):
        header = ROOT / "examples/libc/functions.h"
        found = self.discover(GLIBC, header, "--given", "-1 <= c <= 255")
        self.assertEqual(behaviors(found["isalpha"])["'A' <= c <= 'Z' || 'a' <= c <= 'z'"], r"\result == 1024")
        self.assertNotIn("abs", found)
        self.assertEqual(set(self.verdicts(GLIBC).values()), {"proved"})
        self.assertFramaCParses()
        found = self.discover(GLIBC, header, "abs", "ffs", "div", "htonl")
        self.assertEqual(found["div"]["ensures"], [r"\result.quot == numer / denom", r"\result.rem == numer % denom"])
        self.assertTrue(all(result["exact"] for result in found.values()))
        self.assertEqual(set(self.verdicts(GLIBC).values()), {"proved"})
        self.assertFramaCParses()

    def test_given_can_name_a_parameter_that_the_header_does_not(self):
        found = self.discover(GLIBC, "/usr/include/ctype.h", "isdigit", "--given", "'/' <= c <= 'c'")
        self.assertEqual(found["isdigit"]["requires"], ["'/' <= arg1 <= 'c'"])

    def test_the_sensor_against_exact_arithmetic(self):
        library = self.library(SENSOR)
        native = ctypes.CDLL(library)
        native.degrees.restype = ctypes.c_float
        for name, scale, tolerance in [("centidegrees", 100, "5"), ("degrees", 1, "0.02")]:
            errors = [abs(Fraction(getattr(native, name)(raw)) - scale * (Fraction(raw * 165, 4095) - 40)) for raw in range(4096)]
            formula = f"{scale} * (raw * 165.0 / 4095 - 40)"
            given = (library, SENSOR.with_suffix(".h"), name, "--given", "0 <= raw <= 4095")
            error = self.discover(*given, "--error-against", formula)[name]["error"]
            self.assertTrue(max(errors) <= Fraction(error["bound"]) <= max(errors) * Fraction("1.01"))
            self.assertGreater(errors[int(error["worst"]["call"][len(name) + 1:-1])], Fraction(error["worst"]["exceeds"]))
            last = next(raw for raw, each in enumerate(errors) if each > Fraction(tolerance)) - 1
            operating = self.discover(*given, "--such-that", rf"\abs(\result - {formula}) <= {tolerance}")[name]["requires"][-1]
            self.assertTrue(operating.endswith(f"raw <= {last}"), operating)
            self.assertFramaCParses()

    def test_an_impossible_guarantee(self):
        self.assertEqual(self.discover(self.library(PARTS), HEADER, "weekday", "--such-that", r"\result == 7")["weekday"]["verdict"], "none")

    def test_none_and_weakest_say_no_more_than_was_shown(self):
        library = self.library("int first(int a, int b) { return a; } int peek(int *p, int k) { return k ? *p & 1 : p ? 0 : 7; }")
        header = self.write("two.h", "int first(int a, int b); int peek(int *p, int k);")
        undecided = self.discover(library, header, "first", "--given", "b == 0", "--such-that", r"\result / b == 1")["first"]
        self.assertEqual(undecided["verdict"], "unknown")
        self.assertIn(r"with \valid", self.discover(library, header, "peek", "--such-that", r"\result == 7")["peek"]["reason"])
        self.assertIsNone(self.discover(library, header, "peek", "--such-that", r"k == 0")["peek"]["weakest"])

    def test_a_result_that_is_described_in_part_is_not_exact(self):
        types = "union either { char c; long l; }; struct row { int n; char cells[40]; };"
        functions = {"union either shifted(long x)": "(union either){.l = x << 8}", "struct row row(int x)": "(struct row){x, {x}}", "__int128 wide(long x)": "x"}
        library = self.library(types + "".join(f"{head} {{ return {value}; }}" for head, value in functions.items()))
        found = self.discover(library, self.write("parts.h", types + ";".join(functions) + ";"))
        self.assertEqual([result["exact"] for result in found.values()], [False] * 3)

    def test_bad_input(self):
        command = ["discover", self.library(PARTS), "-o", "found.h"]
        self.assertRefused(command, "--header")
        command += ["--header", HEADER]
        self.assertRefused(command + ["--given", "nobody > 0"], "--given", "nobody")
        self.assertRefused(command + ["tenth", "--given", "x > x"], "nothing satisfies")
        self.assertRefused(command + ["tenth", "--such-that", "1; ensures 2"], "one expression")
        self.assertRefused(command + ["tenht"], "tenth")
        self.assertFalse((self.work / "found.h").exists())


unittest.main()
