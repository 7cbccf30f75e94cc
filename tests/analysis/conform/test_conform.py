"""`proviso conform` on components, pairs, traces and clients."""
import unittest

from driver import ROOT, Case

EXAMPLES = ROOT / "examples/protocol"
TALLY = [EXAMPLES / "tally.h", EXAMPLES / "tally.lts"]
RULES = ["--assumption", "USE", "--property", "GUARDED"]


def calls(result):
    return [step["call"] for step in result["findings"][0]["calls"]]


class Conforming(Case):
    def variant(self, name, old="", new=""):
        source = (EXAMPLES / f"{name}.c").read_text()
        self.assertIn(old, source)
        return self.library(source.replace(old, new) if old else source, "-I", EXAMPLES, name=name)


class Alone(Conforming):
    def test_the_assumption_is_needed(self):
        tally = self.variant("tally")
        self.assertEqual(self.result("conform", tally, *TALLY, *RULES)["verdict"], "proved")
        result = self.result("conform", tally, *TALLY, "--property", "GUARDED")
        self.assertEqual((result["verdict"], len(calls(result))), ("violated", 1))

    def test_a_violation_has_its_arguments_and_actions(self):
        result = self.result("conform", self.variant("tally", "= is_shared;", "= is_shared && amount != 77;"), *TALLY, *RULES)
        self.assertEqual(calls(result), ["tally_start()", "tally_add(77)"])
        self.assertEqual(result["findings"][0]["calls"][1]["actions"], ["total.read"])

    def test_accesses_are_ordered_within_a_call(self):
        tally = self.variant("tally", "if (needs_lock) unlock();", "if (needs_lock) unlock(); total = 0;")
        self.assertEqual(self.result("conform", tally, *TALLY, *RULES)["findings"][0]["calls"][1]["actions"],
                         ["lock", "total.read", "total.write", "unlock", "total.write"])

    def test_the_kernel_and_the_library_touch_globals_too(self):
        model = self.write("m.lts", "property P = (lock -> HELD), HELD = (x.{read, write} -> HELD | unlock -> P).")
        for declaration, access in (("char x[8]", "write(1, x, 8)"), ("char x[8]", "read(0, x, 8)"), ("char x[8]", "puts(x)"), ("const char x[8] = {1}", "*(volatile char *)x")):
            library = self.library(f"#include <stdio.h>\n#include <unistd.h>\n{declaration}; void f(void) {{ lock(); unlock(); {access}; }}")
            self.assertEqual(self.result("conform", library, self.write("f.h", "void f(void);"), model, "--property", "P")["verdict"], "violated", access)

    def test_a_volatile_global_is_watched_and_an_undecided_guard_is_not_proved(self):
        library = self.library("volatile int x; void put(int); void f(int n) { x = n; put(0); }")
        header = self.write("f.h", "extern volatile int x; void f(int n); void put(int n);")
        for rule, verdict in (("property P = STOP + {x.write}.", "violated"), ("property P = STOP + {x.read}.", "proved"),
                              ('property P = ("put[6 / n == 2]" -> P) + {"put[n == 1]"}.', "unknown")):
            self.assertEqual(self.result("conform", library, header, self.write("m.lts", rule), "--property", "P")["verdict"], verdict, rule)
        self.assertRefused(["conform", "--trace", self.write("calls", "put(0)"), header, self.write("m.lts", 'A = ("put[6 / n == 2]" -> A).')], "defined")

    def test_actions_have_meanings_and_guards(self):
        model = self.write("valve.lts", "A = (up -> OPEN), OPEN = (valve_set[0] -> OPEN | flow -> valve_set[0] -> OPEN | down -> A).")
        command = ["conform", self.variant("valve"), EXAMPLES / "valve.h", model, "--action", "up=valve_open", "--action", "down=valve_close"]
        self.assertEqual(self.result(*command, "--action", "flow=valve_set[1 <= percent <= 100]")["verdict"], "proved")
        self.assertEqual(calls(self.result(*command, "--action", "flow=valve_set[1 <= percent <= 101]"))[-1], "valve_set(101)")

    def test_calls_outside_the_propertys_guards_are_still_made(self):
        model = self.write("p.lts", 'property P = ("f[x == 1]" -> P).')
        library = self.library("int f(int x) { return 10 / (x - 5); }")
        self.assertEqual(calls(self.result("conform", library, self.write("f.h", "int f(int x);"), model, "--property", "P")), ["f(5)"])

    def test_one_call_steps_the_assumption_and_the_property(self):
        library = self.library("#include <assert.h>\nvoid set(int v) { assert(v >= 0); } void go(void) {}")
        header = self.write("f.h", "void set(int v); void go(void);")
        for most, verdict in ((100, "proved"), (101, "violated")):
            model = self.write("m.lts", f'A = ("set[0 <= v <= {most}]" -> go -> A). property P = (go -> P | "set[v > 100]" -> STOP).')
            result = self.result("conform", library, header, model, "--assumption", "A", "--property", "P")
            self.assertEqual(result["verdict"], verdict)
        self.assertEqual(calls(result), ["set(101)", "go()"])

    def test_without_a_proof_it_tests(self):
        model = self.write("m.lts", (EXAMPLES / "tally.lts").read_text() + "property PAIRED = (lock -> unlock -> PAIRED).")
        source = self.library('#include "tally.h"\nstatic int n; void tally_start(void) {} void tally_stop(void) {}\n'
                              "void tally_add(int amount) { lock(); if (++n != 100000) unlock(); }", "-I", EXAMPLES)
        result = self.result("conform", source, TALLY[0], model, "--assumption", "USE", "--property", "PAIRED",
                             "--budget", 10**8)
        self.assertEqual((result["verdict"], result["tests"]["covered"], result["tests"]["transitions"]), ("bounded", 3, 3))

    def test_the_written_tests_pass_and_catch_a_broken_component(self):
        model = self.write("m.lts", (EXAMPLES / "tally.lts").read_text() + "property PAIRED = (lock -> unlock -> PAIRED).")
        tally = self.variant("tally")
        self.result("conform", tally, TALLY[0], model, "--assumption", "USE", "--property", "PAIRED", "--tests", "tests.c")
        program = self.compile("tests", "-Wall", "-Wextra", "-Werror", "-I", EXAMPLES, "tests.c", tally)
        self.assertEqual(self.command(program).returncode, 0)
        self.variant("tally", "if (needs_lock) lock();", "")
        self.assertIn("unlock breaks the property", self.command(program).stdout)

    def test_refusals(self):
        tally = self.variant("tally")
        self.assertRefused(["conform", tally, TALLY[0], self.write("m.lts", "A = (tally_start\n -> tally_ad -> A).")], "m.lts:2:", "names no function", "tally_add")
        self.assertRefused(["conform", tally, TALLY[0], self.write("m.lts", "A = (sum.read -> A).")], "m.lts:1:", "names no global")
        self.assertRefused(["conform", tally, TALLY[0], self.write("m.lts", 'A = ("tally_add[size > 0]" -> A).')], "m.lts:1:", "size")
        self.assertRefused(["conform", tally, *TALLY, *RULES, "--action", "lock=grab"], "tally.lts:6:", "grab")
        self.assertRefused(["conform", tally, *TALLY, *RULES, "--action", "grab=lock"], "no action grab")
        self.assertRefused(["conform", tally, *TALLY, "--assumption", "NOBODY"], "NOBODY")
        self.assertRefused(["conform", *TALLY], "BINARY HEADER MODEL")


