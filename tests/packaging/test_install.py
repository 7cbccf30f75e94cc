"""What is installed works by itself, and describes the program as it is."""
import json
import unittest

import jsonschema
from driver import PROVISO, Case


class Installed(Case):
    def setUp(self):
        super().setUp()
        self.prefix = self.work / "my prefix"
        done = self.command("cmake", "--install", PROVISO.parent, "--prefix", self.prefix)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.commands = [line.split()[0] for line in self.proviso("--help").stdout.splitlines() if line.startswith("  ")]

    def test_the_man_page_has_every_command_and_no_faults(self):
        done = self.command("man", "--warnings", "-E", "ascii", "-l", self.prefix / "share/man/man1/proviso.1.gz")
        self.assertEqual(done.stderr, "")
        for part in [f"proviso {command} [OPTION...]" for command in self.commands] + ["--exhaustive", "--sarif FILE"]:
            self.assertIn(part, done.stdout)

    def complete(self, *words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _proviso proviso "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
        return self.command("bash", "-c", script, self.prefix / "share/bash-completion/completions/proviso", "proviso", *words).stdout.split()

    def test_completion(self):
        self.assertEqual(self.complete(""), ["--help", "--version", *self.commands])
        self.assertEqual(self.complete("verify", "--ex"), ["--exhaustive", "--explain"])
        self.assertEqual(self.complete("verify", "--method", "a"), ["auto", "asym", "agar"])
        self.assertEqual(self.complete("verify", "model"), [])

    def test_results_fit_the_schema(self):
        validator = jsonschema.Draft202012Validator(json.loads((self.prefix / "share/proviso/schemas/results.schema.json").read_text()))
        validator.check_schema(validator.schema)
        with_results = [command for command in self.commands if "--baseline" in self.proviso(command, "--help").stdout]
        self.assertEqual(validator.schema["properties"]["command"]["enum"], with_results)
        examples = self.prefix / "share/doc/proviso/examples"
        self.library("int share(int total, int parts) { return total / parts; }")
        self.write("c.h", "/*@ requires total >= 0; ensures \\result <= total; */ int share(int total, int parts);")
        for arguments in (["check", "component.so", "c.h", "--budget", 2000000],
                          ["verify", examples / "models/order.lts", "--method", "asym", "--explain", "--exhaustive"],
                          ["verify", examples / "models/order.lts", "(INPUT || ORDER)"],
                          ["assume", examples / "models/order.lts", "--component", "INPUT"],
                          ["refines", *(examples / f"probabilistic/{name}.aut" for name in ("service", "client", "flaky_server"))]):
            document = json.loads(self.command(self.prefix / "bin/proviso", *arguments, "--json").stdout)
            validator.validate(document)
        document["results"][0]["counterexample"]["states"] = "many"
        self.assertFalse(validator.is_valid(document))


if __name__ == "__main__":
    unittest.main()
