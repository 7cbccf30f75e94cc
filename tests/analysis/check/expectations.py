"""Compares verdicts with those that the comments of a fixture's header give."""
import json
import re
from pathlib import Path

from driver import TARGETS, Case

FIXTURES = Path(__file__).resolve().parent / "fixtures"


class Expectations(Case):
    def expect(self, name, target, *flags, options=(), budget=20_000_000):
        compiler, sysroot, _ = TARGETS[target]
        header = FIXTURES / f"{name}.h"
        binary = self.library(FIXTURES / f"{name}.c", *flags, compiler=compiler)
        found = self.results("check", "--no-recommend", "--budget", budget, *sysroot, *options, binary, header)
        expectations = re.findall(r"^// (\w+): ([a-z ]+?)(?: \| (.*))?$", header.read_text(), re.M)
        self.assertEqual(sorted(found), sorted(function for function, _, _ in expectations))
        for function, verdicts, mention in expectations:
            with self.subTest(function=function, target=target, flags=flags):
                result = found[function]
                if (function, target) == ("share", "aarch64"):
                    verdicts = "proved"  # its division gives 0 for a zero divisor
                self.assertIn(result["verdict"], verdicts.split(), result.get("reason") or result.get("findings"))
                self.assertIn(mention, json.dumps(result))
