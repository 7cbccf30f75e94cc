"""The language: what each construct means, and how faults are reported."""
import unittest

from driver import Case

# A model whose last composite, or else all of whose processes, have these states, and reach ERROR or deadlock.
MEANINGS = [
    ("const N = 2 * 3 - 1 range R = 1..N C = C[1], C[i:R] = (when i < N up -> C[i+1] | when (i > 1) down -> C[i-1]).", 5, ""),
    ("P = (x[i:1..3] -> y[j:1..i] -> z[i*j] -> P).", 10, ""),
    ("set S = {a, b.{c, d}, e[1..2]} P = (S \\ {a} -> go[#S] -> P | [@(S, 1)].again -> P).", 5, ""),
    ("P(V='red) = (show[c:{red, green}] -> if c == V then (match -> P) else P). ||S = (a:P || b:P('blue)).", 2, ""),
    ("STEP(I=0) = (do[I] -> END). P = STEP(1); STEP(2); if 1 then STEP(3); END. ||S = P.", 4, ""),
    ("A = (a -> END). B = (b -> END). ||AB = (A || B). P = AB; Q, Q = (c -> STOP). ||S = P.", 5, "deadlock"),
    ("L = (lock -> free -> L). ||S = (u[1..3]:L || {u[1..3]}::L).", 4, ""),
    ("B = (in -> out -> B). ||C(N=3) = if N == 1 then B else (B/{m/out} || C(N-1)/{m/in})@{in, out}. ||S = (x:C || y:C(1)).", 16, ""),
    ("B = (in -> out -> B). ||C = (B/{m/out} || B/{m/in})\\{m}. minimal ||S = C.", 3, ""),
    ("deterministic P = (a -> b -> P | a -> c -> P).", 2, ""),
    ("P = (a -> x -> P). Q = (b -> y -> Q). ||C = (P || Q). ||S = C/{a/b}.", 4, ""),
    ("P = (a -> x -> P). Q = (b -> Q)+{x}. ||S = (P || Q)/{a/b}.", 2, "deadlock"),
    ("P = (a -> P | b -> STOP). ||S = P << {a}.", 1, ""),
    ("P = (h -> P | b -> STOP)\\{h}. ||S = P >> {b}.", 1, ""),
    ("P = (h -> STOP | b -> P)\\{h}. ||S = P << {b}.", 1, ""),
    ("P = (a -> P | b -> STOP). Q = STOP + {a}. ||H = P << {a}. ||S = (H || Q).", 1, "deadlock"),
    ("A = (a -> A). B = (a -> b -> B). property ||ORDER = (A || B). P = (b -> a -> P). ||S = (P || ORDER).", 1, "error"),
    ("P = (a -> END). Q = (a -> Q | b -> STOP).", 4, "deadlock"),
    ("P = (a -> h -> END). Q = (h -> x -> STOP). ||C = (P || Q)\\{h, x}. R = (a -> END). ||S = (C || R).", 4, ""),
    ('P = (a -> P). menu RUN = {a} animation A = "a.xml" target P actions {a/b} controls {c/d} Q = (b -> c -> Q).', 2, ""),
    ("P = (set -> range -> progress.menu -> P).", 3, ""),
]

# A model, and what the message must hold.
FAULTS = [
    ("P = (a -> P).\nQ = (b -> ).", "m.lts:2:11: expected a process"),
    ("P = (a -> P)", "m.lts:1:13: expected '.'"),
    ("const LIMIT = 3\nP = (a[LIMT] -> P).", "m.lts:2:8: the constant, range or set LIMT is not defined; did you mean LIMIT?"),
    ("P = (a[i] -> P).", "m.lts:1:8: the variable i is not defined"),
    ("P = (a -> P) + Others.", "m.lts:1:16:"),
    ("P = (a -> P).\n||S = (P || R).", "m.lts:2:13: the process R is not defined"),
    ("P = Q, Q = P.", "unguarded recursion"),
    ("P = P; END.", "unguarded recursion"),
    ("P = (a -> P). ||S = (P || S).", "unguarded recursion"),
    ("P = (a -> P). ||S(N=0) = (P || S(N+1)).", "unguarded recursion"),
    ("P = (a -> P). assert A = !A", "unguarded recursion"),
    ("P = (a[i:0..1] -> b[1/i] -> P).", "m.lts:1:22: division by zero"),
    ("const N = 2000000000 + 2000000000", "32 bits"),
    ("range R = 0..2000000000", "m.lts:1:11: the range 0..2000000000 has more than"),
    ("P = (a[3..1] -> P).", "the range 3..1 is empty"),
    ("P = (a[0..9999][0..9999] -> P).", "more than 2000000 labels"),
    ("P = (a -> P). P = (b -> P).", "m.lts:1:15: P is defined twice"),
    ("P(N=1) = (a -> P). ||S = P(1, 2).", "too many arguments"),
    ("P = (a -> P). assert A = []F", "the fluent or assertion F is not defined"),
    ("P = (a -> P). /* open", "m.lts:1:15: this comment is never closed"),
    ("P = (a → P).", "'→'"),
    ("P = " + "(a -> " * 100000, "nested more than"),
    ("const N = " + "1+" * 100000 + "1", "nested more than"),
    ('import P = "missing.aut"', "missing.aut"),
    ("P = (a -> P). assert A = forall[i:0..999999] forall[j:0..999999] a", "too large"),
    ("// nothing", "there is no process"),
]


