"""What a function may not count on: its caller's frame, a callee's scratch space and the allocator's habits."""
import unittest

from driver import TARGETS, Case

INCLUDES = "#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n"
NOT_PROVED = "violated bounded unknown"


def assembly(name, body, section=".text"):
    return f'__asm__(".pushsection {section}; .globl {name}; .type {name}, %function; {name}: {body}; .popsection");\n'


class Boundaries(Case):
    def check(self, source, contracts, *options, target="x86-64", flags=()):
        compiler, sysroot, _ = TARGETS[target]
        binary = self.library(INCLUDES + source, "-O1", *flags, compiler=compiler)
        header = self.write("contracts.h", "#include <stddef.h>\n" + contracts)
        return self.results("check", "--no-recommend", "--jobs", 1, "--budget", 3_000_000, *sysroot, *options, binary, header)

    def test_what_a_stub_reaches(self):
        found = self.check(
            "int g; void need(void); int aliased(int *p) { *p = 1; need(); return 0; }"
            "int local(void (*f)(void *), unsigned i) { char bytes[16] = {0}; f(bytes + (i & 1)); return bytes[8]; }",
            r"""extern int g;
                /*@ requires g == 0; assigns \nothing; */ void need(void);
                /*@ requires \valid(p); */ int aliased(int *p);
                /*@ requires \valid_function(f); ensures \result == 0; */ int local(void (*f)(void *), unsigned i);""")
        self.assertVerdicts(found, aliased="violated", local=NOT_PROVED)

    def test_a_dead_deep_path_hides_no_other(self):
        found = self.check(
            "#define USE(name, n) __attribute__((noinline)) int name(void) { volatile char a[n]; a[0] = 1; return a[0]; }\n"
            "USE(huge, 4000) USE(large, 1000)"
            "int f(float x, float y) { volatile float sum = x + y; return 1 + (x > 1 && y > 1 && sum < 2 ? huge() : x == 7 ? large() : 0); }",
            r"/*@ ensures \true; */ int f(float x, float y);", "--max-stack", 500)
        self.assertVerdicts(found, f=NOT_PROVED)

    def test_a_result_passed_by_address_has_its_own_size_and_alignment(self):
        found = self.check(
            "struct four { long a[4]; }; struct four grown(long x) { return (struct four){{x, x, x, x}}; }"
            "struct three { long a[3]; }; struct three exact(long x) { return (struct three){{x, x, x}}; }" +
            assembly("aligned", "movaps %xmm0, (%rdi); mov %rdi, %rax; ret") + assembly("lost", "xor %eax, %eax; ret"),
            "struct three { long a[3]; };" + "".join(
                rf"/*@ assigns \nothing; */ struct three {name}(long x);" for name in ("grown", "exact", "aligned", "lost")))
        self.assertVerdicts(found, grown="violated", exact="proved", aligned="violated", lost="violated")

    def test_an_argument_passed_by_address_has_its_own_size(self):
        found = self.check(
            assembly("last", "str xzr, [x0, 16]; ret") + assembly("beyond", "str xzr, [x0, 24]; ret"),
            r"""struct three { long a[3]; };
            /*@ assigns \nothing; */ void last(struct three s);
            /*@ assigns \nothing; */ void beyond(struct three s);""", target="aarch64")
        self.assertVerdicts(found, last="proved", beyond="violated")

    def test_the_result_of_a_stub_is_a_checked_write(self):
        found = self.check(
            "long kept[3];" + assembly("keep", "mov kept@GOTPCREL(%rip), %rdi; jmp make@PLT") +
            assembly("forward", "jmp make@PLT"),
            r"""struct three { long a[3]; };
            /*@ assigns \nothing; ensures \result.a[2] == 4; */ struct three make(void);
            /*@ assigns \nothing; */ void keep(void);
            /*@ requires \valid(p); assigns *p; ensures p->a[2] == 4; */ void forward(struct three *p);""")
        self.assertVerdicts(found, keep="violated", forward="proved")

    def test_a_stand_in_spoils_the_scratch_registers(self):
        keeps = "push %rbx; mov $7, {0}; call {1}@PLT; mov {0}, %eax; pop %rbx; ret".format
        found = self.check(
            assembly("scratch", keeps("%ecx", "malloc")) + assembly("saved", keeps("%ebx", "malloc")) +
            assembly("filled", keeps("%ecx", "memset")),
            r"""/*@ requires n < 9; ensures \result == 7; */ int scratch(size_t n);
            /*@ requires n < 9; ensures \result == 7; */ int saved(size_t n);
            /*@ requires n < 9 && \valid(p + (0 .. 8)); ensures \result == 7; */ int filled(char *p, int c, size_t n);""")
        self.assertVerdicts(found, scratch="violated", saved="proved", filled=NOT_PROVED)
        found = self.check(
            assembly("divisor", "push {r4, lr}; bl __aeabi_uidiv; mov r0, r1; pop {r4, pc}"),
            r"/*@ requires b > 0; ensures \result == b; */ unsigned divisor(unsigned a, unsigned b);", target="arm-soft")
        self.assertVerdicts(found, divisor=NOT_PROVED)

    def test_a_system_call_spoils_r11(self):
        found = self.check(assembly("kept", "mov $7, %r11d; mov $39, %eax; syscall; mov %r11d, %eax; ret"),
                           r"/*@ ensures \result == 7; */ int kept(void);")
        self.assertVerdicts(found, kept="violated")

    def test_a_stand_in_spoils_the_dead_stack(self):
        found = self.check("""
            static __attribute__((noinline)) void leave(void) { volatile int a[8]; for (int i = 0; i < 8; i++) a[i] = 5; }
            static __attribute__((noinline)) int pick(void) { volatile int a[8]; return a[6]; }
            int stale(void) { leave(); void *volatile p = malloc(8); return pick(); }""",
                           r"/*@ ensures \result == 5; */ int stale(void);")
        self.assertVerdicts(found, stale="violated")

    def test_a_stand_in_returns_to_wherever_the_link_register_says(self):
        found = self.check(
            assembly("tail", "cmp r0, $5; beq 1f; b 2f; 1: mov lr, $0; nop; 2: mov r0, $0; b free"),
            r"/*@ assigns \nothing; */ void tail(int x);", target="arm-soft")
        self.assertVerdicts(found, tail="violated")

    def test_a_callback_below_an_array_of_variable_length(self):
        found = self.check(
            "int below(unsigned n, void (*f)(const char *)) { char a[n]; f(a); return 1; }",
            r"/*@ requires 0 < n < 40 && \valid_function(f); ensures \result == 1; */"
            " int below(unsigned n, void (*f)(const char *));")
        self.assertVerdicts(found, below="proved")

    def test_blocks_are_no_more_aligned_than_they_must_be(self):
        source = "size_t place(void) { void *volatile p = malloc(32); return (uintptr_t)p; }"
        for target, alignment in ("x86-64", 16), ("thumb", 8):
            for claimed, verdict in (alignment, "proved"), (2 * alignment, "violated"):
                contract = rf"/*@ ensures \result % {claimed} == 0; */ size_t place(void);"
                self.assertVerdicts(self.check(source, contract, target=target), place=verdict)

    def test_an_alignment_may_be_an_input(self):
        found = self.check("""
            size_t place(size_t a) { void *p; return posix_memalign(&p, a, 8) ? 1 : (uintptr_t)p & (a - 1); }
            void beyond(size_t a) { volatile char *p = aligned_alloc(a, 64); p[64] = 1; }""", r"""
            /*@ requires a == 32 || a == 8192; ensures \result == 0; */ size_t place(size_t a);
            /*@ requires a == 32 || a == 64; */ void beyond(size_t a);""")
        self.assertVerdicts(found, place="proved", beyond="violated")

    def test_a_contract_finds_nothing_behind_a_dangling_pointer(self):
        found = self.check("""
            int *live(void) { int *p = malloc(4); *p = 5; return p; }
            int *freed(void) { int *volatile p = malloc(4); *(volatile int *)p = 5; free(p); return p; }
            int *local(void) { volatile int x = 5; int *volatile p = (int *)&x; return p; }""",
                           "".join(rf"/*@ ensures *\result == 5; */ int *{name}(void);" for name in ("live", "freed", "local")),
                           flags=["-w"])
        self.assertVerdicts(found, live="proved", freed="violated", local="violated")

    def test_calloc_clears_only_its_block(self):
        found = self.check("".join(
            f"long {name}(size_t n) {{ long *volatile p = calloc(n, 1); return *p; }}" for name in ("part", "whole")), r"""
            /*@ requires 1 <= n <= 8; ensures \result == 0; */ long part(size_t n);
            /*@ requires 8 <= n <= 20; ensures \result == 0; */ long whole(size_t n);""")
        self.assertVerdicts(found, part="violated", whole="proved")

    def test_a_replay_finds_the_same_bytes_after_a_block_of_unknown_size(self):
        found = self.check(
            "int second(size_t n) { void *volatile p = malloc(n); char *volatile q = malloc(1); return *q; }",
            r"/*@ requires n < 9000; ensures n < 100 ==> \result != 77; */ int second(size_t n);")
        self.assertVerdicts(found, second="violated")

    def test_vector_code_does_not_hide_a_read_beyond_a_block(self):
        found = self.check("""
            int copy(size_t i) { char *volatile p = calloc(32, 1), to[32]; memcpy(to, p + i, 32); return *to; }
            int fitting(size_t i) { char *volatile p = calloc(33, 1), to[32]; memcpy(to, p + i, 32); return *to; }
            int compare(size_t i) { char *volatile p = calloc(99, 1), *volatile q = calloc(100, 1); return memcmp(p, q, 100); }""",
                           "".join(f"/*@ requires i < 2; */ int {name}(size_t i);" for name in ("copy", "fitting", "compare")),
                           flags=["-fno-builtin"])
        self.assertVerdicts(found, copy="violated", fitting="proved", compare="violated")

    def test_string_functions_read_pairs_of_words_ahead_and_other_code_may_not(self):
        source = """
            size_t ended(void) { char *volatile p = malloc(2); p[0] = 'a'; p[1] = 0; return strlen(p); }
            size_t unended(void) { char *volatile p = malloc(2); p[0] = p[1] = 'a'; return strlen(p); }
            size_t pair(void) { size_t *volatile p = calloc(1, sizeof *p), *q = p; return q[0] + q[1]; }"""
        contracts = r"""/*@ ensures \result == 1; */ size_t ended(void);
            /*@ ensures \result == 2; */ size_t unended(void);
            /*@ assigns \nothing; */ size_t pair(void);"""
        for target in "thumb", "aarch64":
            found = self.check(source, contracts, target=target, flags=["-O2", "-fno-builtin"])
            self.assertVerdicts(found, ended="proved", unended="violated", pair="violated")

    def test_what_is_assumed_of_the_allocator_is_listed(self):
        contract = r"/*@ assigns \nothing; */ void use(void);"
        found = self.check("void use(void) { void *volatile p = malloc(8); p = realloc(p, 9); }", contract)
        self.assertIn("realloc moves its block", found["use"]["assumptions"])
        found = self.check("int frees; void free(void *p) { frees++; } void use(void) { void *volatile p = 0; free(p); }", contract)
        self.assertIn("own allocator", found["use"]["assumptions"][0])

    def test_a_copy_may_overlap_on_one_branch_of_a_pointer(self):
        found = self.check(
            "void shift(char *p, int c, size_t n) { char local[80]; char *volatile to = c ? local : p + 1; memcpy(to, p, n); }",
            r"/*@ requires 1 <= n <= 3 && \valid(p + (0 .. n)); ensures !c ==> p[n] == \old(p[n - 1]); */"
            " void shift(char *p, int c, size_t n);", target="arm-soft")
        self.assertNotIn("the C library's memcpy keeps to the standard", found["shift"].get("assumptions", []))

    def test_an_index_from_a_looked_up_pointer_is_not_the_callers_pointer(self):
        found = self.check(
            "static char a[8], b[8]; char *const rows[2] = {a, b}; void bump(unsigned k, size_t i) { rows[k][i]++; }",
            r"""extern char *const rows[2];
            /*@ requires k < 2 && i < 8; ensures rows[k][i] == \old(rows[k][i]); */ void bump(unsigned k, size_t i);""")
        self.assertVerdicts(found, bump="violated")

    def test_a_table_with_null_pointers_is_the_programs_own_where_pointers_are_trusted(self):
        source = INCLUDES + """static volatile char a[8], b[8]; static volatile char *volatile rows[] = {a, 0, b, 0};
            int set(unsigned k, size_t i, char *unused) {
              volatile char *row = rows[k & 3];
              if (i > 7 || !row) return 0;
              a[0] = 0; row[i] = 1;
              return RESULT;
            }"""
        old, new = (self.library(source, f"-DRESULT={result}", name=name) for name, result in (("old", "a[0]"), ("new", 0)))
        header = self.write("set.h", INCLUDES + "int set(unsigned k, size_t i, char *unused);")
        self.assertVerdicts(self.results("compare", "--budget", 3_000_000, old, new, "--header", header), set="violated")

    def test_code_that_an_input_patches_is_not_run(self):
        patch = "mov $3, %esi; mov {}, 1f + 1(%rip); {}; 1: mov $0, %eax; ret".format
        section = r".patched, \"awx\""
        found = self.check(assembly("by_input", patch("%edi", "jmp 1f; ud2"), section) +
                           assembly("by_constant", patch("%esi", "jmp 1f; ud2"), section) +
                           assembly("at_once", patch("%esi", "nop"), section), r"""
            /*@ ensures \result == 0; */ int at_once(int x);
            /*@ ensures \result == 0; */ int by_input(int x);
            /*@ ensures \result == 3; */ int by_constant(int x);""")
        self.assertVerdicts(found, by_input="unknown", by_constant="proved", at_once="unknown")

    def test_an_indexed_store_in_the_red_zone_counts_for_the_stack(self):
        source = assembly("leaf", "movb $1, -100(%rsp, %rdi); ret")
        contract = "/*@ requires 10 <= i < 100; */ void leaf(size_t i);"
        self.assertVerdicts(self.check(source, contract, "--max-stack", 97), leaf="violated")
        self.assertVerdicts(self.check(source, contract, "--max-stack", 98), leaf="proved")


if __name__ == "__main__":
    unittest.main()
