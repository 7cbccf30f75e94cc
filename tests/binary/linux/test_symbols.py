"""Which definition a name stands for, and for which processor an archive is."""
import unittest

from driver import Case


class Archives(Case):
    def archive(self, *members):
        """Each member is a compiler's command and C text."""
        objects = [self.compile(f"{i}.o", "-c", self.write(f"{i}.c", source), compiler=compiler)
                   for i, (compiler, source) in enumerate(members)]
        self.assertEqual(self.command("ar", "rcS", "parts.a", *objects).returncode, 0)
        return "parts.a"

    def check(self, binary, contract):
        return self.result("check", "--no-recommend", "--jobs", 1, binary, self.write("parts.h", contract))

    def test_a_hidden_function_comes_before_a_static_namesake(self):
        binary = self.archive(("gcc", "static int f(void) { return 1; } int g(void) { return f(); }"),
                              ("gcc -fvisibility=hidden", "int f(void) { return 2; }"))
        self.assertEqual(self.check(binary, r"/*@ ensures \result == 1; */ int f(void);")["verdict"], "violated")

    def test_static_namesakes_are_refused(self):
        binary = self.archive(*(("gcc", f"static int n; static int f(void) {{ return n = {i}; }} int g{i}(void) {{ return f(); }}")
                                for i in range(2)))
        for contract, message in [(r"/*@ ensures \result == 0; */ int f(void);", "several static functions named f"),
                                  (r"/*@ ensures \true; */ int f(void); /*@ ensures \true; */ int g0(void);", "several static functions named f"),
                                  (r"extern int n; /*@ ensures n == \old(n); */ int g1(void);", "several static variables named n")]:
            self.assertRefused(["check", binary, self.write("parts.h", contract)], message)

    def test_a_static_function_is_not_the_c_librarys(self):
        binary = self.archive(("gcc -fno-builtin", "static void *malloc(long n) { return 0; } int has(void) { return malloc(4) != 0; }"
                                                   "static int raise(int x) { return x; } int same(int x) { return raise(x); }"))
        self.assertEqual(self.check(binary, r"/*@ ensures \result == 1; */ int has(void);")["verdict"], "violated")
        self.assertEqual(self.check(binary, r"/*@ ensures \result == x; */ int same(int x);")["verdict"], "proved")

    def test_a_global_is_the_one_that_its_label_names(self):
        binary = self.archive(("gcc", "int n, other; void f(void) { other++; }"))
        found = self.check(binary, r'extern int n __asm__("other"); /*@ ensures n == \old(n); */ void f(void);')
        self.assertEqual(found["verdict"], "violated")

    def test_a_baseline_member_does_not_make_the_others_so(self):
        binary = self.archive(("clang --target=thumbv6m-none-eabi", "void g(void) {}"), (
            "clang --target=thumbv7m-none-eabi", "int f(char *p) { return *(int *)p; }"))
        self.assertEqual(self.check(binary, r"/*@ requires \valid(p + (0 .. 3)); */ int f(char *p);")["verdict"], "proved")


if __name__ == "__main__":
    unittest.main()