class Language(Case):
    def count(self, path, *arguments):
        result = self.result("verify", path, "--exhaustive", *arguments)
        return result["states"], "error" * result["error_reachable"] + "deadlock" * result["deadlock_reachable"]

    def test_meanings(self):
        for text, *expected in MEANINGS:
            with self.subTest(text):
                self.assertEqual(list(self.count(self.write("m.lts", text))), expected)

    def test_a_named_composite_is_renamed_as_one_process(self):
        for keyword in "", "minimal":
            silenced = f"P = (a -> b -> P). Q = (b -> a -> Q). {keyword} ||C = (P || Q). ||S = C / {{tau/a}}."
            self.assertEqual(self.count(self.write("m.lts", silenced)), (1, "deadlock"))
            shared = f"P = (x -> ERROR). Q = STOP + {{b.x}}. R = STOP + {{a.x}}. {keyword} ||C = (P || Q). ||S = ({{a, a.b}}::C || R)."
            self.assertEqual(self.count(self.write("m.lts", shared)), (1, "error"))

    def test_a_sequence_goes_on_from_an_end_with_silent_steps(self):
        text = r"A = (a -> END). B = (a -> L), L = (h -> L) \ {h}. ||C = (A || B). P = C; Q, Q = (c -> ERROR)."
        self.assertEqual(self.count(self.write("m.lts", text), "P"), (3, "error"))

    def test_faults(self):
        for text, message in FAULTS:
            with self.subTest(text[:60]):
                self.write("m.lts", text)
                self.assertRefused(["verify", "m.lts"], message)

    def test_an_undefined_local_is_error_with_a_warning(self):
        self.write("m.lts", "P = C[0], C[i:0..1] = (up -> C[i+1]).")
        result = self.result("verify", "m.lts")
        self.assertEqual((result["verdict"], result["warnings"]), ("violated", ["m.lts:1:30: C.2 is not defined, so it is ERROR"]))

    def test_files_as_editors_save_them(self):
        text = "\ufeff// café\r\nP =\t(a -> b\r\n -> P).".encode() + b" /* caf\xe9 */"
        self.assertEqual(self.count(self.write("my model.lts", text)), (2, ""))

    def test_a_long_prefix_needs_no_stack(self):
        self.assertEqual(self.count(self.write("m.lts", "P = (" + "a -> " * 100000 + "P).")), (100000, ""))

    def test_targets_and_constants(self):
        path = self.write("m.lts", "const N = 2 P(K=N) = C[0], C[i:0..K] = (a -> C[(i+1)%K]).")
        self.assertEqual([self.count(path, "-DN=5"), self.count(path, "(x:P(3) || y:P)")], [(5, ""), (6, "")])
        self.assertRefused(["verify", path, "-DM=1"], "no constant M")
        self.assertRefused(["verify", path, "Q"], "m.lts", "Q is not defined")

    def test_aldebaran_files(self):
        self.write("p.aut", 'des (0, 3, 3)\n(0, "a", 1)\n(1, i, 0)\n(1, "b(1, 2)", 2)\n')
        self.assertEqual(self.count("p.aut"), (3, "deadlock"))
        self.assertEqual(self.count(self.write("m.lts", 'import P = "p.aut" Q = STOP + {"b(1, 2)"}.')), (2, ""))
        self.assertRefused(["verify", self.write("bad.aut", "des (0,1,2)\n(0,a,2)\n")], "bad.aut:2: state 2 is out of range")
        self.assertRefused(["verify", self.write("cut.aut", "des (0,2,2)\n(0,a,1)\n")], "cut.aut:1", "declares 2")


if __name__ == "__main__":
    unittest.main()
