"""What random single instructions cannot show: faults that QEMU omits, the state at entry, and reuse of blocks."""
import unittest

from driver import TARGETS, Case

ANY_BYTES = r"requires \valid(p + (0 .. 63));"
ALIGNED = ANY_BYTES + " requires (unsigned long)p % 32 == 0;"
PREAMBLES = {"x86-64": "", "aarch64": ".arch armv8.1-a", "thumb": ".syntax unified; .arch armv8-a; .thumb",
             "arm-soft": ".syntax unified; .arch armv8-a; .arm"}


class Hazards(Case):
    def expect(self, target, cases):
        """Each case is the verdict, contract and assembly of a `long f(char *p, long n)`, without its return."""
        compiler, sysroot, _ = TARGETS[target]
        leave = "ret" if target in ("x86-64", "aarch64") else "bx lr"
        source = self.write("cases.s", PREAMBLES[target] + "\n" + "".join(
            f".globl f{i}; .type f{i}, %function; f{i}: {code}; {leave}\n" for i, (_, _, code) in enumerate(cases)))
        header = self.write("cases.h", "".join(
            f"/*@ {contract} */ long f{i}(char *p, long n);\n" for i, (_, contract, _) in enumerate(cases)))
        found = self.results("check", "--no-recommend", "--jobs", 1, "--budget", 2_000_000, *sysroot,
                             self.library(source, "-Wl,-z,noexecstack", compiler=compiler), header)
        for i, (verdict, contract, code) in enumerate(cases):
            with self.subTest(target=target, code=code, contract=contract):
                self.assertEqual(found[f"f{i}"]["verdict"], verdict, found[f"f{i}"].get("reason"))

    def expect_alignment(self, target, *codes):
        self.expect(target, [case for code in codes for case in (("violated", ANY_BYTES, code), ("proved", ALIGNED, code))])

    def test_stack_that_one_block_takes_and_gives_back_is_counted(self):
        source = self.write("frames.c", """
            int fixed(unsigned i) { volatile char bytes[400]; bytes[399] = 1; return bytes[399]; }
            int varying(unsigned i) { volatile char bytes[i % 2 * 400 + 1]; bytes[i % 2 * 400] = 1; return 0; }""")
        header = self.write("frames.h", "".join(f"/*@ ensures \\true; */ int {name}(unsigned i);" for name in ("fixed", "varying")))
        for target in "x86-64", "aarch64", "thumb":
            compiler, sysroot, _ = TARGETS[target]
            binary = self.library(source, "-O1", compiler=compiler)
            for limit, verdict in (200, "violated"), (500, "proved"):
                found = self.results("check", "--no-recommend", "--budget", 2_000_000, "--max-stack", limit, *sysroot, binary, header)
                self.assertEqual([result["verdict"] for result in found.values()], [verdict] * 2, (target, limit))

    def test_alignment_on_x86(self):
        self.expect_alignment(
            "x86-64", "push %rbx; lock cmpxchg16b (%rdi); pop %rbx", "vmovaps (%rdi), %ymm0", "vmovdqa %xmm0, (%rdi)",
            "vmovntdq %ymm0, (%rdi)", "vmovntps %xmm0, (%rdi)", "vmovntpd %ymm0, (%rdi)", "vmovntdqa (%rdi), %ymm0",
            "movntdqa (%rdi), %xmm0", "movntdq %xmm0, (%rdi)", "psllq (%rdi), %xmm0")

    def test_alignment_of_atomics(self):
        self.expect_alignment(
            "aarch64", "ldar x1, [x0]", "stlr w1, [x0]", "ldarh w1, [x0]", "ldadd x1, x2, [x0]", "swpal w1, w2, [x0]",
            "cas x1, x2, [x0]", "casp x2, x3, x4, x5, [x0]", "ldxp x1, x2, [x0]", "ldaxr w1, [x0]")
        for target in "thumb", "arm-soft":
            self.expect_alignment(target, "lda r1, [r0]", "stl r1, [r0]", "ldah r1, [r0]", "ldrex r1, [r0]", "ldaex r1, [r0]")

    def test_an_exclusive_store_needs_its_load(self):
        wide, narrow = ("ldxr w2, [x0]", "stxr w3, w1, [x0]", "mov w0, w3"), ("ldrex r2, [r0]", "strex r3, r1, [r0]", "mov r0, r3")
        stored = ALIGNED + r" ensures \result == 0 && p[0] == (char)n;"
        failed = ALIGNED + r" assigns \nothing; ensures \result == 1;"
        for target, (load, store, status) in ("aarch64", wide), ("thumb", narrow), ("arm-soft", narrow):
            self.expect(target, [
                ("proved", stored, f"{load}; {store}; {status}"),
                ("proved", failed, f"{load}; clrex; {store}; {status}"),
                ("proved", ALIGNED + r" ensures \result == 1;", f"{load}; {store}; {store}; {status}"),
                ("proved", ALIGNED + r" ensures p[0] == (char)n;",
                 f"1: {load}; {store}; cmp {status[-2:]}, #0; bne 1b"),
                ("violated", stored, f"{store}; {status}"),
                ("violated", failed, f"{store}; {status}")])

    def test_a_misaligned_stack_pointer_is_not_followed(self):
        true = r"ensures \true;"
        self.expect("aarch64", [
            ("unknown", true, "str x0, [sp, -8]!; ldr x0, [sp], 8"),
            ("unknown", true, "mov x2, sp; sub x3, x2, 24; mov sp, x3; stp x0, x1, [sp, 8]; mov sp, x2"),
            ("proved", true, "mov x2, sp; sub x3, x2, 32; mov sp, x3; stp x0, x1, [sp, -16]!; mov sp, x2"),
            ("proved", true, "sub sp, sp, 16; str x0, [sp, 8]; strb w0, [sp, 1]; add sp, sp, 16")])
        for target in "thumb", "arm-soft":
            self.expect(target, [("unknown", true, "mov r2, sp; sub r3, r2, 18; mov sp, r3; push {r0, r1}; mov sp, r2")])

    def test_a_load_whose_value_is_dropped_still_faults(self):
        true = r"ensures \true;"
        self.expect("aarch64", [("violated", true, code) for code in ("ldr wzr, [x0]", "ldp xzr, x1, [x0]", "ldar wzr, [x0]")])
        self.expect("x86-64", [("violated", true, code) for code in ("testl $0, (%rdi)", "imul $0, (%rdi), %eax", "blendps $0, (%rdi), %xmm0")])

    def test_operands_have_their_true_size(self):
        self.expect("x86-64", [("violated", r"requires \valid(p + (0 .. 7));", "vpsllq (%rdi), %xmm0, %xmm0"),
                               ("proved", r"requires \valid(p + (0 .. 15));", "vpsllq (%rdi), %xmm0, %xmm0"),
                               ("proved", r"requires \valid(p + (0 .. 3));", "punpcklbw (%rdi), %mm0; emms")])

    def test_registers_that_hold_nothing_known(self):
        self.expect("x86-64", [
            ("violated", r"ensures \result == 0;", "movq %mm3, %rax; emms"),
            ("violated", r"ensures \result == n;", "mov %rsi, %r11; mov $39, %eax; syscall; mov %r11, %rax"),
            ("violated", r"ensures \result == n;", "mov %rsi, %rcx; mov $39, %eax; syscall; mov %rcx, %rax"),
            ("violated", r"ensures \true;", "std"),
            ("violated", r"ensures \true;", "movq %rsi, %mm0"),
            ("unknown", r"ensures \true;", "pushf; orl $0x100, (%rsp); popf; nop"),
            ("unknown", r"ensures \true;", "pushf; orl $0x40000, (%rsp); popf; mov 1(%rsp), %eax"),
            ("proved", r"ensures \true;", "pushf; popf"),
            ("proved", r"ensures \result == 0x602;", "std; pushf; cld; pop %rax; and $0x602, %eax"),
            ("unknown", r"ensures \result == 0;", "mov %cs, %eax")])
        for target in "thumb", "arm-soft":
            self.expect(target, [("violated", r"ensures \result == 0;", "mrs r0, cpsr; and r0, r0, 31"),
                                 ("proved", r"ensures \result == 6;", "cmp r0, r0; mrs r2, apsr; lsr r0, r2, 28")])

    def test_flags_that_agree_after_one_operation_may_differ_after_another(self):
        # Carry and overflow are both clear after `test`.
        self.expect("x86-64", [("violated", r"ensures \result == 0;", """
            test %rsi, %rsi; call 1f; cmp $1, %rsi; call 1f; ret
            1: setc %al; seto %cl; xor %cl, %al; movzbl %al, %eax; xor %ecx, %ecx""")])

    def test_valgrinds_requests_are_ordinary_instructions(self):
        marker = "rol $3, %rdi; rol $13, %rdi; rol $61, %rdi; rol $51, %rdi"
        self.expect("x86-64", [("proved", r"ensures \result == n;", f"mov %rsi, %rdx; {marker}; xchg %rcx, %rcx; mov %rdx, %rax")])
        marker = "ror x12, x12, 3; ror x12, x12, 13; ror x12, x12, 51; ror x12, x12, 61"
        self.expect("aarch64", [("proved", r"ensures \result == n;", f"mov x3, x1; {marker}; orr x11, x11, x11; mov x0, x3")])


if __name__ == "__main__":
    unittest.main()
