"""Advice for violated contracts. Z3, the compiler and the processor judge it."""
import ctypes
import shutil
import unittest
from pathlib import Path

from driver import GLIBC, ROOT, TARGETS, Case

FIXTURES = Path(__file__).parent / "fixtures"
EXAMPLES = ROOT / "examples/advice"
PATIENT = ("--budget", 40_000_000)

WEAKEST = {
    "size_of": "x != -2147483648",
    "quotient": "b != 0 && (a != -2147483648 || b != -1)",
    "quarter": "x >= 0 || x % 4 == 0",
    "narrow": "x >= -128",
}


def best(result):
    return result["recommendations"][0]


class Recommend(Case):
    def advice(self, source, *arguments, flags=(), compiler="gcc"):
        library = self.library(source.with_suffix(".c"), *flags, compiler=compiler)
        return self.results("check", *PATIENT, library, source.with_suffix(".h"), *arguments)

    def test_isalpha_gets_an_adaptor_and_a_natural_range_first(self):
        result = self.result("check", *PATIENT, GLIBC, ROOT / "examples/isalpha/isalpha.smt2", "isalpha")
        natural, widest, plain = result["recommendations"]
        self.assertEqual(natural["requires"], "-128 <= c <= 255")
        self.assertEqual(natural["adaptor"], "int adapted_isalpha(int c) { return isalpha(c) != 0; }")
        self.assertNotIn("warning", natural)
        self.assertIn("bytes beside it", widest["warning"])
        self.assertIsNone(plain["adaptor"])
        script = f"(declare-const c (_ BitVec 32))(assert (distinct {natural['smt']} (bvult (bvadd c #x00000080) #x00000180)))(check-sat)"
        self.assertEqual(self.command("z3", "-in", input=script).stdout.strip(), "unsat")

    def test_weakest_preconditions(self):
        found = self.advice(FIXTURES / "faults", *WEAKEST)
        self.assertEqual({name: best(result)["requires"] for name, result in found.items()}, WEAKEST)
        self.assertTrue(all(best(result)["weakest"] for result in found.values()))

    def test_the_same_advice_on_every_processor(self):
        for target, (compiler, options, _) in TARGETS.items():
            with self.subTest(target):
                found = self.advice(FIXTURES / "faults", *options, "quarter", "load", flags=["-O0"], compiler=compiler)
                self.assertEqual(best(found["quarter"])["requires"], WEAKEST["quarter"])
                self.assertEqual(best(found["load"])["requires"], r"\valid_read(p)")

    def test_memory(self):
        found = self.advice(FIXTURES / "faults", "mark", "terminate", "days")
        self.assertEqual(best(found["mark"])["requires"], "0 <= i <= 7")
        self.assertEqual(best(found["terminate"])["requires"], r"\valid(p + n)")
        self.assertEqual(best(found["days"])["requires"], "1 <= month <= 12")
        self.assertIn(r"\separated(a, b)", best(self.advice(EXAMPLES / "units", "swap")["swap"])["requires"])

    def test_an_excluded_input_is_really_good(self):
        advice = best(self.advice(EXAMPLES / "units", "slot_of")["slot_of"])
        self.assertEqual(advice["requires"], "(slots & (slots - 1)) == 0")
        self.assertIs(advice["weakest"], False)
        ticket, slots = map(int, advice["excludes"].removeprefix("slot_of(").rstrip(")").split(","))
        self.assertTrue(slots & (slots - 1))
        self.assertEqual(ctypes.CDLL(self.work / "component.so").slot_of(ticket, slots) & 255, ticket % slots)

    def test_an_adaptor_compiles_and_keeps_the_contract(self):
        advice = best(self.advice(EXAMPLES / "units", "order")["order"])
        source = self.write("adapted.c", f'#include "{EXAMPLES}/units.c"\n{advice["adaptor"]}\n')
        adapted = ctypes.CDLL(self.compile("adapted.so", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", source)).adapted_order
        for a, b in [(-32768, 32767), (5, 5), (900, -3), (0, 1)]:
            self.assertEqual(adapted(a, b), (a > b) - (a < b))

    def test_a_loose_contract_puts_its_precondition_first_and_offers_a_weaker_one(self):
        result = self.advice(FIXTURES / "faults", "size_of")["size_of"]
        self.assertEqual([bool(each["adaptor"]) for each in result["recommendations"]], [False, True])
        self.assertEqual(result["weaker_postcondition"]["ensures"][0]["text"], r"\result >= 0 || \result == -2147483648")

    def test_a_weaker_postcondition_is_no_tautology(self):
        header = self.write("next.h", r"/*@ ensures \result != 77; */ unsigned next(unsigned x);")
        result = self.result("check", self.library("unsigned next(unsigned x) { return x + 1; }"), header)
        self.assertEqual(result["weaker_postcondition"]["ensures"][0]["text"], r"x != 76 ==> \result != 77")

    def test_nothing_is_recommended_that_nothing_satisfies(self):
        self.assertEqual(self.advice(FIXTURES / "faults", "hopeless")["hopeless"]["recommendations"], [])

    def recommended(self, source, contract):
        return self.result("check", self.library(source), self.write("f.h", contract), "--budget", 5_000_000)["recommendations"]

    def test_no_adaptor_divides_by_zero(self):
        for each in self.recommended("int f(int x) { return x; }", r"/*@ ensures \result == (x < 0 ? 1 : -1); */ int f(int x);"):
            self.assertNotIn("/ 0", each["adaptor"] or "")

    def test_a_precondition_that_excludes_an_excused_loop_is_not_the_weakest(self):
        found = self.recommended("int f(int x) { if (x <= 0) for (;;); return x != 5; }", r"/*@ terminates x > 0; ensures \result == 1; */ int f(int x);")
        self.assertIsNone(found[0]["weakest"])

    def test_no_recommend(self):
        self.assertNotIn("recommendations", self.advice(FIXTURES / "faults", "--no-recommend", "size_of")["size_of"])

    def test_a_grammar_replaces_the_built_in_one(self):
        advice = best(self.advice(EXAMPLES / "units", "fold", "--grammar", EXAMPLES / "bits.sy")["fold"])
        self.assertTrue(advice["weakest"])
        script = f"(declare-const x (_ BitVec 8))(assert (distinct {advice['smt']} (= (bvand x (bvlshr x #x04)) #x00)))(check-sat)"
        self.assertEqual(self.command("z3", "-in", input=script).stdout.strip(), "unsat")

    def test_bad_grammars_are_refused_with_their_place(self):
        head = "(synth-fun p ((x (_ BitVec 8))) Bool\n"
        for text, fragment in [("", "no synth-fun"), (head, "bad.sy:1:1"), (head + "((S Int (x))))", "Bool"),
                               (head + "((S Bool ((= y x)))))", "bad.sy:2:11"), (head + "((S Bool (x))))", "sort of S"), ("(" * 1000, "nest"), ("(a)\v(b)", "no synth-fun")]:
            self.assertRefused(["check", GLIBC, EXAMPLES / "units.h", "--grammar", self.write("bad.sy", text)], fragment)

    def test_a_patch_makes_the_contracts_hold(self):
        library = self.library(FIXTURES / "faults.c")
        names = ["size_of", "load", "mark", "days", "narrow"]
        for name, newline in [("plain.h", b"\n"), ("from windows.h", b"\r\n")]:
            header = self.write(name, (FIXTURES / "faults.h").read_bytes().replace(b"\n", newline))
            self.results("check", *PATIENT, library, header, *names, "--patch", "advice.diff")
            self.assertEqual(self.command("patch", "--binary", "-p1", "-i", "advice.diff").returncode, 0)
            self.assertEqual({result["verdict"] for result in self.results("check", library, header, *names).values()}, {"proved"})

    def test_a_patch_of_an_smt_contract(self):
        contract = shutil.copy(ROOT / "examples/isalpha/isalpha.smt2", self.work)
        self.results("check", *PATIENT, GLIBC, contract, "isalpha", "--patch", "advice.diff")
        self.assertEqual(self.command("patch", "-p1", "-i", "advice.diff").returncode, 0)
        self.assertEqual(self.result("check", GLIBC, contract, "isalpha")["verdict"], "proved")


unittest.main()