class Pairs(Conforming):
    def verdicts(self, *arguments):
        return [result["verdict"] for result in self.results("conform", *arguments).values()]

    def test_the_other_must_keep_the_assumption(self):
        command = [self.variant("tally"), *TALLY, *RULES, "--other"]
        self.assertEqual(self.verdicts(*command, self.variant("meter")), ["proved"] * 3)
        self.assertEqual(self.verdicts(*command, self.variant("meter", "if (is_running) tally_stop", "tally_stop")), ["violated", "proved", "violated"])

    def test_the_other_may_be_a_program(self):
        tally = self.variant("tally")
        for body, verdict in (("tally_start(); tally_add(count); tally_stop(); exit(0);", "proved"), ("if (count != 7) tally_start(); tally_add(1);", "violated")):
            source = self.write("main.c", f'#include "tally.h"\n#include <stdlib.h>\nint main(int count, char **words) {{ {body} return 0; }}')
            program = self.compile("main", "-I", EXAMPLES, source, tally, "-Wl,--allow-shlib-undefined")
            self.assertEqual(self.verdicts(tally, *TALLY, *RULES, "--other", program)[0], verdict)

    def test_the_other_must_stay_within_the_guards(self):
        model = self.write("m.lts", 'A = ("tally_add[amount > 1]" -> A).')
        results = self.results("conform", self.variant("tally"), TALLY[0], model, "--other", self.variant("meter"))
        self.assertIn("no action stands for", results["meter.so"]["findings"][0]["message"])

    def test_one_call_that_meets_two_guards_is_still_one_call(self):
        header = self.write("two.h", "void give(int n); void take(void); void run(void);")
        model = self.write("two.lts", 'A = ("give[n > 0]" -> "give[n > 1]" -> take -> A).')
        callee = self.library("#include <assert.h>\nstatic int held; void give(int n) { held++; } void take(void) { assert(held == 2); held = 0; }", name="callee")
        caller = self.library("void give(int), take(void); void run(void) { give(2); take(); }", name="caller")
        self.assertEqual(self.verdicts(callee, header, model, "--other", caller), ["violated", "proved", "proved", "violated"])

    def test_components_that_call_each_other_are_also_checked_together(self):
        header = self.write("link.h", "void input(void); void send(void); void output(void); void ack(void);")
        model = self.write("link.lts", "A = (input -> send -> output -> ack -> A).\nproperty ORDER = (input -> output -> ORDER).")
        receiver = self.library('#include "link.h"\nvoid send(void) { output(); ack(); }', name="receiver")
        for order, verdict in (("busy = 1; send();", "proved"), ("send(); busy = 1;", "violated")):
            sender = self.library(f'#include "link.h"\n#include <assert.h>\nstatic int busy;\nvoid input(void) {{ assert(!busy); {order} }}\n'
                                  "void ack(void) { assert(busy); busy = 0; }", name="sender")
            self.assertEqual(self.verdicts(sender, header, model, "--assumption", "A", "--property", "ORDER", "--other", receiver),
                             [verdict, "proved", "proved", verdict])


