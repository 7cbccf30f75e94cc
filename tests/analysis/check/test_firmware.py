"""A Cortex-M archive with a set-up, devices, callbacks and stubs."""
import glob
import re
import unittest
from pathlib import Path

from driver import Case

FIXTURES = Path(__file__).resolve().parent / "fixtures"
CONTRACTS = FIXTURES / "driver_contracts.h"
DEVICE = ["--device", "0x40012000:1024"]
SETUP = ["--setup", FIXTURES / "driver_setup.c"]
NEWLIB = "/usr/lib/arm-none-eabi/newlib/thumb"


class Firmware(Case):
    def setUp(self):
        super().setUp()
        member = self.compile("driver.o", "-O2", "-c", FIXTURES / "driver.c",
                              compiler="clang --target=thumbv7em-none-eabihf -mcpu=cortex-m4 -fshort-enums")
        self.command("ar", "rc", "libdriver.a", member, check=True)

    def check(self, *arguments):
        return self.result("check", "--no-recommend", *DEVICE, "libdriver.a", CONTRACTS, *arguments)

    def assertVerdict(self, result, verdict):
        self.assertEqual(result["verdict"], verdict, result.get("reason") or result.get("findings"))

    def test_the_set_up_supplies_a_handle(self):
        self.assertVerdict(self.check("channel_scale"), "violated")
        result = self.check(*SETUP, "channel_scale")
        self.assertVerdict(result, "proved")
        self.assertIn("handle is the set-up's high_channel", result["assumptions"])

    def test_a_large_offset_from_a_pointer_is_no_address_in_flash(self):
        header = self.write("far.h", r"""
            /*@ requires \valid_read(p + 6000) && (unsigned)p < 0x80000000; ensures \result == 0; */ int is_high(char *p);
            /*@ requires \valid(p + 6000); assigns p[6000]; */ void clear(char *p);""")
        source = self.write("far.c", """const char flash[20000] __attribute__((section(".text.table"))) = {1};
            int is_high(char *p) { return (unsigned)p > 0x28000000; } void clear(char *p) { p[6000] = 0; }""")
        member = self.compile("far.o", "-O1", "-c", source, compiler="clang --target=thumbv7em-none-eabi")
        self.command("ld.lld", "-e", "0", "-Ttext=0", member, "-o", "image", check=True)
        found = self.results("check", "--no-recommend", "image", header)
        self.assertEqual([result["verdict"] for result in found.values()], ["violated", "proved"])

    def test_a_volatile_member_of_a_global_is_a_device(self):
        header = self.write("ring.h", r"""
            struct ring { volatile int head; int size; struct { volatile char tail; } inner; };
            extern struct ring ring, rings[4];
            /*@ ensures \result == 1; */ int same(void);
            /*@ requires ring.size > 0; ensures \result == 1; */ int same_tail(void);
            /*@ ensures \result == 1; */ int wait(void);
            /*@ requires ring.size > 0 && 0 <= ring.head < 8; ensures \result > 0; */ int room(void);
            /*@ requires ring.size >= 0; ensures \result == 0; */ int size(void);
            /*@ requires rings[0].size > 0; ensures \result == 1; */ int element(unsigned i);""")
        binary = self.library("""#include "ring.h"
            struct ring ring, rings[4];
            int same(void) { return ring.head == ring.head; }
            int same_tail(void) { return ring.inner.tail == ring.inner.tail; }
            int wait(void) { while (!ring.head); return 1; }
            int room(void) { return ring.size > 0 ? 8 - ring.head : 0; }
            int size(void) { return ring.size; }
            int element(unsigned i) { return rings[i % 4].head == rings[i % 4].head; }""", "-O1")
        found = self.results("check", "--no-recommend", binary, header)
        self.assertEqual([result["verdict"] for result in found.values()], ["violated", "violated", "proved", "proved", "violated", "proved"])
        self.assertIn("nothing else changes the volatile memory in rings", found["element"]["assumptions"])

    def test_a_polling_loop_is_proved_on_an_assumption(self):
        result = self.check("convert")
        self.assertVerdict(result, "proved")
        self.assertRegex(" ".join(result["assumptions"]), r"the loop at convert\+\w+, which polls a device, ends")

    def test_polling_that_some_input_makes_endless_is_not_assumed_to_end(self):
        source = self.write("wait.c", """
            #define STATUS (*(volatile unsigned *)0x40012000)
            void any(unsigned mask) { while (!(STATUS & mask)); }
            void some(unsigned mask) { while (!(STATUS & mask)); }
            void value(unsigned wanted) { while (STATUS != wanted); }
            void beyond(void) { while (STATUS < 5000); }""")
        header = self.write("wait.h", r"""
            /*@ ensures \true; */ void any(unsigned mask);
            /*@ requires mask != 0; */ void some(unsigned mask);
            /*@ ensures \true; */ void value(unsigned wanted);
            /*@ requires *(volatile unsigned *)0x40012000 <= 4095; */ void beyond(void);""")
        member = self.compile("wait.o", "-O2", "-c", source, compiler="clang --target=thumbv7em-none-eabi")
        found = self.results("check", "--no-recommend", "--unwind", 8, *DEVICE, member, header)
        self.assertEqual({name for name, result in found.items() if result["verdict"] == "proved"}, {"some", "value"})

    def test_registers_behind_a_pointer(self):
        header = self.write("uart.h", r"""
            typedef struct { volatile unsigned status, data; } uart_t;
            /*@ requires PLACE; */ void put(uart_t *uart, char c);
            /*@ requires PLACE; ensures \result == 1; */ int is_steady(uart_t *uart);""")
        source = self.write("uart.c", """#include "uart.h"
            void put(uart_t *uart, char c) { while (!(uart->status & 1)); uart->data = c; }
            int is_steady(uart_t *uart) { return uart->data == uart->data; }""")
        member = self.compile("uart.o", "-O2", "-c", source, compiler="clang --target=thumbv7em-none-eabi")
        found = self.results("check", "--no-recommend", r"-DPLACE=\valid(uart)", member, header)
        self.assertIn("--device", found["put"]["reason"])
        self.assertIn("nothing else changes the volatile memory at uart", found["is_steady"]["assumptions"])
        found = self.results("check", "--no-recommend", "-DPLACE=uart == (uart_t *)0x40012000", *DEVICE, member, header)
        self.assertEqual([found["put"]["verdict"], found["is_steady"]["verdict"]], ["proved", "violated"])

    def test_a_loop_with_a_time_out_needs_none(self):
        result = self.check("convert_or_time_out")
        self.assertVerdict(result, "proved")
        self.assertNotIn("assumptions", result)

    def test_device_writes_count_for_assigns(self):
        self.assertVerdict(self.check("start"), "proved")
        self.assertVerdict(self.check("start_quietly"), "violated")

    def test_a_witness_lists_the_accesses(self):
        first, second = self.check("reading_changes")["witness"]["devices"]
        self.assertEqual([first["address"], second["address"]], ["0x40012008"] * 2)
        self.assertNotEqual(first["value"], second["value"])

    def test_the_precondition_constrains_every_read_of_a_volatile(self):
        self.assertVerdict(self.check("elapsed"), "proved")

    def test_a_fault_at_a_constant_address_suggests_a_device(self):
        result = self.result("check", "--no-recommend", "libdriver.a", CONTRACTS, "convert")
        self.assertIn("--device 0x40012000:1024", result["hints"][0])

    def test_callbacks(self):
        self.assertEqual(self.check("run_filter")["witness"]["calls"][0]["result"], "77")
        self.assertVerdict(self.check("run_clamp"), "proved")
        self.assertIn("against its `requires sample >= 0`", self.check("run_clamp_wrongly")["findings"][0]["message"])
        self.assertVerdict(self.check("ask"), "violated")

    def test_a_callback_may_write_all_that_a_void_pointer_reaches(self):
        header = self.write("visit.h", r"""
            typedef struct { int first, second; } pair;
            /*@ requires \valid_function(f) && \valid(p); ensures \result == 1; */ int given(void (*f)(void *), pair *p);
            /*@ requires \valid_function(f); ensures \result == 1; */ int global(void (*f)(void *));
            /*@ requires \valid_function(f); ensures \result == 1; */ int local(void (*f)(void *));
            /*@ requires \valid_function(f); ensures \result == 1; */ int foreign(void (*f)(void *), void *context);""")
        source = self.write("visit.c", """#include "visit.h"
            pair kept;
            int given(void (*f)(void *), pair *p) { p->second = 1; f(p); return p->second; }
            int global(void (*f)(void *)) { return given(f, &kept); }
            int local(void (*f)(void *)) { pair own; return given(f, &own); }
            int foreign(void (*f)(void *), void *context) { f(context); return 1; }""")
        member = self.compile("visit.o", "-O2", "-c", source, compiler="clang --target=thumbv7em-none-eabi")
        found = self.results("check", "--no-recommend", member, header)
        self.assertEqual([result["verdict"] for result in found.values()], ["violated", "violated", "bounded", "proved"])

    def test_a_contract_stands_in_for_a_missing_import(self):
        result = self.check("millivolts")
        self.assertVerdict(result, "proved")
        self.assertIn("board_voltage keeps its contract", result["assumptions"])
        self.assertEqual(self.check("any_rail")["witness"]["call"], "any_rail(4)")

    def test_replace(self):
        self.assertVerdict(self.check("--replace", "slow_root", "root_of_reading"), "proved")
        self.assertRefused(["check", "--replace", "mean", "libdriver.a", CONTRACTS], "no contract")

    def test_a_breakpoint_is_a_fault(self):
        self.assertIn("halt_if(1) executes a breakpoint", self.check("halt_if")["findings"][0]["message"])

    def test_bad_devices_are_refused(self):
        for devices, cause in (["0x4000:16", "0x4008:16"], "overlaps"), (["0x4000"], "ADDRESS:SIZE"), (["1:0"], "ADDRESS:SIZE"), (["0:0x20000000"], "covers the"):
            self.assertRefused(["check", *(f"--device={device}" for device in devices), "libdriver.a", CONTRACTS], cause)

    def test_a_header_must_agree_with_the_dwarf(self):
        header = self.write("config.h", r"""
            typedef struct { char tag; WIDE value; TAIL } config;
            /*@ requires \valid_read(c); ensures \result == c->tag; */ int tag_of(const config *c);""")
        source = self.write("config.c", '#include "config.h"\nint tag_of(const config *c) { return c->tag; }')
        member = self.compile("config.o", "-g", "-O2", "-DWIDE=int", "-DTAIL=", "-c", source, compiler="clang --target=thumbv7em-none-eabi")
        self.assertVerdict(self.result("check", "-DWIDE=int", "-DTAIL=", member, header), "proved")
        self.assertRefused(["check", "-DWIDE=short", "-DTAIL=", member, header], "config.h:3", "value is at byte 2 here, but at 4")
        self.assertRefused(["check", "-DWIDE=int", "-DTAIL=int more;", member, header], "config has 12 bytes here, but 8")

    def test_a_bad_set_up_is_refused(self):
        for body, cause in ("oops", "oops"), ("__builtin_trap();", "setup"), ("for (;;);", "setup"):
            setup = self.write("bad.c", f"void setup(void) {{ {body} }}")
            self.assertRefused(["check", "--setup", setup, "libdriver.a", CONTRACTS], cause)

    def test_newlib(self):
        header = self.write("libc.h", r"""
            /*@ requires j > -2147483648; ensures \result == \abs(j); */ int abs(int j);
            /*@ requires -1 <= c <= 255; ensures \result != 0 <==> '0' <= c <= '9'; */ int isdigit(int c);
            /*@ ensures \result >= 0; */ long labs(long j);
            /*@ requires \is_finite(x); ensures \result == \abs(x); */ float fabsf(float x);
            /*@ requires -1000 <= x <= 1000; ensures x - 1 < \result <= x; */ float floorf(float x);""")
        for variant in "v7e-m+fp/hard", "v6-m/nofp":
            libgcc = [f"--link={path}" for path in glob.glob(f"/usr/lib/gcc/arm-none-eabi/*/thumb/{variant}/libgcc.a")]
            found = self.results("check", "--no-recommend", f"{NEWLIB}/{variant}/libc.a", header, "abs", "isdigit", "labs")
            found |= self.results("check", "--no-recommend", *libgcc, f"{NEWLIB}/{variant}/libm.a", header, "fabsf")
            self.assertEqual({name: result["verdict"] for name, result in found.items()},
                             {"abs": "proved", "isdigit": "proved", "labs": "violated", "fabsf": "proved"})


