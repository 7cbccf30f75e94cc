"""The manual's worked examples give the verdicts that it shows."""
import os
import re
import shutil
import unittest

from driver import PROVISO, ROOT, Case


class Manual(Case):
    def follow(self, page, example):
        shutil.copytree(ROOT / "examples" / example, self.work, dirs_exist_ok=True)
        transcript = "".join(re.findall(r"```console\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S))
        steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", transcript, re.M)
        self.assertTrue(steps)
        without_addresses = re.compile(r"0x[0-9a-f]+").sub
        for command, shown in steps:
            command = command.replace("proviso check", "proviso check --budget 20000000")
            done = self.command("sh", "-c", command, env={**os.environ, "PATH": f"{PROVISO.parent}:{os.environ['PATH']}"})
            self.assertEqual(done.stderr, "", command)
            for line in shown.splitlines():
                if line != "..." and not line.startswith("    "):
                    self.assertIn(without_addresses("", line), without_addresses("", done.stdout), command)

    def test_from_a_library_to_a_reproducer(self):
        self.follow("check.md", "text")

    def test_from_inspect_to_a_proof(self):
        self.follow("firmware.md", "thermometer")


if __name__ == "__main__":
    unittest.main()