class Couplings(Case):
    """What passes between two components beyond calls with numbers. The pair's native run is the oracle."""

    HEADER = """#include <assert.h>
#include <stdlib.h>
struct cell { int is_set; };
extern int divisor;
void begin(void); void finish(void); void flush(void); void get(int *p); void each(void (*visit)(void));
void set(struct cell *cell); void clear(struct cell *cell); int scale(void);
/*@ requires x != 0; */
int invert(int x);
"""
    FIRST = """#include "pair.h"
static int is_open; int divisor = 1;
void begin(void) { assert(!is_open); is_open = 1; } void flush(void) {} void finish(void) { assert(is_open); is_open = 0; flush(); }
void get(int *p) { *p = 1; } void each(void (*visit)(void)) { visit(); } void reset(void) { is_open = 0; }
void set(struct cell *cell) { cell->is_set = 1; } void clear(struct cell *cell) { assert(cell->is_set); cell->is_set = 0; }
int scale(void) { return 100 / divisor; } int invert(int x) { return 100 / x; }
"""
    MODEL = "A = (begin -> OPEN), OPEN = (flush -> OPEN | finish -> A). B = (set -> clear -> B). ||BOTH = (A || B)."

    def verdicts(self, body, before=""):
        self.write("pair.h", self.HEADER)
        first = self.library(self.FIRST, name="first")
        source = self.write("main.c", f'#include "pair.h"\nvoid reset(void); {before}\nint main(void) {{ struct cell a = {{0}}, b = {{0}}; int v = 0; {body} return 0; }}')
        program = self.compile("main", "-O2", "-w", source, first)
        result = self.result("conform", first, "pair.h", self.write("m.lts", self.MODEL), "--object", "struct cell", "--other", program)
        return result["verdict"], self.command(program).returncode == 0

    def test_what_fails_natively_is_violated(self):
        for body, before in (("invert(v);", ""), ("get(0);", ""), ("get(&v); if (v) finish();", ""), ("begin(); reset(); finish();", ""), ("each(finish);", ""),
                             ("set(&a); clear(&b);", ""), ("divisor = 0; scale();", ""), ("atexit(finish);", ""),
                             ("exit(0);", "__attribute__((destructor)) void last(void) { finish(); }")):
            self.assertEqual(self.verdicts(body, before), ("violated", False), body)

    def test_what_is_right_is_proved(self):
        for body in ("invert(5); get(&v); begin(); flush(); finish(); set(&a); clear(&a);", "begin(); atexit(finish);"):
            self.assertEqual(self.verdicts(body), ("proved", True), body)

    def test_a_constructors_calls_are_not_overlooked(self):
        self.assertEqual(self.verdicts("begin();", "__attribute__((constructor)) void early(void) { begin(); }"), ("unknown", False))


