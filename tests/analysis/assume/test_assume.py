import unittest

from driver import ROOT, Case

ORDER = ROOT / "examples/models/order.lts"
WEAKEST = [[0, "ack", 2], [0, "send", 1], [1, "out", 3], [1, "send", 2], [2, "ack", 2], [2, "out", 2], [2, "send", 2],
           [3, "ack", 0], [3, "send", 2]]


class Assume(Case):
    def test_each_way_to_ask_gives_the_same_automaton(self):
        for request in ["--component", "INPUT"], ["(INPUT || ORDER)", "--interface", "{send, out, ack}"]:
            for method in "direct", "learn":
                result = self.result("assume", ORDER, *request, "--method", method)
                self.assertEqual((result["environments"], sorted(result["automaton"]["transitions"])), ("some", WEAKEST))

    def test_the_interface_defaults_to_what_the_target_shows(self):
        path = self.write("m.lts", "F = (open -> G | read -> ERROR), G = (read -> log -> G | close -> F). ||S = F \\ {log}.")
        self.assertEqual(sorted(self.result("assume", path)["automaton"]["alphabet"]), ["close", "open", "read"])

    def test_all_environments_and_none(self):
        everywhere = self.proviso("assume", ORDER, "--interface", "send")
        self.assertEqual((everywhere.returncode, "holds in all environments" in everywhere.stdout), (0, True))
        nowhere = self.proviso("assume", ORDER, "(INPUT || ORDER)", "--interface", "ack", "-o", "a.lts")
        self.assertEqual((nowhere.returncode, "holds in no environment" in nowhere.stdout), (1, True))
        self.assertFalse((self.work / "a.lts").exists())

    def test_verify_reads_the_output_back(self):
        for name in "a.lts", "a.aut":
            self.result("assume", ORDER, "--component", "INPUT", "-o", name)
            self.assertEqual(self.result("verify", ORDER, "--assumption", name, "--component", "INPUT")["verdict"], "proved")

    def test_drawings(self):
        self.result("assume", ORDER, "--component", "INPUT", "-o", "a.svg")
        self.assertIn("send, ack, out", (self.work / "a.svg").read_text())

    def test_refusals(self):
        self.assertRefused(["assume", ORDER, "--interface", "sned"], "sned")
        self.assertRefused(["assume", ORDER, "-o", "a.txt"], "a.txt", ".aut")
        self.assertRefused(["assume", ORDER, "--name", "lower"], "lower")


if __name__ == "__main__":
    unittest.main()
