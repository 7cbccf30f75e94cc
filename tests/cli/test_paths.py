"""Every command gives the same verdicts whatever its files are called, and refuses what is no file."""
import json
import os
import shutil
import unittest

from driver import RESULTS_SCHEMA, ROOT, Case

# Each is put before the name of every file, and names the folder that the command runs in.
PREFIXES = ["-two words é'$(x)%s*#;", os.fsdecode(b"@caf\xe9")]

FILES = {
    "c.h": "/*@ requires total >= 0; ensures \\result <= total; */ int share(int total, int parts);\n",
    "p.h": "int half(int x);\n",
    "c.smt2": "(declare-const x (_ BitVec 32)) (declare-const ret (_ BitVec 32)) (assert (= ret (bvsdiv x #x00000002)))",
    "g.sy": "(synth-fun p ((parts (_ BitVec 32))) Bool ((S Bool)) ((S Bool ((bvsgt parts #x00000000)))))",
    "setup.c": "void setup(void) {}\n",
    "skip.c": "char *skip(char *s) { while (*s == 32) s++; return s; }\n",
    "calls.lts": "USE = (half -> USE).\n",
    "calls.trace": "half(4)\n",
    "one.aut": 'des (0, 1, 1)\n(0, "a", 0)\n',
    "a.yaml": "system: s\ninputs: {x: int}\ncomponents:\n  h: {contract: plain.h, function: half, with: {x: x}}\n"
              "guarantees:\n  - small: h.result < 2000000000\n",
}

# A word in braces is a file that is read, and one in angles a file or folder that is written.
COMMANDS = [
    "check --setup {setup.c} --grammar {g.sy} --patch <p.diff> --reproducer <r> --tests <t> -- {lib.so} {c.h}",
    "check --certificate <proofs> --results <kept> --link {lib.so} -- {part.o} {c.smt2} half",
    "inspect -- {lib.so} {c.h}",
    "discover --header {p.h} -o <found.h> -- {lib.so}",
    "adapt --header {p.h} -o <w.c> -- {lib.so}:half {lib.so}:half",
    "compare --header {p.h} -- {lib.so} {part.o}",
    "interface -o <i.svg> -- {lib.so} {p.h}",
    "conform --tests <t.c> -- {lib.so} {p.h} {calls.lts}",
    "conform --trace {calls.trace} -- {p.h} {calls.lts}",
    "monitor -o <m.c> -- {c.h}",
    "loops --patch <l.diff> -- {skip.c}",
    "verify -- {order.lts}",
    "assume --component INPUT -o <a.lts> -- {order.lts}",
    "refines -- {one.aut} {one.aut}",
    "system --cache <cache> -- {a.yaml}",
]
REPORTS = "--json --budget 1000000 --html <r.html> --sarif <r.sarif> --junit <r.xml>"


def spell(word, prefix):
    return word.translate({ord("{"): prefix, ord("<"): prefix, ord("}"): None, ord(">"): None})


class Paths(Case):
    def setUp(self):
        super().setUp()
        source = self.write("lib.c", "int share(int total, int parts) { return total / parts; }\n"
                                     "int half(int x) { return x / 2; }\n")
        self.sources = [self.library(source, name="lib"), self.compile("part.o", "-O2", "-c", source),
                        ROOT / "examples/models/order.lts", *(self.write(*file) for file in FILES.items())]

    def folder(self, prefix):
        folder = self.work / f"{prefix}folder"
        folder.mkdir()
        for source in self.sources:
            shutil.copy(source, folder / f"{prefix}{source.name}")
        (folder / "plain.h").write_text("/*@ ensures \\result == x / 2; */ int half(int x);\n")
        return folder

    def outcome(self, line, prefix, folder):
        command, rest = line.split(" ", 1)
        words = [spell(word, prefix) for word in f"{REPORTS} {rest}".split()]
        done = self.proviso(command, *words, cwd=folder, errors="replace")
        self.assertIn(done.returncode, (0, 1), done.stderr)
        json.loads((folder / f"{prefix}r.sarif").read_bytes())
        document = json.loads(done.stdout)
        RESULTS_SCHEMA.validate(document)
        return [result["verdict"] for result in document["results"]]

    def test_names_do_not_matter(self):
        plain = self.folder("")
        expected = {line: self.outcome(line, "", plain) for line in COMMANDS}
        for prefix in PREFIXES:
            folder = self.folder(prefix)
            for line in COMMANDS:
                with self.subTest(prefix=prefix, line=line):
                    self.assertEqual(self.outcome(line, prefix, folder), expected[line])
            for diff in ("p.diff", "l.diff"):
                with self.subTest(prefix=prefix, diff=diff):
                    done = self.command("patch", "-p1", "--batch", "-i", f"./{prefix}{diff}", cwd=folder, errors="replace")
                    self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_what_is_no_file_is_named(self):
        folder = self.folder("")
        os.mkfifo(folder / "fifo")
        (folder / "folder").mkdir()
        for line in COMMANDS:
            words = line.split()
            for position in (i for i, word in enumerate(words) if "{" in word):
                for bad in ("fifo", "folder", "absent"):
                    with self.subTest(line=line, replaced=words[position], by=bad):
                        changed = [*words[:position], bad + words[position].split("}")[1], *words[position + 1:]]
                        done = self.proviso(*(spell(word, "") for word in changed), cwd=folder, timeout=60)
                        self.assertEqual(done.returncode, 2, done.stdout + done.stderr)
                        self.assertIn(f"{bad}: ", done.stderr)


if __name__ == "__main__":
    unittest.main()
