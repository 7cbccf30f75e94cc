"""Where stubs, devices, aliases and hidden state meet, on Cortex-M."""
import unittest

from driver import Case

REGISTERS = "#define STATUS (*(volatile unsigned *)0x40000000)\n#define DATA (*(volatile unsigned *)0x40000004)\n"


class Combinations(Case):
    def check(self, source, contracts, *options):
        header = self.write("contracts.h", REGISTERS + contracts)
        member = self.compile("unit.o", "-Os", "-w", "-c", self.write("unit.c", '#include "contracts.h"\n' + source),
                              compiler="clang --target=thumbv7em-none-eabi")
        return self.results("check", "--no-recommend", "--jobs", 1, "--budget", 3_000_000, "--unwind", 8,
                            "--device", "0x40000000:8", *options, member, header)

    def test_a_pointer_may_bring_any_value_to_a_global_that_is_only_written(self):
        found = self.check("int g; void clobber(int *p) { g = 0; } void keep(int *p) { g = 1; }", r"""extern int g;
            /*@ requires \valid(p) && *p > 0; ensures *p > 0; */ void clobber(int *p);
            /*@ requires \valid(p) && *p > 0; ensures *p > 0; */ void keep(int *p);""")
        self.assertVerdicts(found, clobber="violated", keep="proved")

    def test_hidden_state_that_a_stub_reads_counts_where_a_pointer_may_reach_it(self):
        found = self.check("int g; void set(int x) { g = x; } int get(int *p) { return peek(); }", r"""extern int g;
            /*@ assigns \nothing; ensures \result == g; */ int peek(void);
            /*@ assigns g; */ void set(int x);
            /*@ requires \valid(p); ensures \result == 0; */ int get(int *p);""")
        self.assertVerdicts(found, get="bounded")

    def test_hidden_state_may_be_written_through_a_pointer_that_is_kept(self):
        found = self.check("""static char line[16], *next = line; int limit = 3;
            void put(char c) { if (next < line + 16) *next++ = c; }
            int sixth(void) { return line[5]; } int get_limit(void) { return limit; }""", r"""
            /*@ ensures \true; */ void put(char c);
            /*@ ensures \result == 0; */ int sixth(void);
            /*@ ensures \result == 3; */ int get_limit(void);""")
        self.assertVerdicts(found, sixth="bounded", get_limit="proved")
        self.assertIn("put writes none of those on paths that we did not follow", found["get_limit"]["assumptions"])

    def test_a_variable_that_no_library_provides_is_not_zero(self):
        found = self.check("""unsigned zero(void) { return 0; } unsigned asked(void) { return rate(); }
            unsigned passed(void) { return rate(); } unsigned direct(void) { return hertz; }""", r"""extern unsigned hertz;
            /*@ assigns \nothing; ensures \result == hertz; */ unsigned rate(void);
            /*@ ensures \result == hertz; */ unsigned zero(void);
            /*@ ensures \result == 0; */ unsigned asked(void);
            /*@ requires hertz > 9; ensures \result > 9; */ unsigned passed(void);
            /*@ ensures \result == hertz; */ unsigned direct(void);""")
        self.assertVerdicts(found, zero="violated", asked="violated", passed="proved", direct="unknown")

    def test_a_long_run_of_calls_of_a_stub_spends_the_budget(self):
        found = self.check("void pump(void) { for (int i = 0; i < 100000; i++) more(); }",
                           r"/*@ assigns \nothing; */ void more(void); /*@ assigns \nothing; */ void pump(void);", "--budget", 1_000_000)
        self.assertIn("outlasts the budget", found["pump"]["reason"])

    def test_a_boolean_global_is_0_or_1(self):
        found = self.check("_Bool on; int is_on(void) { return on; }",
                           r"extern _Bool on; /*@ ensures \result == (on ? 1 : 0); */ int is_on(void);")
        self.assertVerdicts(found, is_on="proved")

    def test_a_stub_need_not_return_outside_its_terminates(self):
        found = self.check("".join(f"void {name}(int x) {{ spin(x); }}" for name in ("any", "safe", "excused")), r"""
            /*@ terminates x > 0; assigns \nothing; */ void spin(int x);
            /*@ assigns \nothing; */ void any(int x);
            /*@ requires x > 3; */ void safe(int x);
            /*@ terminates x > 1; assigns \nothing; */ void excused(int x);""")
        self.assertVerdicts(found, any="violated", safe="proved", excused="proved")

    def test_a_device_in_the_contract_of_a_stub_is_an_assumption(self):
        found = self.check("unsigned elapsed(void) { unsigned start = now(); return now() - start; }", r"""
            /*@ assigns \nothing; ensures \result == DATA; */ unsigned now(void);
            /*@ ensures \result == 0; */ unsigned elapsed(void);""")
        self.assertIn("change only when they are written", " ".join(found["elapsed"]["assumptions"]))

    def test_a_volatile_variable_may_give_back_what_was_stored(self):
        found = self.check("""volatile unsigned head;
            unsigned next(void) { head++; return head; }
            unsigned wrapped(unsigned n) { while (n--) head = (head + 1) % 8; return head; }
            unsigned late(unsigned n) { unsigned seen = 0; for (unsigned i = 0; i < n; i++) { seen = head; if (i == 999) head = 8; } return seen; }
            unsigned echo(void) { DATA = 8; return DATA; }""", r"""extern volatile unsigned head;
            /*@ requires head < 8; ensures \result < 8; */ unsigned next(void);
            /*@ requires head < 8; ensures \result < 8; */ unsigned wrapped(unsigned n);
            /*@ requires head < 8; ensures \result < 8; */ unsigned late(unsigned n);
            /*@ requires DATA < 8; ensures \result < 8; */ unsigned echo(void);""")
        self.assertVerdicts(found, next="violated", wrapped="proved", echo="proved")
        self.assertNotEqual(found["late"]["verdict"], "proved")

    def test_a_null_pointer_is_not_valid_where_flash_starts_at_0(self):
        header = self.write("name.h", r"/*@ ensures \valid_read(\result); */ const char *name(int x);")
        source = self.write("name.c", 'const char *name(int x) { return x ? "on" : 0; }')
        member = self.compile("name.o", "-O1", "-c", source, compiler="clang --target=thumbv7em-none-eabi")
        self.command("ld.lld", "-e", "0", "-Ttext=0", member, "-o", "image", check=True)
        self.assertVerdicts(self.results("check", "--no-recommend", "image", header), name="violated")

    def test_a_replaced_function_is_no_proof_that_it_ends_itself(self):
        found = self.check("""
            __attribute__((naked)) void spin(unsigned x) { __asm__("1: cmp r0, #3; beq 1b; bx lr"); }
            void again(unsigned x) { if (x == 3) { again(x); DATA = 0; } }""",
                           r"/*@ ensures \true; */ void spin(unsigned x); /*@ assigns DATA; */ void again(unsigned x);",
                           "--replace", "spin", "--replace", "again")
        self.assertVerdicts(found, spin="violated", again="proved")
        self.assertIn("the recursion of again ends", found["again"]["assumptions"])

    def test_replaced_functions_are_no_proof_that_each_other_ends(self):
        found = self.check("""
            __attribute__((noinline)) void ping(void) { pong(); DATA = 0; }
            __attribute__((noinline)) void pong(void) { ping(); DATA = 1; }
            void client(void) { ping(); }""",
                           "".join(f"/*@ assigns DATA; */ void {name}(void);" for name in ("ping", "pong", "client")),
                           "--replace", "ping", "--replace", "pong")
        self.assertIn("any recursion through pong ends", found["ping"]["assumptions"])
        self.assertIn("any recursion through ping ends", found["pong"]["assumptions"])
        self.assertEqual(found["client"]["assumptions"], ["ping keeps its contract"])

    def test_only_a_loop_that_a_device_can_end_is_assumed_to(self):
        found = self.check("""
            void drain(unsigned n) { for (; n; n -= 2) STATUS = DATA; }
            void send(unsigned n) { for (unsigned char i = 0; i < n; i++) { while (!(STATUS & 1)); DATA = i; } }
            void retry(unsigned tries) { for (;;) { for (unsigned i = tries; i; i--) if (STATUS & 1) return; DATA = 1; } }""", r"""
            /*@ requires DATA < 100; */ void drain(unsigned n);
            /*@ ensures \true; */ void send(unsigned n);
            /*@ requires tries > 0; */ void retry(unsigned tries);""")
        self.assertVerdicts(found, drain="bounded", send="bounded", retry="proved")


if __name__ == "__main__":
    unittest.main()
