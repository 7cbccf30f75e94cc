"""proviso system, where components share globals or pass buffers."""
import ctypes
import itertools
import random
import shutil
import unittest

from driver import TARGETS, Case

SOURCE = """
#include <string.h>
struct point { int x, y; };
int limit, count;
static int calls, late, statistics;
void set_limit(int x) { limit = x; }
int divide(int x) { return x / limit; }
int get_limit(void) { return limit; }
int step(void) { return count = count < 9 ? count + 1 : 0; }
int write_late(int x) { if (calls) late = x; calls = 1; return 0; }
int read_late(void) { return late; }
int counted(int x) { statistics++; return x; }
void ascii(char *to, const char *from, int n) { for (int i = 0; i < n; i++) to[i] = from[i] & 127; }
void terminate(char *s, int n) { s[n - 1] = 0; }
int length(const char *s) { return strlen(s); }
void split(int v, struct point *out) { if (out) *out = (struct point){v & 15, v >> 4 & 15}; }
int sum(const struct point *p) { return p->x + p->y; }
"""
HEADER = r"""
struct point { int x, y; };
extern int limit, count;
/*@ assigns limit; ensures limit == x; */ void set_limit(int x);
/*@ requires limit > 0; assigns \nothing; */ int divide(int x);
/*@ assigns \nothing; ensures \result == limit; */ int get_limit(void);
/*@ requires 0 <= count <= 9; assigns count; ensures \result == count == (\old(count) + 1) % 10; */ int step(void);
/*@ requires 0 <= n <= 16 && \valid(to + (0 .. n - 1)) && \valid_read(from + (0 .. n - 1));
    requires \separated(to + (0 .. n - 1), from + (0 .. n - 1));
    assigns to[0 .. n - 1]; ensures \forall integer i; 0 <= i < n ==> to[i] >= 0; */
void ascii(char *to, const char *from, int n);
/*@ requires n > 0 && \valid(s + (0 .. n - 1)); assigns s[n - 1]; ensures s[n - 1] == 0; */ void terminate(char *s, int n);
/*@ requires valid_read_string(s); assigns \nothing; ensures strlen(s) < 100 ==> \result == strlen(s); */ int length(const char *s);
/*@ requires !out || \valid(out); ensures out ==> 0 <= out->x < 16 && 0 <= out->y < 16; */ void split(int v, struct point *out);
/*@ requires \valid_read(p) && 0 <= p->x < 99 && 0 <= p->y < 99; ensures \result == p->x + p->y; */ int sum(const struct point *p);
"""


def declared(function, more=""):
    return f"{{binary: parts.so, contract: parts.h, function: {function}, {more}}}"


def described(prototype, promise, binary="parts.so", more=""):
    wiring = "with: {x: x}, " if "int x" in prototype else ""
    return f"{{binary: {binary}, function: {prototype.split('(')[0]}, prototype: 'int {prototype}', ensures: ['{promise}'], {wiring}{more}}}"


def architecture(components, guarantees=(), assumptions=(), inputs="x: int"):
    listed = "".join(f"  {name}: {body}\n" for name, body in components.items())
    return f"inputs: {{{inputs}}}\nassumptions: {list(assumptions)}\ncomponents:\n{listed}guarantees: {list(guarantees)}\n".replace("\\\\", "\\")


class MemoryCase(Case):
    def setUp(self):
        super().setUp()
        self.library(SOURCE, name="parts")
        self.write("parts.h", HEADER)

    def verify(self, *arguments, options=(), **keywords):
        self.write("whole.yaml", architecture(*arguments, **keywords))
        return self.results("system", "--cache", "cache", "--budget", 20_000_000, "--no-recommend", *options, "whole.yaml")

    def verdict(self, *arguments, **keywords):
        return self.verify(*arguments, **keywords)["whole"]["verdict"]


