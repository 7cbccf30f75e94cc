"""What `proviso check` prints, and how it exits."""
import unittest
from pathlib import Path

from driver import GLIBC, MUSL, ROOT, Case

ISALPHA = ROOT / "examples/isalpha/isalpha.smt2"


class Command(Case):
    def test_isalpha_in_glibc(self):
        done = self.proviso("check", "--no-recommend", GLIBC, ISALPHA, "isalpha")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"\Aisalpha in libc.so.6: violated\n"
                                      r"  isalpha\(65\) returns 1024; the contract wants 1\n"
                                      r"  isalpha\(1073741824\) reads unmapped memory at isalpha\+0x\w+\n\Z")

    def test_isalpha_in_musl(self):
        done = self.proviso("check", MUSL, ISALPHA, "isalpha")
        self.assertEqual((done.returncode, done.stdout), (0, "isalpha in libc.so: proved\n"))

    def test_a_bound_lists_the_inputs_left_over(self):
        binary = self.library("unsigned mix(unsigned n) { unsigned x = 1; while (n--) x = x * 5 + 2; return x; }", "-O1")
        header = self.write("mix.h", r"/*@ ensures \result % 2 == 1; */ unsigned mix(unsigned n);")
        arguments = ["check", "--unwind", 10, binary, header]
        result = self.result(*arguments)
        self.assertEqual(result["verdict"], "bounded")
        script = f"(declare-const n (_ BitVec 32))(assert (distinct {result['unexplored']['smt']} (bvugt n #x0000000b)))(check-sat)"
        self.assertEqual(self.command("z3", "-in", input=script).stdout, "unsat\n", result["unexplored"])
        self.assertEqual([self.proviso(*arguments, *strict).returncode for strict in ([], ["--strict"])], [0, 3])

    def test_an_instruction_that_we_lack_is_named(self):
        binary = self.library('int wide(void) { __asm__("vpxord %zmm0, %zmm0, %zmm0"); return 0; }')
        done = self.proviso("check", binary, self.write("wide.h", r"/*@ ensures \result == 0; */ int wide(void);"))
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stdout, r"`vpxord .*`.* at wide")

    def test_only_a_function_that_never_returns_may_exit(self):
        library = self.library("#include <unistd.h>\nvoid stop(int status) { _exit(status); }")
        for clause, verdict in (r"ensures \false;", "proved"), (r"assigns \nothing;", "violated"):
            header = self.write("stop.h", f"/*@ {clause} */ void stop(int status);")
            self.assertEqual(self.result("check", "--no-recommend", library, header)["verdict"], verdict)

    def test_a_block_from_posix_memalign_has_its_size(self):
        library = self.library("#include <stdlib.h>\nvoid mark(unsigned i) { void *p; if (!posix_memalign(&p, 64, 10)) ((volatile char *)p)[i] = 1; }")
        for limit, verdict in (9, "proved"), (10, "violated"):
            header = self.write("mark.h", f"/*@ requires i <= {limit}; */ void mark(unsigned i);")
            self.assertEqual(self.result("check", "--no-recommend", library, header)["verdict"], verdict)

    def test_a_register_that_is_not_restored(self):
        binary = self.library('__asm__(".globl rude; .type rude, @function; rude: xor %ebx, %ebx; ret; .size rude, 3");')
        result = self.result("check", binary, self.write("rude.h", r"/*@ ensures \true; */ void rude(void);"))
        self.assertIn("without restoring rbx", result["findings"][0]["message"])

    def test_bits_above_an_argument_are_arbitrary(self):
        binary = self.library("int high(long x) { return x >> 32 != 0 && x >> 32 != -1; }")
        result = self.result("check", "--no-recommend", binary, self.write("high.h", r"/*@ ensures \result == 0; */ int high(int x);"))
        self.assertEqual(result["verdict"], "violated")

    def test_a_fault_names_its_source_line(self):
        binary = self.compile("debug.so", "-g", "-shared", "-fPIC", self.write("debug.c", "int get(int *p) {\n  return *p;\n}\n"))
        result = self.result("check", "--no-recommend", binary, self.write("debug.h", r"/*@ ensures \true; */ int get(int *p);"))
        instruction = result["findings"][0]["instruction"]
        self.assertEqual((Path(instruction["file"]).name, instruction["line"]), ("debug.c", 2))

    def test_a_writer_counts_even_if_it_is_not_selected(self):
        binary = self.library("static int mode; int get(void) { return mode; } void set(int to) { mode = to; }")
        header = self.write("mode.h", r"""/*@ ensures \result == 0; */ int get(void);
                                          /*@ requires to > 0; */ void set(int to);""")
        result = self.result("check", binary, header, "get")
        self.assertEqual(result["verdict"], "bounded")
        self.assertIn("which set writes", result["reason"])

    def test_bad_input(self):
        self.write("text.so", "not a binary")
        self.write("cut.so", Path(GLIBC).read_bytes()[:5000])
        self.write("never.h", r"/*@ requires j > 0 && j < 0; */ int abs(int j);")
        self.write("plain.h", "int abs(int j);")
        for arguments, *causes in [(["text.so", ISALPHA, "isalpha"], "text.so", "ELF"),
                                   (["cut.so", ISALPHA, "isalpha"], "cut.so"),
                                   ([GLIBC, ISALPHA, "isalpah"], "did you mean isalpha?"),
                                   ([GLIBC, ISALPHA], "no function is selected"),
                                   ([GLIBC, "plain.h"], "plain.h: no function is selected"),
                                   ([GLIBC, "never.h"], "never.h:1", "nothing satisfies"),
                                   ([GLIBC, ISALPHA, "isalpha", "--unwind", "0"], "--unwind takes a whole number"),
                                   ([GLIBC, ISALPHA, "isalpha", "--timeuot", "1"], "did you mean --timeout?")]:
            with self.subTest(arguments=arguments):
                self.assertRefused(["check", *arguments], *causes)


if __name__ == "__main__":
    unittest.main()
