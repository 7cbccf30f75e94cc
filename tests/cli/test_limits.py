"""Each limit of the manual, from both sides, under caps on memory and processor time."""
import resource
import unittest

from driver import Case

CHECK = "check component.so {} f --no-recommend"
GRAMMAR = "check component.so wrong.h --budget 100000 --grammar {}"
VERIFY = "verify {} --jobs 1 --only safety"


def contract(predicate):
    return f"/*@ ensures {predicate}; */ int f(int x);"


def script(term):
    return f"(declare-const x (_ BitVec 32)) (declare-const ret (_ BitVec 32)) (assert {term})"


def grammar(rules):
    return f"(synth-fun p ((x (_ BitVec 32))) Bool ((S Bool)) ((S Bool ({rules}))))"


def nested(opening, middle, closing, count):
    return opening * count + middle + closing * count


# The command, the file, the limit, and the text for a size. The size is within ten of what the limit counts.
LIMITS = [
    (CHECK, "in.h", 1000, lambda n: contract(nested("(", "x == x", ")", n))),
    (CHECK, "in.h", 1000, lambda n: contract(nested("!", "0", "", n) + " >= 0")),
    (CHECK, "in.h", 5000, lambda n: contract("x" + " + 1" * n + " > x")),
    (CHECK, "in.h", 500000, lambda n: "/*@ model " + "a " * n + "; */" + contract("x == x")),
    (CHECK, "in.smt2", 2000, lambda n: script(nested("(and true ", "true", ")", n))),
    (CHECK, "in.smt2", 65536, lambda n: script(f"(= (_ bv0 {n}) (_ bv0 {n}))")),
    (GRAMMAR, "in.sy", 512, lambda n: grammar(" ".join(f"(= x (_ bv{i} 32))" for i in range(n)))),
    (GRAMMAR, "in.sy", 64, lambda n: grammar(nested("(not ", "(= x x)", ")", n))),
    (VERIFY, "in.lts", 2000, lambda n: "const N = 1" + " + 1" * n + "\nP = (a -> P)."),
    (VERIFY, "in.lts", 2000000, lambda n: f"range R = 1..{n}\nP = (a -> P)."),
    (VERIFY, "in.lts", 100000, lambda n: f"P = (a -> P). ||S = forall[i:1..{n}] P."),
    ("refines {} {}", "in.aut", 50000000, lambda n: f'des (0, 1, {n})\n(0, "a", {n - 1})\n'),
]


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


class Limits(Case):
    def setUp(self):
        super().setUp()
        self.library("int f(int x) { return x; }")
        self.write("wrong.h", contract("\\result > 0"))

    def capped(self, line, name, text):
        self.write(name, text)
        return self.proviso(*line.replace("{}", name).split(), preexec_fn=cap)

    def test_both_sides_of_each_limit(self):
        for line, name, limit, text in LIMITS:
            with self.subTest(name=name, limit=limit, text=text(2)):
                below, past = (self.capped(line, name, text(size)) for size in (limit - 10, limit + 10))
                self.assertIn(below.returncode, (0, 1, 3), below.stderr)
                self.assertNotIn("died", below.stdout)
                self.assertEqual(past.returncode, 2, past.stdout)
                self.assertRegex(past.stderr, rf"^{name}:1\b.*\b{limit}\b")

    def test_long_headers_are_read(self):
        count = 20000
        for text in ("".join(f"/*@ ensures \\result == {i}; */ int g{i}(int x);\n" for i in range(count)),
                     "".join(f"struct s{i} {{ struct s{i + 1} *next; }};\n" for i in range(3 * count))):
            self.assertEqual(self.capped(CHECK, "in.h", text + contract("x == x")).returncode, 0)

    def test_what_clang_cannot_read_is_refused(self):
        for text, cause in (("enum { N = " + "!" * 100000 + "1 };", "in.h: clang ran out of stack"),
                            ('#include "in.h"\n#include "in.h"\n', "in.h:1:10: #include nested too deeply")):
            done = self.capped(CHECK, "in.h", text)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)

    def test_a_lack_of_memory_is_unknown(self):
        self.write("in.lts", "set S = {a[1..1900000]} set T = {b[1..1900000]} set U = {c[1..1900000]}\nP = (a -> P).")
        done = self.proviso("verify", "in.lts", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (64 << 20,) * 2))
        self.assertEqual((done.returncode, done.stderr), (3, "proviso: out of memory\n"))


if __name__ == "__main__":
    unittest.main()
