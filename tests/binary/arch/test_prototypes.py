"""Prototypes whose arguments do not lie where their sizes alone would put them."""
import unittest

from driver import TARGETS, Case

TYPES = """
typedef float vector __attribute__((vector_size(16)));
typedef struct { vector v; } wrapped;
typedef long raised __attribute__((aligned(2 * sizeof(long))));
typedef long long lowered __attribute__((aligned(4)));
typedef struct { long a, b; } plain;
typedef plain raised_plain __attribute__((aligned(2 * sizeof(long))));
typedef struct __attribute__((aligned(2 * sizeof(long)))) { long a, b; } stated;
typedef struct { raised a; } inherited;
typedef struct __attribute__((packed)) { char c; long long a; } packed;
typedef struct { float a; int : 0; float b; } parted;
typedef struct { float a, b, rest[0]; } open;
typedef struct { unsigned : 3, a : 5; } bits;
typedef struct { unsigned : 3, a : 5; float b; } mixed;
typedef struct { struct { float a; }; union { float b, c; }; } nested;
typedef struct {} empty;
"""


class Prototypes(Case):
    def expect(self, target, cases):
        """Each case is a verdict, a prototype of `f`, and an expression that it returns and promises."""
        compiler, sysroot, _ = TARGETS[target]
        named = [(prototype.replace(" f(", f" f{i}("), value) for i, (_, prototype, value) in enumerate(cases)]
        header = self.write("cases.h", TYPES + "".join(
            f"/*@ requires {value} == {value}; ensures \\result == {value}; */ {prototype};\n" for prototype, value in named))
        source = TYPES + "".join(f"{prototype} {{ return {value}; }}\n" for prototype, value in named)
        found = self.results("check", "--no-recommend", "--jobs", 1, "--budget", 2_000_000, *sysroot,
                             self.library(source, compiler=compiler), header)
        for i, (verdict, prototype, _) in enumerate(cases):
            with self.subTest(target=target, prototype=prototype):
                self.assertEqual(found[f"f{i}"]["verdict"], verdict, found[f"f{i}"].get("reason"))

    def test_types(self):
        six = "long a, long b, long c, long d, long e, long g"
        for target in TARGETS:
            on_arm = "proved" if target == "x86-64" else "unknown"
            self.expect(target, [
                ("unknown", "float f(vector v, float x)", "x"),
                ("unknown", "float f(wrapped v, float x)", "x"),
                ("unknown", "float f(parted x)", "x.b"),
                ("unknown", "float f(open x)", "x.b"),
                ("unknown", "long f(_Atomic plain v, long x)", "x"),
                (on_arm, "long f(int n, stated x)", "x.a"),
                (on_arm, f"long f({six}, long h, long i, long j, stated x)", "x.a"),
                ("proved", "long f(stated x, int n)", "x.b"),
                ("proved", "long f(int n, raised x)", "x"),
                ("proved", f"long f({six}, long h, long i, long j, raised x)", "x"),
                ("proved", "long long f(int n, lowered x)", "x"),
                ("proved", "long f(int n, raised_plain x)", "x.a"),
                ("proved", "long f(int n, inherited x)", "x.a"),
                ("proved", "long long f(int n, packed x)", "x.a"),
                ("proved", "int f(bits x)", "x.a"),
                ("proved", "float f(nested x)", "x.c"),
                ("proved", "float f(mixed x)", "x.b"),
                ("unknown", "long f(int n, empty e, long x)", "x"),
                ("proved", "long f(int n, _Atomic long x)", "x"),
                ("proved", "float f(float x, ...)", "x")])

    def test_attributes(self):
        self.expect("x86-64", [("unknown", "__attribute__((ms_abi)) long f(long x)", "x"),
                               ("proved", "__attribute__((sysv_abi)) long f(long x)", "x")])
        self.expect("aarch64", [("unknown", "__attribute__((aarch64_vector_pcs)) long f(long x)", "x")])
        self.expect("thumb", [("proved", '__attribute__((pcs("aapcs"))) float f(float y, float x)', "x"),
                              ("proved", '__attribute__((pcs("aapcs-vfp"))) float f(float y, float x)', "x")])

    def test_members_in_another_byte_order_are_refused(self):
        binary = self.library("int f(int *p) { return *p; }")
        for start in '#pragma scalar_storage_order big-endian\nstruct', 'struct __attribute__((scalar_storage_order("big-endian")))':
            header = self.write("order.h", f"\n{start} word {{ int a; }};\n//@ ensures \\true;\nint f(struct word *p);")
            self.assertRefused(["check", binary, header], "order.h:2")

    def test_a_vector_is_valid_for_its_own_size(self):
        header = self.write("vector.h", TYPES + r"""
            /*@ requires \valid(p); assigns *p; */ void within(vector *p);
            /*@ requires \valid(p); */ void beyond(vector *p);
            /*@ requires \valid(p); ensures *p == \old(*p); */ void changed(wrapped *p);""")
        binary = self.library(TYPES + """void within(vector *p) { *p += 1; } void beyond(vector *p) { p[1][0] = 0; }
            void changed(wrapped *p) { p->v[2] = 0; }""")
        found = self.results("check", "--no-recommend", "--jobs", 1, binary, header)
        self.assertEqual([result["verdict"] for result in found.values()], ["proved", "violated", "violated"])


if __name__ == "__main__":
    unittest.main()
