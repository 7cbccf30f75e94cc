"""What a newcomer sees first: help, mistakes in a command line, and colour."""
import os
import pty
import subprocess
import unittest

from driver import PROVISO, ROOT, Case

MODEL = ROOT / "examples/models/order.lts"


class Help(Case):
    def test_every_command_has_an_example_whose_options_it_takes(self):
        commands = [line.split()[0] for line in self.proviso("--help").stdout.splitlines() if line.startswith("  ")]
        self.assertIn("check", commands)
        for command in commands:
            with self.subTest(command=command):
                text = self.proviso(command, "--help").stdout
                self.assertEqual(self.proviso("help", command).stdout, text)
                program, name, *words = text.split("Example:\n")[1].split()
                self.assertEqual((program, name), ("proviso", command))
                own_words = words[:words.index("--")] if "--" in words else words
                self.assertEqual(self.proviso(command, *own_words, "--help").stdout, text)

    def test_mistakes_are_named(self):
        self.assertRefused(["verfy"], "did you mean verify?")
        self.assertRefused(["help", "verfy"], "did you mean verify?")
        self.assertRefused(["verify", ""], "the name of a file is empty")
        self.assertRefused(["verify", MODEL, "--certificate", ""], "the name of a folder is empty")
        for value in ("nan", "-1", "1e99", "", "2s"):
            self.assertRefused(["verify", MODEL, "--timeout", value], "--timeout takes a number")

    def on_a_terminal(self, no_colour):
        screen, terminal = pty.openpty()
        with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as output:
            subprocess.run([PROVISO, "verify", MODEL], stdout=output, env={**os.environ, "NO_COLOR": no_colour}, check=True)
            return shown.read(4096)

    def test_colour_follows_the_terminal_and_no_color(self):
        self.assertIn(b"\033[1;32mproved", self.on_a_terminal(""))
        self.assertIn(b": proved", self.on_a_terminal("1"))
        self.assertNotIn("\033", self.proviso("verify", MODEL).stdout)


if __name__ == "__main__":
    unittest.main()