class Resources(Case):
    SOURCE = """
        #include <stdlib.h>
        __attribute__((noinline)) static int inner(int x) { volatile int pad[40]; pad[0] = pad[39] = x; return pad[0]; }
        int outer(int x) { volatile int pad[10]; pad[0] = x; return x == 77 ? inner(x) + pad[0] : 0; }
        int spend(unsigned n) { volatile int sum = 0; for (unsigned i = 0; i < n; i++) sum++; return sum; }
        void *take(unsigned n) { free(malloc(7)); return malloc(n * 4); }"""
    HEADER = r"""/*@ ensures \true; */ int outer(int x);
                 /*@ requires n <= 6; */ int spend(unsigned n);
                 /*@ requires n <= 25; */ void *take(unsigned n);"""

    def check(self, *arguments):
        return self.result("check", "--no-recommend", "component.so", self.write("component.h", self.HEADER), *arguments)

    def test_stack_depth_agrees_with_gcc(self):
        for compiler, options in (("gcc -mno-red-zone", []), ("aarch64-linux-gnu-gcc", ["--sysroot", "/usr/aarch64-linux-gnu"]),
                                  ("arm-linux-gnueabihf-gcc", ["--sysroot", "/usr/arm-linux-gnueabihf"])):
            self.library(self.SOURCE, "-fstack-usage", compiler=compiler)
            usage = dict(re.findall(r":([a-z]+)[.\w]*\t(\d+)", next(self.work.glob("*.su")).read_text()))
            stack = self.check(*options, "outer")["resources"]["stack"]
            self.assertEqual((stack["value"], stack["proved"], stack["witness"]["call"]),
                             (int(usage["outer"]) + int(usage["inner"]), True, "outer(77)"), compiler)

    def test_limits_are_obligations(self):
        self.library(self.SOURCE)
        for function, resource, option, call in ("outer", "stack", "--max-stack", "outer(77)"), ("spend", "instructions", "--max-instructions", "spend(6)"):
            worst = self.check(function)["resources"][resource]
            self.assertTrue(worst["proved"])
            self.assertEqual(self.check(option, worst["value"], function)["verdict"], "proved")
            self.assertEqual(self.check(option, worst["value"] - 1, function)["witness"]["call"], call)

    def test_heap_use(self):
        self.library(self.SOURCE, "-O0")
        heap = self.check("take")["resources"]["heap"]
        self.assertEqual((heap["value"], heap["proved"], heap["witness"]["call"]), (100, True, "take(25)"))


if __name__ == "__main__":
    unittest.main()
