"""Real library code on every processor: the engine prints what the processor or QEMU does."""
import math
import unittest
from pathlib import Path

from driver import TARGETS, Case

SOURCE = Path(__file__).parent / "fixtures" / "library_calls.c"


class Libraries(Case):
    def test_mathematics_rounding_modes_strings_and_atomics(self):
        for name, (compiler, options, emulator) in TARGETS.items():
            with self.subTest(name):
                program = self.compile(name, "-O1", "-fno-builtin", "-frounding-math", SOURCE, "-lm", compiler=compiler)
                expected = self.command(*emulator, program)
                done = self.proviso("run", *options, "--", program)
                self.assertEqual((done.returncode, expected.returncode), (0, 0), done.stderr)
                self.assertEqual(done.stdout.split(), expected.stdout.split())

    def test_x87_series_come_close_to_the_processor(self):
        program = self.compile("wide", "-O1", "-fno-builtin", SOURCE.with_name("long_doubles.c"), "-lm")
        expected, found = (list(map(float, done.stdout.split())) for done in (self.command(program), self.proviso("run", "--", program)))
        self.assertEqual(len(found), 14 * 24)
        for position, (ours, theirs) in enumerate(zip(found, expected)):
            self.assertTrue(math.isclose(ours, theirs, rel_tol=1e-13) or math.isnan(ours) and math.isnan(theirs), (position, ours, theirs))


unittest.main()
