"""proviso inspect, on a small driver built for a microcontroller and for this machine."""
import unittest
from pathlib import Path

from driver import Case

SOURCE = Path(__file__).parent / "fixtures" / "driver.c"
CORTEX_M = "clang --target=thumbv7em-none-eabihf -mcpu=cortex-m4 -fshort-enums -c"
HEADER = """void driver_init(void);
/*@ ensures \\result >= 0; */ int driver_read(void);
/*@ ensures \\result == missing; */ int driver_command(int command, int value);
/*@ assigns \\nothing; */ void board_delay(int ticks);
"""


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


class Inspect(Case):
    def firmware(self, *flags):
        return self.compile("driver.o", *flags, SOURCE, compiler=CORTEX_M)

    def test_fixed_addresses_come_with_their_options_at_every_level(self):
        for level in "-O0", "-O2", "-Os":
            with self.subTest(level):
                ranges = {entry["option"]: entry for entry in self.result("inspect", self.firmware(level))["fixed_addresses"]}
                self.assertEqual(list(ranges), [f"--device {base}:1024" for base in
                                                ("0x40012400", "0x40021000", "0x48000000", "0x50000000")])
                self.assertEqual(ranges["--device 0x40012400:1024"]["accessed"], ["0x40012400", "0x4001244c"])
                self.assertEqual(ranges["--device 0x40021000:1024"]["written_by"], ["driver_init"])

    def test_options_shorten_the_lists(self):
        delay = self.compile("delay.o", self.write("delay.c", "void board_delay(int ticks) {}"), compiler=CORTEX_M)
        result = self.result("inspect", self.firmware("-O2"), "--link", delay, "--device", "0x40000000:0x20000000")
        self.assertEqual((result["fixed_addresses"], result["unresolved_imports"]), ([], []))

    def test_imports_globals_and_instructions_name_their_functions(self):
        for binary, instruction in (self.firmware("-O2"), "svc #1"), (self.compile("d.so", "-O2", "-w", "-shared", "-fPIC", SOURCE), "fsin"):
            with self.subTest(binary.name):
                result = self.result("inspect", binary)
                self.assertEqual(by_name(result["unresolved_imports"])["board_delay"]["called_by"], ["driver_read"])
                gain = by_name(result["writable_globals"])["gain"]
                self.assertEqual((gain["written_by"], gain["read_by"]), (["driver_init"], ["driver_read"]))
                self.assertEqual([(entry["instruction"], entry["option"]) for entry in result["unlifted_instructions"]],
                                 [(instruction, "--replace driver_trap")])

    def test_functions_are_sorted_by_what_the_header_says(self):
        result = self.result("inspect", self.firmware("-O2", "-g"), self.write("driver.h", HEADER))
        functions = by_name(result["functions"])
        self.assertEqual([(entry["has_prototype"], entry["has_contract"]) for entry in map(functions.get, ("driver_read", "driver_init", "driver_port"))],
                         [(True, True), (True, False), (False, False)])
        self.assertEqual(functions["driver_port"]["dwarf_prototype"], "void driver_port(int port, int value)")
        self.assertIn("missing", functions["driver_command"]["obstacle"])
        self.assertTrue(by_name(result["unresolved_imports"])["board_delay"]["has_contract"])

    def test_the_text_names_the_target(self):
        done = self.proviso("inspect", self.firmware("-O2"))
        self.assertEqual(done.returncode, 0)
        self.assertIn("driver.o: object file for Cortex-M, hard float; short enums", done.stdout)

    def test_what_is_no_binary_is_refused(self):
        self.assertRefused(["inspect", self.write("notes.txt", "no code here")], "notes.txt")


unittest.main()