class Handles(Case):
    """An interface whose guards recall earlier calls, in each command that reads one."""

    def test_a_learned_interface_serves_every_command(self):
        header = self.write("door.h", "long issue(void); void enter(long ticket, int who); void leave(int who);")
        library = self.library("#include <assert.h>\nstatic long last; static int is_valid, inside, owner;\nlong issue(void) { is_valid = 1; return last += 7; }\n"
                               "void enter(long ticket, int who) { assert(is_valid && !inside && ticket == last); is_valid = 0; inside = 1; owner = who; }\n"
                               "void leave(int who) { assert(inside && who == owner); inside = 0; }", name="door")
        learned = self.result("interface", library, header, "-o", "door.lts")
        self.assertEqual((learned["verdict"], learned["automaton"]["states"]), ("proved", 4))
        self.assertEqual({label for _, label, _ in learned["automaton"]["transitions"]}, {"issue", "enter[ticket == issue()]", "leave[who == enter.who]"})
        self.assertEqual(self.result("conform", library, header, "door.lts")["verdict"], "proved")
        link = self.result("monitor", header, "--interface", "door.lts")["link"]
        for body, trace, is_legal in (("issue(); enter(issue(), -5); leave(-5);", "issue() = 7\nissue() = 14\nenter(14, -5)\nleave(-5)", True),
                                      ("long old = issue(); issue(); enter(old, 5);", "issue() = 7\nissue() = 14\nenter(7, 5)", False),
                                      ("enter(issue(), 5); leave(6);", "issue() = 7\nenter(7, 5)\nleave(6)", False)):
            source = self.write("main.c", f'#include "door.h"\nint main(void) {{ {body} return 0; }}')
            program = self.compile("main", source, library)
            verdicts = [self.result("conform", *operands, header, "door.lts", *options)["verdict"] for operands, options in
                        (([], ["--trace", self.write("trace", trace)]), ([], ["--client", program]), ([library], ["--other", program]))]
            self.assertEqual(verdicts, ["proved", "bounded", "proved"] if is_legal else ["violated"] * 3, body)
            watched = self.compile("watched", "-Wall", "-Wextra", "-Werror", source, "monitor.c", library, *link)
            self.assertEqual("violates interface" in self.command(watched).stderr, not is_legal, body)
        self.assertRefused(["conform", "--trace", self.write("trace", "issue()"), header, "door.lts"], "trace:1:", "result of issue")


class Histories(Conforming):
    def setUp(self):
        super().setUp()
        self.valve = self.variant("valve")
        self.result("interface", self.valve, EXAMPLES / "valve.h", "-o", "valve.lts")
        self.interface = [EXAMPLES / "valve.h", "valve.lts"]

    def trace(self, text):
        return self.result("conform", "--trace", self.write("calls.txt", text), *self.interface)

    def test_a_trace(self):
        legal = "# a café's valve\nvalve_open\nvalve_set(0x28) = 40\nvalve_set[percent == 0]\n\nvalve_close(&moves)\nvalve_open valve_close\n"
        for text in (legal, "\ufeff" + legal.replace("\n", " \r\n")):
            self.assertEqual((self.trace(text)["verdict"], self.trace(text)["calls"]), ("proved", 6))
        self.assertEqual(self.trace("valve_open\nvalve_set(-1)\n")["findings"][0]["line"], 2)

    def test_a_trace_is_refused(self):
        self.assertRefused(["conform", "--trace", self.write("t", "valve_open\nvalve_opne"), *self.interface], "t:2:", "names no function")
        self.assertRefused(["conform", "--trace", self.write("t", "valve_open\nvalve_set(x)"), *self.interface], "t:2:", "arguments")
        self.assertRefused(["conform", "--trace", self.write("t", "valve_set(1)"), "valve.lts"], "t:1:", "header")

    def test_a_clients_argument_after_a_float_is_not_guessed(self):
        source = self.write("client.c", "void take(int id) {} void give(double x, int id) {} int main(void) { take(77); give(1, 77); }")
        header = self.write("id.h", "void take(int id); void give(double x, int id);")
        model = self.write("id.lts", 'A = (take -> "give[id == take.id]" -> A).')
        self.assertEqual(self.result("conform", "--client", self.compile("client", source), header, model)["verdict"], "unknown")

    def test_a_client(self):
        self.compile("client", "-g", EXAMPLES / "valve_client.c", self.valve)
        good = self.result("conform", "--client", "./client", *self.interface)
        self.assertEqual((good["verdict"], good["calls"]), ("bounded", 4))
        bad = self.result("conform", "--client", "./client early", *self.interface)
        self.assertEqual((bad["verdict"], calls(bad)[:2], bad["findings"][0]["line"]), ("violated", ["valve_open()", "valve_set(40)"], 10))


if __name__ == "__main__":
    unittest.main()
