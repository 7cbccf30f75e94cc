"""What the tests of the built program share."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import jsonschema

PROVISO = Path(os.environ["PROVISO"]).resolve()
ROOT = Path(__file__).resolve().parents[2]
RESULTS_SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/results.schema.json").read_text()))
GLIBC = "/lib/x86_64-linux-gnu/libc.so.6"
MUSL = "/usr/lib/x86_64-linux-musl/libc.so"

# For each processor: its compiler, proviso's options, and what runs its programs.
TARGETS = {
    "x86-64": ("gcc", [], []),
    "aarch64": ("aarch64-linux-gnu-gcc", ["--sysroot", "/usr/aarch64-linux-gnu"],
                ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]),
    "thumb": ("arm-linux-gnueabihf-gcc -mthumb", ["--sysroot", "/usr/arm-linux-gnueabihf"],
              ["qemu-arm", "-L", "/usr/arm-linux-gnueabihf"]),
    "arm-soft": ("arm-linux-gnueabi-gcc -marm", ["--sysroot", "/usr/arm-linux-gnueabi"],
                 ["qemu-arm", "-L", "/usr/arm-linux-gnueabi"]),
}


class Case(unittest.TestCase):
    """A test with a folder of its own, `self.work`, in which its commands run."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="proviso-test-")
        self.addCleanup(folder.cleanup)
        self.work = Path(folder.name)

    def write(self, name, content):
        path = self.work / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def command(self, *words, **options):
        options = {"cwd": self.work, "timeout": 300, "text": True, **options}
        return subprocess.run([str(word) for word in words], capture_output=True, **options)

    def compile(self, output, *arguments, compiler="gcc"):
        done = self.command(*compiler.split(), *arguments, "-o", output)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.work / output

    def library(self, source, *flags, compiler="gcc", name="component"):
        """A stripped shared library from C text or a path, built with -O2 unless the flags say otherwise."""
        path = source if isinstance(source, Path) else self.write(f"{name}.c", source)
        return self.compile(f"{name}.so", "-O2", "-w", "-shared", "-fPIC", "-s", path, *flags, compiler=compiler)

    def proviso(self, *arguments, **options):
        return self.command(PROVISO, *arguments, **options)

    def results(self, command, *arguments):
        """The results of `proviso COMMAND --json`, by name. They must fit the schema."""
        done = self.proviso(command, "--json", *arguments)
        self.assertIn(done.returncode, (0, 1, 3), done.stderr)
        document = json.loads(done.stdout)
        RESULTS_SCHEMA.validate(document)
        return {result["name"]: result for result in document["results"]}

    def result(self, command, *arguments):
        return next(iter(self.results(command, *arguments).values()))

    def assertVerdicts(self, found, **verdicts):
        """Each named result has the verdict, or one of several that are parted by spaces."""
        for name, allowed in verdicts.items():
            self.assertIn(found[name]["verdict"], allowed.split(), found[name])

    def assertRefused(self, arguments, *fragments):
        """The command exits 2, and its message holds each fragment."""
        done = self.proviso(*arguments)
        self.assertEqual(done.returncode, 2, done.stdout + done.stderr)
        for fragment in fragments:
            self.assertIn(fragment, done.stderr)
