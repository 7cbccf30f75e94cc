"""proviso compare, on two versions of a library, on two C libraries, and against brute force."""
import ctypes
import random
import unittest
from pathlib import Path

from driver import GLIBC, MUSL, TARGETS, Case

FIXTURES = Path(__file__).parent / "fixtures"
HEADER = FIXTURES / "vendor.h"


def messages(result):
    return " ".join(finding["message"] for finding in result["findings"])


def random_expression(generator, depth):
    if not depth:
        return generator.choice(["a", "b", str(generator.randrange(9))])
    left, right = (random_expression(generator, depth - 1) for _ in range(2))
    return f"({left} {generator.choice(['+', '-', '*', '&', '|', '^', '<', '=='])} {right})"


class Compare(Case):
    def results(self, *arguments):
        return super().results(*arguments, "--budget", 20_000_000)

    def versions(self, compiler="gcc"):
        return [self.library(FIXTURES / "vendor.c", f"-DNEW={new}", compiler=compiler, name=name)
                for new, name in enumerate(("old", "new"))]

    def test_each_kind_of_change(self):
        results = self.results("compare", *self.versions(), "--header", HEADER, "--device", "0x40001000:8", "--unwind", "8")
        self.assertEqual({name: result["verdict"] for name, result in results.items()}, {
            **dict.fromkeys("rewritten faulted_before deeper padded same_text within_precondition current_mode".split(), "proved"),
            **dict.fromkeys("ticks long_loop".split(), "bounded"), "with_callback": "unknown",
            **dict.fromkeys("off_by_one related now_faults withdrawn other_text null_check set_mode configure fills named_globals".split(), "violated")})
        for name, words in {"off_by_one": "off_by_one(20) returns 0 in old.so, but returns 1 in new.so", "now_faults": "divi",
                            "withdrawn": "no longer has", "other_text": '"1.9"', "null_check": "null_check(NULL)",
                            "set_mode": "leaves 4 in mode", "configure": "to 0x40001004", "fills": "byte 3 of out"}.items():
            self.assertIn(words, messages(results[name]))
        self.assertEqual(results["off_by_one"]["differs"], {"where": "20 <= x <= 22", "exactly": True})
        self.assertEqual(results["related"]["differs"], {"where": "a == b", "exactly": True})
        self.assertGreater(results["deeper"]["other"]["stack"], results["deeper"]["reference"]["stack"] + 300)

    def test_effects_that_are_hard_to_see(self):
        for compiler, options, _ in (TARGETS[name] for name in ("x86-64", "aarch64", "thumb")):
            with self.subTest(compiler):
                versions = [self.compile(f"{new}.so", "-O2", "-w", "-shared", "-fPIC", f"-DNEW={new}", FIXTURES / "effects.c", compiler=compiler) for new in (0, 1)]
                results = self.results("compare", *versions, "--header", FIXTURES / "effects.h", "--unwind", 8, *options)
                self.assertEqual({name: result.get("reason") for name, result in results.items() if not name.startswith(result["verdict"])}, {})
                self.assertIn('leaves "abc" in *out', messages(results["violated_text"]))
                self.assertEqual([results[f"proved_{name}_loop"]["method"] for name in ("same", "other")], ["identical code", "induction"])
                self.assertIn("volatile", " ".join(results["proved_last_store"]["assumptions"]))
                alone = self.result("compare", *versions, "bounded_late_read", "--header", FIXTURES / "effects.h", *options)
                self.assertIn("which bounded_late_write writes", alone["reason"])

    def test_a_change_past_the_bound_is_never_proved(self):
        generator = random.Random(3)
        bodies = [(random_expression(generator, 2), generator.choice(["0", "NEW", "(a == 3) * NEW", "table[a & 3]", "(a & 0) * NEW"]),
                   generator.choice(["+", "^", "* 3 +"])) for _ in range(24)]
        prototypes = [f"unsigned f{i}(unsigned a, unsigned n)" for i in range(len(bodies))]
        source = "static const unsigned table[4] = {1, 2, 3, 4 + NEW};\n" + "".join(
            f"{head} {{ unsigned s = 0; for (unsigned b = 0; b < n; b++) s = s {step} ({term} + (b == 40 ? {change} : 0)); return s; }}\n"
            for head, (term, change, step) in zip(prototypes, bodies))
        binaries = [self.library(source, "-O1", f"-DNEW={new}", name=f"v{new}") for new in (0, 1)]
        old, new = (ctypes.CDLL(str(binary)) for binary in binaries)
        results = self.results("compare", *binaries, "--unwind", 8, "--header", self.write("loops.h", ";".join(prototypes) + ";"))
        differing = {name for name in results if any(old[name](a, 41) != new[name](a, 41) for a in range(8))}
        proved = {name for name, result in results.items() if result["verdict"] == "proved"}
        self.assertEqual(proved & differing, set())
        self.assertGreater(min(len(proved), len(differing)), 5)

    def test_what_a_callback_is_given_is_never_taken_as_equal(self):
        header = self.write("callback.h", "/*@ requires \\valid_function(callback); */ int with_callback(int (*callback)(int));")
        self.assertIn(self.result("compare", *self.versions(), "--header", header)["verdict"], ("bounded", "violated"))

    def test_given_applies_to_the_functions_that_have_its_names(self):
        results = self.results("compare", *self.versions(), "off_by_one", "related", "--header", HEADER, "--given", "x < 20")
        self.assertEqual([result["verdict"] for result in results.values()], ["proved", "violated"])

    def test_the_text_shows_the_stack(self):
        compiler, options, _ = TARGETS["thumb"]
        done = self.proviso("compare", *self.versions(compiler), "deeper", "--header", HEADER, *options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertRegex(done.stdout, r"stack depth grows from \d+ to 4\d\d bytes")

    def test_glibc_against_musl(self):
        results = self.results("compare", GLIBC, MUSL, "isalpha", "tolower", "toupper", "toascii", "--header", "/usr/include/ctype.h",
                               "--given", "-1 <= c <= 255")
        self.assertEqual([result["verdict"] for result in results.values()], ["violated", "proved", "proved", "proved"])
        self.assertIn("returns 1024", messages(results["isalpha"]))

    def test_verdicts_agree_with_brute_force(self):
        generator = random.Random(1)
        bodies = [[random_expression(generator, 2) for _ in range(2)] for _ in range(30)]
        prototypes = [f"int f{i}(unsigned char a, unsigned char b)" for i in range(len(bodies))]
        sources = ["".join(f"{head} {{ return {new} * ({body[0]} == 77) + {body[1]}; }}\n" for head, body in zip(prototypes, bodies)) for new in (0, 1)]
        binaries = [self.library(sources[0], "-O0", name="old"), self.library(sources[1], compiler="clang", name="new")]
        header = self.write("random.h", "".join(f"/*@ requires b < 16; */ {head};\n" for head in prototypes))
        old, new = (ctypes.CDLL(str(binary)) for binary in binaries)
        expected = {f"f{i}": "proved" if all(old[f"f{i}"](a, b) == new[f"f{i}"](a, b) for a in range(256) for b in range(16)) else "violated"
                    for i in range(len(bodies))}
        self.assertEqual(set(expected.values()), {"proved", "violated"})
        results = self.results("compare", *binaries, "--header", header)
        self.assertEqual({name: result["verdict"] for name, result in results.items()}, expected)

    def test_bad_requests_are_refused(self):
        old, new = self.versions()
        self.assertRefused(["compare", old, new], "--header")
        self.assertRefused(["compare", old, new, "--header", self.write("none.h", "int absent(void);")], "declares no function")
        self.assertRefused(["compare", old, new, "--header", HEADER, "--given", "nobody > 0"], "nobody")
        self.assertRefused(["compare", old, new, "deeper", "--header", HEADER, "--given", "x != x"], "nothing satisfies")
        foreign = self.library(FIXTURES / "vendor.c", "-DNEW=1", compiler=TARGETS["aarch64"][0], name="foreign")
        self.assertRefused(["compare", old, foreign, "--header", HEADER], "AArch64")


unittest.main()
