"""What whole libraries ask of discovery: hidden pointers, wide strings, errno, and code too hard to follow whole."""
import unittest
from pathlib import Path

from driver import MUSL, Case

TANGLES = Path(__file__).parent / "fixtures/tangles.c"
BUDGET = ("--budget", 6_000_000)


class Tangles(Case):
    def discover(self, *names):
        """The results, once `check` has accepted their contracts."""
        library = self.library(TANGLES)
        found = self.results("discover", *BUDGET, library, "--header", TANGLES.with_suffix(".h"), "-o", "found.h", *names)
        checked = self.results("check", *BUDGET, "--no-recommend", library, "found.h")
        self.assertEqual({name: checked[name]["verdict"] in ("proved", "bounded") for name in names}, dict.fromkeys(names, True))
        return found

    def test_pointers_in_opaque_objects_and_callbacks(self):
        found = self.discover("tick", "apply")
        self.assertEqual(found["tick"]["verdict"], "proved")
        self.assertIn(r"\valid_read((char *)stream->state + (0 .. 47))", found["tick"]["requires"])
        self.assertIn(r"\valid(((char **)stream->state)[5] + (0 .. 7))", found["tick"]["requires"])
        self.assertEqual(found["apply"]["requires"], [r"\valid_function(function)"])

    def test_wide_strings_formats_and_errno(self):
        found = self.discover("wide_length", "skip_format", "halve")
        self.assertEqual(found["wide_length"]["requires"], ["valid_read_wstring(text)"])
        self.assertEqual(found["skip_format"]["requires"], ["!strchr(format, '%') && valid_read_string(format)"])
        self.assertEqual(found["halve"]["assigns"], ["errno"])
        done = self.command("frama-c", self.work / "found.h")
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_a_list_of_arguments_is_declared_as_one(self):
        self.assertIn("__builtin_va_list", self.discover("ignore")["ignore"]["prototype"])

    def test_a_string_with_room_for_a_count(self):
        self.assertEqual(self.discover("append")["append"]["assigns"], ["text[0 .. strlen(text) + count]"])

    def test_an_output_that_an_alias_would_overwrite(self):
        self.assertEqual(self.discover("divide")["divide"]["ensures"], [r"\separated(quotient, rest) ==> *quotient == a / b", "*rest == a % b"])

    def test_a_contract_does_not_rest_on_the_bound(self):
        found = self.discover("is_long")["is_long"]
        self.assertIn(r"\valid(excess)", found["requires"])
        self.assertNotEqual(found["assigns"], [])
        self.assertNotIn(r"\result == 0", found["ensures"])

    def test_a_function_too_hard_to_follow_whole_is_bounded(self):
        found = self.result("discover", *BUDGET, MUSL, "--header", self.write("tan.h", "double tan(double x);"))
        self.assertEqual((found["verdict"], found["acsl"]), ("bounded", "assigns \\nothing;\n"))


unittest.main()
