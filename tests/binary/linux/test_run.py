"""proviso run, against the processor and against QEMU."""
import re
import shlex
import signal
import unittest
from pathlib import Path

from driver import PROVISO, ROOT, TARGETS, Case

FIXTURES = Path(__file__).parent / "fixtures"


class Run(Case):
    def assertSame(self, reference, emulated):
        self.assertEqual((emulated.stdout, emulated.returncode), (reference.stdout, reference.returncode), emulated.stderr)

    def test_installed_programs(self):
        text = b"".join(b"line %d of %x\n" % (i * 7919 % 101, i) for i in range(200))
        self.write("in put", text)
        self.write("script", "#!/bin/sh -e\necho \"$0 $1\"; false; echo unreached\n").chmod(0o755)
        options = {"input": text, "text": False, "env": {"LC_ALL": "C", "PATH": "/usr/bin:/bin"}}
        for line in ["sha256sum 'in put'", "sort -k2n", "gzip -n", "sed -E s/[0-9]+/<&>/", "ls -l", "cat absent /dev/stdin",
                     "factor 600851475143", "./script word", "sh -c 'yes | head -2 | tr y n; exit 7'", "timeout 0.1 sleep 9"]:
            with self.subTest(line):
                words = shlex.split(line)
                self.assertSame(self.command(*words, **options), self.proviso("run", "--", *words, **options))

    def test_system_calls_on_every_processor(self):
        variants = {**TARGETS, "musl": ("musl-gcc", [], []), "static": ("gcc -static -s", [], []), "fixed": ("gcc -no-pie", [], [])}
        for name, (compiler, options, emulator) in variants.items():
            with self.subTest(name):
                program = self.compile(name, "-O1", "-w", FIXTURES / "system.c", compiler=compiler)
                folder = self.work / f"{name}.folder"
                folder.mkdir()
                (folder / "given").write_text("0123456789")
                emulated = self.proviso("run", *options, "--", program, cwd=folder)
                self.assertEqual({path.name: path.read_text() for path in folder.iterdir()}, {"given": "0123456789"})
                self.assertSame(self.command(*emulator, program, cwd=folder), emulated)
                self.assertEqual(emulated.returncode, 42)

    def test_numbers_of_system_calls_are_the_kernels(self):
        rows = re.findall(r'\{"(\w+)", \{(\w+), (\w+), (\w+)\}', (ROOT / "src/binary/linux/calls/table.c").read_text())
        self.assertGreater(len(rows), 300)
        for column, target in enumerate(["x86-64", "aarch64", "thumb"], 1):
            checks = [f'_Static_assert({"__ARM_NR_" if row[column].startswith("0xf") else "__NR_"}{row[0]} == {row[column]}, "");'
                      for row in rows if row[column] != "NONE"]
            self.compile("numbers.o", "-c", self.write("numbers.c", "\n".join(["#include <asm/unistd.h>", *checks])),
                         compiler=TARGETS[target][0])

    def test_endings_are_named(self):
        for body, status, fragment in [("abort();", -signal.SIGABRT, "aborts"),
                                       ("return *(volatile int *)8;", -signal.SIGSEGV, "reads unmapped memory (0x8) at main"),
                                       ("syscall(167);", 3, "unsupported system call swapon"), ("syscall(9999);", 3, "system call 9999"),
                                       ("pause();", 3, "waits"), ('asm(".byte 0x62,0xf1,0x7c,0x48,0x58,0xc0");', 3, "instruction")]:
            done = self.proviso("run", "--", self.compile("program", "-w", self.write("program.c", f"int main() {{ {body} }}")))
            self.assertEqual(done.returncode, status)
            self.assertIn(fragment, done.stderr)

    def test_bad_input(self):
        self.assertRefused(["run", "--", "./absent"], "absent", "No such file")
        self.assertRefused(["run", "--", self.write("text", "plain")], "not an ELF")
        self.assertRefused(["run", "--", self.write("empty", "#!\n")], "empty")
        self.assertRefused(["run", "--", self.write("cut", PROVISO.read_bytes()[:5000])], "truncated")
        source = self.write("main.c", "int main(void) { return 0; }")
        self.assertRefused(["run", "--", self.compile("main.o", "-c", source)], "not a Linux program")
        self.assertRefused(["run", "--sysroot", ".", "--", self.compile("foreign", source, compiler=TARGETS["aarch64"][0])],
                           "ld-linux-aarch64.so.1", "--sysroot")


unittest.main()