class HiddenGlobals(MemoryCase):
    def test_a_write_that_only_a_later_call_makes(self):
        found = self.verify({"w": described("write_late(int x)", r"\result == 0"), "r": described("read_late(void)", r"\result == 0")}, ["r.result == 0"])
        self.assertEqual(found["isolation in parts.so"]["verdict"], "unknown")
        self.assertEqual([step["r.result"] for step in found["guarantee 1"]["witness"]["steps"]], ["0", "1"])

    def test_a_library_or_an_object_that_two_binaries_use(self):
        common = self.write("common.c", "static int kept; void put(int x) { kept = x; } int take(void) { return kept; }")
        sources = {"a": "int a(int x) { put(x); return 0; }", "b": "int b(void) { return take(); }"}
        self.library(common, name="libcommon")
        self.compile("common.o", "-O2", "-c", common)
        for name, source in sources.items():
            self.library(source, "-L.", "-lcommon", f"-Wl,-rpath,{self.work}", name=name)
            self.compile(f"{name}.o", "-O2", "-w", "-c", f"{name}.c")
        for suffix, more in [("so", ""), ("o", "link: [common.o]")]:
            parts = {"a": described("a(int x)", r"\result == 0", f"a.{suffix}", more), "b": described("b(void)", r"\result == 0", f"b.{suffix}", more)}
            self.assertEqual(self.verdict(parts, ["b.result == 0"]), "violated", suffix)

    def test_a_copy_of_a_binary_has_its_own_and_a_link_has_not(self):
        shutil.copy(self.work / "parts.so", self.work / "copy.so")
        (self.work / "link.so").hardlink_to(self.work / "parts.so")
        for binary, verdict in [("copy.so", "proved"), ("link.so", "violated")]:
            parts = {"w": described("write_late(int x)", r"\result == 0"), "r": described("read_late(void)", r"\result == 0", binary)}
            self.assertEqual(self.verdict(parts, ["r.result == 0"]), verdict)

    def test_sharing_that_no_proof_rests_on(self):
        parts = {"a": described("counted(int x)", r"\result == x"), "b": described("counted(int x)", r"\result >= x")}
        self.assertEqual(self.verdict(parts, ["b.result >= a.result"]), "proved")

    def test_set_ups_that_disagree(self):
        for name, value in [("two", 2), ("three", 3)]:
            self.write(f"{name}.c", f"void set_limit(int); void setup(void) {{ set_limit({value}); }}")
        parts = {"a": described("get_limit(void)", r"\result == 2", more="setup: two.c"), "b": described("get_limit(void)", r"\result == 3", more="setup: three.c")}
        self.assertIn("the set-up of", self.verify(parts)["isolation in parts.so"]["reason"])

    def test_a_subsystem_that_is_used_twice_does_not_start_afresh(self):
        self.write("inner.yaml", architecture({"s": declared("step")}, inputs="") + "outputs: {y: s.result}\n")
        self.assertEqual(self.verdict({"a": "{subsystem: inner.yaml}", "b": "{subsystem: inner.yaml}"}, ["a.y != b.y"]), "unknown")


class NamedGlobals(MemoryCase):
    def test_they_pass_from_call_to_call(self):
        parts = {"s": declared("set_limit", "with: {x: x}"), "d": declared("divide", "with: {x: x}"), "g": declared("get_limit")}
        self.assertEqual(self.verdict(parts, ["g.result == x"], ["x > 0"]), "proved")
        self.assertEqual(self.verdict(parts, ["g.result == x"], ["x >= 0"]), "violated")
        self.assertEqual(self.verify(dict(reversed(parts.items())), [], ["x > 0"])["d.precondition"]["verdict"], "violated")

    def test_a_set_up_must_establish_what_is_required(self):
        for value, verdict in [(0, "violated"), (4, "proved")]:
            self.write("setup.c", f"void set_limit(int); void setup(void) {{ set_limit({value}); }}")
            self.assertEqual(self.verdict({"d": declared("divide", "setup: setup.c, with: {x: x}")}), verdict)

    def test_a_writer_need_not_name_them(self):
        self.write("setup.c", "void set_limit(int); void setup(void) { set_limit(4); }")
        for clauses, failing in [("ensures: ['\\true'], ", ("d.precondition", "violated")), ("", ("isolation in parts.so", "unknown"))]:
            writer = f"{{binary: parts.so, function: set_limit, prototype: 'void set_limit(int x)', {clauses}setup: setup.c, with: {{x: x}}}}"
            whole = self.verify({"d": declared("divide", "setup: setup.c, with: {x: x}"), "w": writer})["whole"]
            self.assertEqual((whole["weakest"], whole["verdict"]), failing)

    def test_induction_follows_them(self):
        found = self.verify({"s": declared("step")}, ["s.count <= 9", "s.result < 5"])
        self.assertEqual([found[name]["verdict"] for name in ("s.precondition", "guarantee 1")], ["proved", "proved"])
        self.assertEqual([step["s.count"] for step in found["guarantee 2"]["witness"]["steps"]], list("12345"))


