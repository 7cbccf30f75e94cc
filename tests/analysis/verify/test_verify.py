"""The command's methods, evidence and limits."""
import unittest

from driver import ROOT, Case

MODELS = ROOT / "examples/models"
METHODS = ["auto", "monolithic", "minimise", "asym", "sym", "circ", "agar"]
ORDER = (MODELS / "order.lts").read_text()


def actions(steps):
    return [step["action"] for step in steps]


class Verify(Case):
    def test_every_method_proves_every_example(self):
        for model in sorted(MODELS.glob("*.lts")):
            for method in METHODS:
                with self.subTest(model=model.name, method=method):
                    size = [] if model.stem == "order" else ["-DN=2"]
                    self.assertEqual(self.proviso("verify", model, "--method", method, *size).returncode, 0)

    def test_a_counterexample_names_who_takes_each_step(self):
        path = self.write("m.lts", ORDER.replace("out -> ack", "ack -> out"))
        for method in METHODS:
            result = self.results("verify", path, "--method", method)["safety"]
            self.assertEqual(result["component"], "ORDER")
            self.assertEqual([(step["action"], *step["components"]) for step in result["counterexample"]["trace"]],
                             [("in", "INPUT", "ORDER"), ("send", "INPUT", "OUTPUT"), ("ack", "INPUT", "OUTPUT"), ("in", "INPUT", "ORDER")])

    def test_asym_learns_the_two_state_assumption_of_the_order_example(self):
        for options in [], ["--no-alphabet-refinement"]:
            result = self.results("verify", MODELS / "order.lts", "--method", "asym", "--explain", *options)["safety"]
            self.assertEqual(sorted(result["learned_assumptions"][0]["automaton"]["transitions"]),
                             [[0, "ack", 0], [0, "send", 1], [1, "out", 0], [1, "send", 0]])
            self.assertIn(["in", "send", "ack", "in"], [step.get("trace") for step in result["explanation"]])
            self.assertEqual(result["alphabet_refinements"] > 0, not options)

    def test_alphabet_refinement_leaves_out_what_does_not_matter(self):
        path = self.write("m.lts", ORDER.replace("send ->", "ping -> send ->"))
        for method in "asym", "sym", "agar":
            for options in [], ["--no-alphabet-refinement"]:
                learned = self.results("verify", path, "--method", method, *options)["safety"]["learned_assumptions"]
                self.assertEqual("ping" in learned[0]["automaton"]["alphabet"], bool(options), method)

    def test_both_premises_of_a_given_assumption(self):
        path = self.write("m.lts", ORDER + "GOOD = (send -> out -> ack -> GOOD). WEAK = ({send, out, ack} -> WEAK). STRONG = STOP + {send, out}.")
        for name, expected in ("GOOD", "proved proved proved"), ("WEAK", "unknown violated proved"), ("STRONG", "unknown proved violated"):
            results = self.results("verify", path, "--assumption", name, "--component", "INPUT")
            self.assertEqual([results[key]["verdict"] for key in ("SYSTEM", "premise 1", "premise 2")], expected.split())
        self.assertRefused(["verify", path, "--assumption", "GOOD", "--component", "INPT"], "did you mean INPUT")

    def test_priorities_are_respected_by_every_method(self):
        path = self.write("m.lts", "P = (a -> P | b -> P). Q = (b -> Q). property NEVER = STOP + {b}. ||S = (P || Q || NEVER) >> {b}.")
        self.assertEqual({self.result("verify", path, "--method", method)["verdict"] for method in METHODS}, {"proved"})

    def test_progress(self):
        path = self.write("m.lts", """P = (pick -> FAIR | pick -> TRICK), FAIR = (toss -> {heads, tails} -> FAIR), TRICK = (toss -> heads -> TRICK).
            progress HEADS = {heads} progress TAILS = {tails} progress AGAIN = if {tails} then {heads}""")
        results = self.results("verify", path)
        self.assertEqual(results["DEFAULT"]["violated"], ["progress TAILS"])
        lasso = results["progress TAILS"]["counterexample"]
        self.assertEqual((actions(lasso["trace"]), actions(lasso["cycle"])), (["pick"], ["toss", "heads"]))
        self.assertEqual(list(self.results("verify", path, "--check", "HEADS")), ["DEFAULT", "progress HEADS"])
        self.assertEqual(self.result("verify", self.write("d.lts", "P = (a -> Q), Q = (b -> Q)."), "--only", "progress")["verdict"], "violated")

    def test_a_proof_of_progress_says_what_it_leaves_out(self):
        for target, expected in ("ERROR", ["no step to ERROR is taken"]), ("P", []):
            path = self.write("m.lts", f"P = (a -> P | b -> {target}). progress A = {{a}}")
            result = self.results("verify", path, "--only", "progress")["progress A"]
            self.assertEqual((result["verdict"], result.get("assumptions", [])), ("proved", expected))
        path = self.write("m.lts", "P = (a -> P) + {b}. ||S = P \\ {a}. progress B = if {a} then {b}")
        self.assertEqual(self.results("verify", path)["progress B"]["warnings"], ["the target shows no action of its condition"])

    def test_the_automatic_method_reaches_beyond_the_whole_search(self):
        for name, size in ("mer_arbiter", 24), ("token_ring", 60), ("pipeline", 40), ("chiron", 14):
            for jobs in 1, 2:
                result = self.results("verify", MODELS / f"{name}.lts", f"-DN={size}", "--only", "safety", "-j", jobs)["safety"]
                self.assertEqual(result["verdict"], "proved", name)

    def test_deep_violations_in_large_systems(self):
        diners = self.write("d.lts", (ROOT / "bench/diners.lts").read_text().replace("I==0", "0"))
        trace = self.results("verify", diners, "-DN=40")["deadlock"]["counterexample"]["trace"]
        self.assertEqual(sorted(actions(trace)), sorted(f"phil.{i}.{action}" for i in range(40) for action in ("sit", "left.get")))
        early = (MODELS / "mer_arbiter.lts").read_text().replace("finish[r] -> cancel[r]", "cancel[r] -> finish[r]")
        result = self.result("verify", self.write("m.lts", early), "-DN=16", "--only", "safety", "--only", "assertions")
        self.assertEqual(result["violated"], ["safety", "assert STEADY_PICTURES"])

    def test_a_state_with_too_many_moves_ends_the_search(self):
        path = self.write("m.lts", "P = (a -> P | a -> b -> P). ||S = (x[1..40]:P)/{a/x[1..40].a}.")
        self.assertIn("memory limit", self.result("verify", path, "--exhaustive", "--only", "safety")["reason"])
        self.assertEqual(self.result("verify", path, "--only", "safety")["verdict"], "proved")

    def test_limits_end_a_search_with_the_count_so_far(self):
        for limit in ["--memory", 16], ["--budget", 50000]:
            result = self.result("verify", ROOT / "bench/diners.lts", "-DN=20", "--exhaustive", *limit)
            self.assertEqual(result["verdict"], "unknown")
            self.assertIn(f"after {result['states']} states", result["reason"])
            self.assertGreater(result["states"], 10000)
            self.assertNotIn("error_reachable", result)


if __name__ == "__main__":
    unittest.main()
