"""`proviso monitor`: its C is compiled, and run with good clients and bad ones."""
import os
import random
import unittest
from fractions import Fraction

from driver import ROOT, TARGETS, Case

EXAMPLES = ROOT / "examples/protocol"
STRICT = ["-std=c11", "-O1", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
HANDLER = r"""#include <stdio.h>
void proviso_violation(const char *function, const char *kind, const char *clause, const char *place) {
  (void)place;
  printf("%s %s %s\n", function, kind, clause);
}
"""
HEADER = r"""#include <stddef.h>
#define LIMIT 100
enum colour { RED, GREEN };
struct queue { int size; int items[4]; };
extern int calls;
/*@ predicate sorted(int *a, integer n) = \forall integer i, j; 0 <= i < j < n ==> a[i] <= a[j]; */

/*@ requires -LIMIT <= a <= LIMIT;
    ensures \result == a + b;
    ensures calls == \old(calls) + 1; */
int add(int a, int b);

/*@ requires \valid_read(a + (0 .. n - 1)) && sorted(a, n);
    assigns \nothing;
    behavior found:
      assumes \exists size_t i; i < n && a[i] == key;
      ensures a[\result] == key;
    behavior absent:
      assumes \forall integer i; 0 <= i < n ==> a[i] != key;
      ensures \result == -1; */
int find(const int *a, size_t n, int key);

/*@ ensures q != \null ==> q->size == \old(q->size) + 1 && q->items[\old(q->size)] == item;
    ensures \forall integer i; 0 <= i < 2 ==> q->items[i] >= \old(q->items[i]); */
void push(struct queue *q, int item);

/*@ requires \separated(to + (0 .. strlen(from)), from + (0 .. strlen(from)));
    requires colour \in {RED, GREEN} && 0.5 < scale; 
    ensures \result == scale * 2; */
double paint(char *to, const char *from, enum colour colour, double scale);
"""
COMPONENT = """#include "all.h"
int calls;
int add(int a, int b) { calls++; return (int)((unsigned)a + (unsigned)b); }
int find(const int *a, size_t n, int key) { for (size_t i = 0; i < n; i++) if (a[i] == key) return key == 7 ? 0 : i; return key == 9 ? 0 : -1; }
void push(struct queue *q, int item) { if (q && item) q->items[q->size++] = item; }
double paint(char *to, const char *from, enum colour colour, double scale) { return scale * 2; }
"""


class Monitoring(Case):
    def reports(self, header, library, body, *options, target="x86-64"):
        """What the handler is told when a client runs `body`."""
        compiler, _, runner = TARGETS[target]
        self.written = self.result("monitor", header, *options)
        client = self.write("client.c", f'#include "{header}"\n{HANDLER}int main(void) {{ {body} return 0; }}\n')
        monitor = self.compile("monitor.o", *STRICT, "-I", header.parent, "-c", "monitor.c", compiler=compiler)
        done = self.command(*runner, self.compile("client", client, monitor, library, *self.written["link"], compiler=compiler))
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.splitlines()


class Contracts(Monitoring):
    def check(self, body, target="x86-64"):
        header = self.write("all.h", HEADER)
        library = self.library(COMPONENT, compiler=TARGETS[target][0])
        return self.reports(header, library, 'int a[] = {1, 5, 7}; struct queue q = {0}; char text[8] = "abc"; ' + body, target=target)

    def test_a_good_client_is_left_alone(self):
        self.assertEqual(self.check("add(1, 2); find(a, 3, 5); find(a, 3, 6); find(0, 0, 1); push(&q, 3); push(0, 3); paint(text + 4, text, GREEN, 1);"), [])

    def test_each_broken_clause_is_reported(self):
        body = ("add(101, 0); add(1, 2147483647); find(a, 3, 7); find(a, 3, 9); a[0] = 6; find(a, 3, 5); push(&q, 0);"
                "paint(text + 3, text, RED, 1); paint(text + 4, text, 2, 1); paint(text + 4, text, RED, 0.5);")
        expected = ["add requires -LIMIT", r"add ensures \result == a + b", r"find ensures a[\result]", r"find ensures \result == -1", "find requires",
                    "push ensures q !=", r"paint requires \separated", "paint requires colour", "paint requires colour"]
        for target in ("x86-64", "thumb"):
            reports = self.check(body, target)
            self.assertEqual([report[:len(start)] for report, start in zip(reports, expected)], expected)
            self.assertEqual(len(reports), len(expected))

    def test_what_cannot_be_checked_is_listed(self):
        result = self.result("monitor", self.write("all.h", HEADER))
        self.assertEqual([(item["function"], item["line"], item["partly"]) for item in result["unchecked"]],
                         [("find", 13, True), ("find", 14, True), ("push", 24, False), ("paint", 29, True)])

    def test_it_needs_no_library(self):
        self.result("monitor", self.write("all.h", HEADER))
        needed = self.command("nm", "-u", self.compile("monitor.o", *STRICT, "-ffreestanding", "-fno-stack-protector", "-fno-pic", "-c", "monitor.c")).stdout.split()[1::2]
        self.assertEqual(sorted(needed), ["__real_add", "__real_find", "__real_paint", "__real_push", "calls"])

    def test_random_arithmetic_agrees_with_pythons(self):
        chance = random.Random(1)

        def expression(depth, values):
            if not depth:
                name = chance.choice([*values, "3", "-7"])
                return f"({name})", values[name] if name in values else int(name)
            (left, a), (right, b) = expression(depth - 1, values), expression(depth - 1, values)
            quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0
            choices = {"+": a + b, "-": a - b, "*": a * b, "&": a & b, "^": a ^ b, **({"/": quotient, "%": a - b * quotient} if b else {})}
            symbol = chance.choice(list(choices))
            return f"({left} {symbol} {right})", choices[symbol]

        values = {"x": -2**31, "y": 2**31 - 1, "z": 200}
        cases = [case for case in (expression(2, values) for _ in range(60)) if abs(case[1]) < 2**64 - 1]
        clauses = [f"{text} == {value + number % 2}" for number, (text, value) in enumerate(cases)]
        header = self.write("f.h", "/*@ " + "".join(f"ensures {clause};\n" for clause in clauses) + "*/\nvoid f(int x, unsigned y, unsigned char z);")
        library = self.library("void f(void) {}")
        self.assertEqual(self.reports(header, library, "f(-2147483647 - 1, 2147483647, 200);"), [f"f ensures {clause}" for clause in clauses[1::2]])


class Clauses(Monitoring):
    def broken(self, clauses, prototype, definition, body, definitions="", target="x86-64"):
        """The clauses that the handler is told of."""
        header = self.write("f.h", f"{definitions}\n/*@ " + "".join(f"{clause};\n" for clause in clauses) + f"*/\n{prototype};")
        library = self.library(f'#include "f.h"\n{prototype} {{ {definition} }}', compiler=TARGETS[target][0])
        return [report.removeprefix("f ") for report in self.reports(header, library, body, target=target)]

    def test_random_real_arithmetic_agrees_with_fractions(self):
        chance = random.Random(2)
        values = {"x": Fraction(0.1), "y": Fraction(-2.5), "n": Fraction(2**62 + 1), "0.1": Fraction(1, 10), "0.1d": Fraction(0.1), "3.0": Fraction(3)}

        def expression(depth):
            if not depth:
                name = chance.choice(list(values))
                return f"(real){name}", values[name]
            (left, a), (right, b) = expression(depth - 1), expression(depth - 1)
            choices = {f"({left} + {right})": a + b, f"({left} - {right})": a - b, f"({left} * {right})": a * b,
                       rf"\min({left}, {right})": min(a, b), rf"\abs({left})": abs(a), **({f"({left} / {right})": a / b} if b else {})}
            return chance.choice(list(choices.items()))

        true, false, clear = [], [], []
        for _ in range(60):
            (left, a), (right, b) = expression(chance.randrange(2)), expression(chance.randrange(2))
            for symbol, holds in (("<", a < b), ("==", a == b), (">=", a >= b)):
                for clause, value in ((f"ensures {left} {symbol} {right}", holds), (f"ensures !({left} {symbol} {right})", not holds)):
                    (true if value else false).append(clause)
                    if not value and abs(a - b) > (abs(a) + abs(b)) / 1000 and "n" not in (left + right).replace("min", "") and a and b:
                        clear.append(clause)
        for target in ("x86-64", "thumb"):
            broken = set(self.broken(true + false, "void f(double x, float y, long long n)", "", "f(0.1, -2.5, (1LL << 62) + 1);", target=target))
            self.assertLessEqual(broken, set(false))
            self.assertLessEqual(set(clear), broken)
        self.assertGreater(len(clear), 50)

    def test_an_undecided_comparison_does_not_hide_its_neighbours(self):
        clauses = [r"ensures \result == x * 2 && \result > 100", r"ensures \result == (double)(x + x)", r"ensures \result == (double)(x / 3)"]
        self.assertEqual(self.broken(clauses, "double f(double x)", "return 2 * x;", "f(0.3);"), clauses[::2])

    def test_logic_functions_convert_their_arguments(self):
        clauses = ["ensures half(n) == 1.5", "ensures half(n) == 1", "ensures same(n, 1)"]
        definitions = "/*@ logic real half(real x) = x / 2; predicate same(boolean a, boolean b) = a == b; */"
        self.assertEqual(self.broken(clauses, "void f(int n)", "", "f(3);", definitions), clauses[1:2])

    def test_a_name_keeps_the_state_in_which_it_was_bound(self):
        self.assertEqual(self.broken([r"ensures \let v = *p; \old(v) == 1"], "void f(int *p)", "*p = 1;", "int v = 0; f(&v);"), [])
        self.assertFalse(self.written["unchecked"][0]["partly"])

    def test_nested_quantifiers_bound_each_other(self):
        clauses = [r"requires \forall integer i; \forall integer j; 0 <= i < j < n ==> a[i] < a[j]"]
        self.assertEqual(self.broken(clauses, "void f(const int *a, int n)", "", "int a[] = {1, 2, 2}; f(a, 2); f(a, 3);"), clauses)

    def test_arithmetic_that_may_not_fit_is_listed(self):
        self.broken([r"ensures a * b >= 0", r"ensures a + b >= 0"], "void f(unsigned long a, unsigned long b)", "", "")
        self.assertEqual([item["clause"] for item in self.written["unchecked"]], ["ensures a * b >= 0"])

    def test_an_inline_function_is_listed_and_left_alone(self):
        inline = "/*@ requires x > 0; */ static inline int same(int x) { return x; }"
        self.assertEqual(self.broken(["requires n > 0"], "void f(int n)", "", "f(same(0));", inline), ["requires n > 0"])
        self.assertEqual([item["function"] for item in self.written["unchecked"]], ["same"])

    def test_another_declaration_weakens_no_clause(self):
        vendor = r"/*@ assigns a[0 .. 1]; behavior b: assumes a[0] == 7; ensures \true; */ void f(char *a);"
        clauses = [r"requires \valid(a + (0 .. 1))", "assigns a[0]", "behavior b: assumes a[0] == 0", "ensures a[0] == 1"]
        self.assertEqual(self.broken(clauses, "void f(char *a)", "a[1]++;", "char a[2] = {0}; f(a);", vendor), [clauses[1], clauses[3]])

    def test_writes_outside_assigns_are_seen(self):
        clauses = [r"requires \valid(s) && \valid(a + (0 .. 3))", "assigns s->size, a[1 .. 2]", "ensures total >= 0"]
        definitions = "struct s { int size, spare; }; extern int total;"
        for write, is_allowed in (("s->size++; a[1] = a[2] = 9;", True), ("s->spare++;", False), ("a[3]++;", False), ("a[0]++;", False), ("total++;", False)):
            broken = self.broken(clauses, "void f(struct s *s, char *a)", write + "} int total; void g(void) {", "struct s s = {0}; char a[4] = {0}; f(&s, a);", definitions)
            self.assertEqual(broken, [] if is_allowed else [clauses[1]], write)


class Interfaces(Monitoring):
    def setUp(self):
        super().setUp()
        self.valve = self.library(EXAMPLES / "valve.c", name="valve")
        self.result("interface", self.valve, EXAMPLES / "valve.h", "-o", "valve.lts")

    def test_wrapped_and_preloaded(self):
        wrapping = self.result("monitor", EXAMPLES / "valve.h", "--interface", "valve.lts")["link"]
        wrapped = self.compile("wrapped", *STRICT, "-I", EXAMPLES, EXAMPLES / "valve_client.c", "monitor.c", self.valve, *wrapping)
        self.result("monitor", EXAMPLES / "valve.h", "--interface", "valve.lts", "--preload")
        preload = self.compile("monitor.so", *STRICT, "-I", EXAMPLES, "-shared", "-fPIC", "monitor.c")
        plain = self.compile("plain", EXAMPLES / "valve_client.c", self.valve)
        for program, environment in ((wrapped, os.environ), (plain, {**os.environ, "LD_PRELOAD": str(preload)})):
            self.assertEqual(self.command(program, env=environment).returncode, 0)
            self.assertIn("valve_close violates interface", self.command(program, "early", env=environment).stderr)

    def test_each_object_has_its_own_state(self):
        header = self.write("file.h", "typedef struct file file;\nfile *make(void); void use(file *f); void drop(file *f);")
        library = self.library("static char pool[9], *next = pool; void *make(void) { return next++; } void use(void) {} void drop(void) {}")
        model = self.write("file.lts", "FILE = (make -> OPEN), OPEN = (use -> OPEN | drop -> FILE).")
        reports = self.reports(header, library, "file *a = make(), *b = make(); drop(a); use(b); use(a); drop(b);", "--interface", model, "--object", "file")
        self.assertEqual(reports, ["use interface (it allows make here)"])

    def test_refusals(self):
        header = EXAMPLES / "valve.h"
        self.assertRefused(["monitor", header, "--interface", self.write("m.lts", "A = (valve_open\n-> shut -> A).")], "m.lts:2:", "names no function")
        self.assertRefused(["monitor", header, "valve_shut"], "valve_shut")
        self.assertRefused(["monitor", EXAMPLES / "tally.h"], "no function has a contract")
        self.assertRefused(["monitor", self.write("bad.h", "/*@ requires y > 0; */\nvoid f(int x);")], "bad.h:1:")
        self.assertFalse((self.work / "monitor.c").exists())


if __name__ == "__main__":
    unittest.main()