class Buffers(MemoryCase):
    def test_a_struct_goes_out_and_in_through_pointers(self):
        parts = {"a": declared("split", "with: {v: x}, buffers: {out: struct point}"), "b": declared("sum", "with: {p: a.out}"),
                 "c": declared("split", "with: {v: x, out: NULL}")}
        for compiler, options, _ in (TARGETS["x86-64"], TARGETS["thumb"]):
            self.library(SOURCE, name="parts", compiler=compiler)
            self.assertEqual(self.verdict(parts, ["b.result <= 30"], options=options), "proved")
            self.assertEqual(self.verify(parts, ["b.result < 30"], options=options)["guarantee 1"]["witness"]["steps"][0]["a.out"], "{.x = 15, .y = 15}")

    def test_text(self):
        found = self.verify({"a": declared("ascii", "with: {from: text, n: 4}, buffers: {to: 'char[4]'}"),
                             "t": declared("terminate", "with: {s: a.to, n: 4}"), "beyond": declared("terminate", "with: {s: a.to, n: 5}"),
                             "l": declared("length", "with: {s: t.s}"), "unended": declared("length", "with: {s: a.to}")},
                            ["l.result <= 3", "t.s[0] >= 0", "t.s[1] != 65"], inputs="text: 'char[4]'")
        self.assertEqual({name: result["verdict"] for name, result in found.items() if result["verdict"] != "proved"},
                         dict.fromkeys(["whole", "beyond.precondition", "unended.precondition", "guarantee 3"], "violated"))

    def test_mistakes_are_placed(self):
        for more, inputs, words in [("with: {p: v}", "v: 'int[2]'", "cannot lead to"), ("with: {p: v}", "v: int", "silently change"),
                                    ("buffers: {p: int}", "", "no pointer through which"), ("buffers: {q: int}", "", "no parameter q"),
                                    ("", "", "nothing drives")]:
            self.write("whole.yaml", architecture({"a": declared("sum", more)}, inputs=inputs))
            self.assertRefused(["system", "--no-cache", "whole.yaml"], "whole.yaml:4:", words)


class WhatChecksAllow(MemoryCase):
    """A component may do whatever its own check would pass, and may count on whatever that assumes."""

    def test_alignment_and_padding(self):
        self.write("parts.h", r"""
            typedef struct { char tag; int value; } pair;
            /*@ requires \valid((int *)(to + 1)); ensures \result == 0; */ int odd(char *to);
            /*@ requires \valid((pair *)p); assigns ((pair *)p)->tag; */ void tag(char *p);""")
        self.library('#include "parts.h"\nint odd(char *to) { return (long)(to + 1) & 3; }'
                     "void tag(char *p) { *(int *)p = -1; }", name="parts")
        found = self.verify({"odd": declared("odd", "buffers: {to: 'char[8]'}"), "tag": declared("tag", "with: {p: line}")},
                            ["tag.p[1] == line[1]", "tag.p[4] == line[4]"], inputs="line: 'char[8]'")
        self.assertEqual([found[name]["verdict"] for name in ("odd.precondition", "tag.contract", "guarantee 1", "guarantee 2")],
                         ["violated", "proved", "violated", "proved"])


class AgainstNativeRuns(Case):
    """Random functions over three globals, some of which their contracts name."""
    STEPS = 3

    def random_function(self, chance, name):
        first, second, third = (chance.choice(["g", "h", "hidden"]) for _ in range(3))
        write = chance.choice(["", "", f"{first} = x;", f"{first} = ({second} + 1) % 3;", f"if ({second} == 1) {first} = x;"])
        result = chance.choice(["x", third, f"{third} == 2"])
        promises = [r"\true", r"\result == x" if result == "x" else r"\result == 0"]
        if third != "hidden" and result == third:
            promises += [rf"\result == {third}"] * 3
        return f"int {name}(int x) {{ {write} return {result}; }}\n", f"/*@ ensures {chance.choice(promises)}; */ int {name}(int x);\n"

    def run_natively(self, library, calls, inputs):
        library.reset()
        return [[library[call](x) for call in calls] for x in inputs]

    def test_verdicts_and_witnesses_agree(self):
        chance, verdicts = random.Random(2), set()
        for trial in range(20):
            functions = {name: self.random_function(chance, name) for name in ("f0", "f1", "f2")}
            binary = self.library("int g, h; static int hidden; void reset(void) { g = h = hidden = 0; }\n" +
                                  "".join(code for code, _ in functions.values()), name=f"random{trial}")
            for name, (_, contract) in functions.items():
                self.write(f"{name}.h", "extern int g, h;\n" + contract)
            calls, which, value = chance.choices(list(functions), k=3), chance.randrange(3), chance.randrange(1, 4)
            parts = {f"c{i}": f"{{binary: {binary.name}, contract: {call}.h, function: {call}, with: {{x: x}}}}" for i, call in enumerate(calls)}
            self.write("whole.yaml", architecture(parts, [f"c{which}.result != {value}"], ["0 <= x <= 2"]))
            found = self.results("system", "--no-cache", "--no-recommend", "--steps", self.STEPS, "--budget", 20_000_000, "whole.yaml")
            library, context = ctypes.CDLL(str(binary)), (functions, calls, which, value)
            fails = any(results[which] == value for inputs in itertools.product(range(3), repeat=self.STEPS)
                        for results in self.run_natively(library, calls, inputs))
            self.assertFalse(fails and found["whole"]["verdict"] == "proved", context)
            steps = found["guarantee 1"].get("witness", {}).get("steps", [])
            self.assertEqual([[int(step[name + ".result"]) for name in parts] for step in steps],
                             self.run_natively(library, calls, [int(step["x"]) for step in steps]), context)
            verdicts |= {found["whole"]["verdict"], found["guarantee 1"]["verdict"]}
        self.assertLessEqual({"proved", "violated"}, verdicts)


unittest.main()
