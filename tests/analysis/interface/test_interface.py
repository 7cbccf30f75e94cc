"""`proviso interface` on small components, on glibc, and on random state machines."""
import random
import re
import unittest
from pathlib import Path

from driver import GLIBC, ROOT, TARGETS, Case

FIXTURES = Path(__file__).parent / "fixtures"
HEADER = FIXTURES / "components.h"
EXAMPLES = ROOT / "examples/protocol"
BUDGET = 10**8
SEEDS = 30


def allows(result, calls):
    step = {(source, label): target for source, label, target in result["automaton"]["transitions"]}
    state = result["automaton"]["initial"]
    for call in calls:
        state = step.get((state, call))
    return state is not None


class Learning(Case):
    def learn(self, prefix, *options):
        if not (self.work / "component.so").exists():
            self.library(FIXTURES / "components.c")
        functions = re.findall(rf"\b({prefix}_\w+)\(", HEADER.read_text())
        return self.result("interface", "component.so", HEADER, *functions, "--budget", BUDGET, *options)

    def assertLearns(self, prefix, states, legal, illegal, *options, verdict="proved"):
        result = self.learn(prefix, *options)
        self.assertEqual((result["verdict"], result["automaton"]["states"]), (verdict, states), result)
        for words, expected in ((legal, True), (illegal, False)):
            for word in words:
                self.assertEqual(allows(result, [f"{prefix}_{call}" for call in word.split(";")]), expected, word)
        return result


class UnboundedState(Learning):
    def test_counters_that_decide_nothing_are_ignored(self):
        result = self.assertLearns("gate", 2, ["open;pass;pass;close"], ["pass", "open;open"])
        self.assertEqual(result["statistics"]["predicates"], 0)

    def test_predicates_describe_counters(self):
        self.assertLearns("parity", 2, ["tick;tick;sample"], ["tick;sample"])
        self.assertLearns("pair", 2, ["begin;end;begin"], ["begin;begin"])
        self.assertLearns("ring", 5, ["put;put;put;put;get;put"], ["get", "put;put;put;put;put"])

    def test_a_bounded_stack_has_a_state_for_each_size(self):
        self.assertLearns("stack", 41, [";".join(["push"] * 40)], [";".join(["push"] * 41), "pop"])

    def test_the_heap_is_reused(self):
        self.assertLearns("heap", 2, ["make;use;drop;make;make"], ["use", "make;drop;use", "make;drop;drop"])

    def test_a_list_is_followed_only_if_it_matters(self):
        self.assertLearns("log", 2, ["open;add;add;close"], ["add"])
        self.assertLearns("list", 21, [";".join(["push"] * 20 + ["pop"] * 20)], ["push;pop;pop"])

    def test_a_protocol_that_is_not_regular_is_bounded(self):
        result = self.learn("nest", "--max-states", 20)
        self.assertEqual(result["verdict"], "bounded")
        self.assertGreaterEqual(result["depth"], 12)
        for opened in range(7):
            for closed in range(result["depth"] - opened + 1):
                self.assertEqual(allows(result, ["nest_enter"] * opened + ["nest_leave"] * closed), closed <= opened)

    def test_a_distant_failure_is_not_proved_away(self):
        self.assertLess(self.assertLearns("late", 1, ["step"], [], verdict="bounded")["depth"], 5001)
        self.assertLearns("wrap", 2, ["add;use"], ["use"], verdict="bounded")


class Arguments(Learning):
    def test_a_guard_is_a_range(self):
        self.assertLearns("range", 2, ["start[speed >= 1 && speed <= 100];stop"], ["start[speed <= 0 || speed >= 101]", "stop"])

    def test_an_argument_can_decide_a_later_call(self):
        self.assertLearns("mode", 2, ["set[mode == 2];write"], ["write", "set[mode == 2];set[mode != 2];write"])

    def test_a_guard_is_a_mask(self):
        self.assertLearns("flags", 2, ["open[(flags & 0x2) == 0x2];write"], ["open[(flags & 0x2) == 0];write"])

    def test_a_guard_on_a_float_is_one_comparison(self):
        library = self.library("#include <assert.h>\nvoid set(double x) { assert(x > 0.5); }")
        result = self.result("interface", library, self.write("f.h", "void set(double x);"))
        self.assertIn(result["automaton"]["transitions"][0][1], ("set[x > 0.5]", "set[0.5 < x]"))

    def test_few_values_are_told_apart(self):
        self.assertLearns("quota", 4, ["take[amount == 1];take[amount == 2]"], ["take[amount == 2];take[amount == 2]"])

    def test_a_guard_can_recall_an_earlier_argument(self):
        self.assertLearns("owner", 2, ["take;give[id == owner_take.id];take"], ["take;give[id != owner_take.id]", "give[id == owner_take.id]"])

    def test_another_relation_between_calls_is_refused_with_a_warning(self):
        library = self.library("#include <assert.h>\nstatic int most; void limit(int n) { most = n; } void use(int n) { assert(n * 3 != most); }")
        result = self.result("interface", library, self.write("f.h", "void limit(int n); void use(int n);"), "--budget", BUDGET // 10)
        self.assertFalse(allows(result, ["limit", "use"]))
        self.assertIn("use is refused", result["warnings"][0])

    def test_the_environment_may_return_anything(self):
        self.assertLearns("sensor", 2, ["force;read"], ["force;poll;read"])


class Illegality(Learning):
    def test_a_call_that_never_returns(self):
        self.assertLearns("spin", 2, ["lock;unlock;lock"], ["lock;lock"])

    def test_an_error_condition(self):
        self.assertLearns("status", 1, ["off;off"], [])
        self.assertLearns("status", 2, ["on;reset;on"], ["off", "on;on"], "--error", r"\result < 0")
        self.assertLearns("status", 2, ["off"], ["on;on"], "--error", r"status_on: \result < 0")

    def test_an_undecided_condition_proves_nothing(self):
        library = self.library("int share; int same(int x) { return x; }")
        for annotation, options, verdict in (("", ["--error", r"\result / x == 7"], "unknown"), ("/*@ requires x > 0; */", ["--error", r"\result / x == 7"], "proved"),
                                             ("/*@ requires 100 / share > 3; */", [], "unknown")):
            header = self.write("same.h", f"extern int share; {annotation} int same(int x);")
            self.assertEqual(self.result("interface", library, header, *options)["verdict"], verdict, annotation)

    def test_a_call_that_cannot_be_followed_weakens_the_verdict(self):
        library = self.library("#include <unistd.h>\nvoid split(void) { syscall(57); }")
        result = self.result("interface", library, self.write("split.h", "void split(void);"))
        self.assertEqual(result["verdict"], "unknown")
        self.assertIn("system call", result["reason"])

    def test_a_loop_on_an_argument_is_bounded(self):
        library = self.library("int run(unsigned n) { while (n > 1) n = n % 2 ? 3 * n + 1 : n / 2; return n; }", "-O0")
        result = self.result("interface", library, self.write("run.h", "int run(unsigned n);"), "--unwind", 3)
        self.assertEqual(result["verdict"], "bounded")
        self.assertIn("loop", result["reason"])


class Surroundings(Case):
    def learn(self, source, declarations=""):
        header = self.write("abc.h", "void a(void); void b(void); void c(void);" + declarations)
        library = self.library("#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" + source)
        return self.result("interface", library, header, "--budget", 2 * 10**7)

    def test_a_hidden_pointer_keeps_its_block(self):
        for declaration, store, load in (("struct __attribute__((packed)) { char tag; int *p; } s", "s.p = p", "s.p"),
                                         ("long hidden", "hidden = ~(long)p", "(int *)~hidden"), ("int *base", "base = p - 100", "base + 100")):
            result = self.learn(f"static int on; {declaration}; void a(void) {{ assert(!on); on = 1; int *p = calloc(1, 4); {store}; }}"
                                f"void b(void) {{ assert(on && !*({load})); }} void c(void) {{ assert(on); on = 0; free({load}); }}")
            self.assertTrue(allows(result, "abbcab"), declaration)
            self.assertFalse(allows(result, "acb"), declaration)

    def test_an_import_does_what_its_declaration_allows(self):
        source = "void fetch(int *); void a(void) { int v = 0; fetch(&v); assert(v >= 0); }"
        self.assertFalse(allows(self.learn(source, "void fetch(int *v);"), "a"))
        self.assertTrue(allows(self.learn(source, r"/*@ requires \valid(v); ensures *v > 3; */ void fetch(int *v);"), "a"))
        result = self.learn("_Noreturn void panic(void); static int n; void a(void) { if (n++) panic(); }", r"/*@ ensures \false; */ void panic(void);")
        self.assertEqual((result["verdict"], allows(result, "a"), allows(result, "aa")), ("proved", True, False))

    def test_an_undeclared_import_may_return_any_type(self):
        for source in ("double sense(double); void a(void) { assert(sense(1) < 5); }",
                       "struct two { long x, y; } sense(long, long, long); void a(void) { assert(sense(0, 0, 1).y); }"):
            self.assertFalse(allows(self.learn(source), "a"), source)

    def test_printing_reads_its_text_and_stream(self):
        result = self.learn('static char *s; static FILE *f; void a(void) { free(s); s = strdup("x"); } void b(void) { f = stderr; } void c(void) { fputs(s, f); }')
        self.assertEqual([allows(result, word) for word in ("ac", "bc", "abc")], [False, False, True])

    def test_refusals_are_explained(self):
        result = self.learn("static int *p; void a(void) { p = malloc(4); } void b(void) { *p = 1; } void c(void) { free(p); }")
        self.assertEqual([(refusal["message"].split(" at ")[0], "".join(refusal["calls"])) for refusal in result["refusals"]],
                         [("b writes to unmapped memory", "b"), ("b writes to freed memory", "acb"), ("c frees a block twice", "acc")])


class Objects(Learning):
    def test_an_object_of_the_client(self):
        for options in (["--object", "struct latch"], ["--object", "latch *"], []):
            self.assertLearns("latch", 2, ["set;clear;set"], ["clear", "set;set"], *options)

    def test_a_handle_that_the_component_makes(self):
        self.assertLearns("session", 3, ["new;start;send;free;new"], ["start", "new;send", "new;free;free"], "--object", "session")

    def test_glibcs_error_checking_mutex(self):
        result = self.result("interface", GLIBC, EXAMPLES / "mutex.h", "--setup", EXAMPLES / "mutex_setup.c", "--error", r"\result != 0")
        self.assertEqual((result["verdict"], result["automaton"]["states"]), ("proved", 3))
        for word, legal in (("lock unlock destroy", True), ("unlock", False), ("lock lock", False), ("lock destroy", False), ("destroy lock", False)):
            self.assertEqual(allows(result, [f"pthread_mutex_{call}" for call in word.split()]), legal, word)

    def test_glibcs_hash_table(self):
        result = self.result("interface", GLIBC, EXAMPLES / "table.h", "--setup", EXAMPLES / "table_setup.c",
                             "--error", r"hcreate: \result == 0", "--error", r"hsearch: \result == \null")
        self.assertEqual(result["verdict"], "proved")
        self.assertTrue(allows(result, ["hcreate", "hsearch[action == 1]", "hsearch[action != 1]", "hdestroy", "hcreate"]))
        self.assertFalse(allows(result, ["hcreate", "hsearch[action != 1]"]))


class Output(Learning):
    def test_verify_composes_the_written_process(self):
        self.learn("gate", "-o", "gate.lts", "--name", "GATE")
        for user, verdict in (("gate_open -> gate_pass -> gate_close", "proved"), ("gate_open -> gate_close -> gate_pass", "violated")):
            model = self.write("system.lts", f"property {(self.work / 'gate.lts').read_text()}\nUSER = ({user} -> USER).\n||ALL = (USER || GATE).\n")
            self.assertEqual(self.result("verify", model, "--only", "safety")["verdict"], verdict)

    def test_other_processors(self):
        for name in ("aarch64", "thumb"):
            compiler, options, _ = TARGETS[name]
            self.library(FIXTURES / "components.c", compiler=compiler)
            self.assertLearns("session", 3, ["new;start;send;free;new"], ["new;send"], "--object", "session", *options)
            self.assertLearns("ring", 5, ["put;get"], ["put;get;get"], *options)

    def test_refusals(self):
        command = ["interface", self.library(FIXTURES / "components.c"), HEADER]
        self.assertRefused([*command, "gate_opn"], "gate_opn")
        self.assertRefused([*command, "--object", "nothing"], "no such type")
        self.assertRefused([*command, "--error", "missing < 0"], "missing")
        self.assertRefused([*command, "--error", r"nobody: \result < 0"], "no function nobody")
        self.assertRefused([*command, "-o", "gate.txt"], "gate.txt")
        self.assertRefused([*command, "--name", "lower"], "capital")
        self.assertRefused([*command[:2], self.write("none.h", "void elsewhere(void);")], "none.h", "no function")


class RandomMachines(Case):
    """The table from which a component is generated is the oracle."""

    def test_the_minimal_automaton_is_learned(self):
        for seed in range(12):
            chance = random.Random(seed)
            count, calls = chance.randint(2, 9), range(chance.randint(2, 4))
            table = [[chance.choice([-1, *range(count)]) for _ in calls] for _ in range(count)]
            source = "#include <stdlib.h>\nstatic int state; static long work;\n" + "".join(
                f"long f{call}(int x) {{ static const int next[] = {{{', '.join(str(row[call]) for row in table)}}};"
                f" if ((state = next[state]) < 0) abort(); return work += x + 1; }}\n" for call in calls)
            header = self.write("machine.h", "".join(f"long f{call}(int x);\n" for call in calls))
            result = self.result("interface", self.library(source, f"-O{seed % 3}"), header)
            self.assertEqual(result["verdict"], "proved", seed)
            step = {(source, label): target for source, label, target in result["automaton"]["transitions"]}
            pairs = [(0, result["automaton"]["initial"])]
            for real, learned in pairs:
                for call in calls:
                    pair = (table[real][call], step.get((learned, f"f{call}"), -1))
                    self.assertEqual(pair[0] < 0, pair[1] < 0, seed)
                    if pair[0] >= 0 and pair not in pairs:
                        pairs.append(pair)
            classes = [0] * count
            for _ in table:
                keys = [(classes[state], *(classes[target] if target >= 0 else -1 for target in table[state])) for state in range(count)]
                classes = [keys.index(key) for key in keys]
            self.assertEqual(result["automaton"]["states"], len({classes[real] for real, _ in pairs}), seed)


class RandomPrograms(Case):
    """Each function is a few statements over two variables and an argument, in what C and Python both read. Python runs them on every argument."""

    PLACES = ["static int {0}_;\n#define {0} {0}_", "static __thread unsigned char {0}_;\n#define {0} {0}_",
              "static long *{0}_(void) {{ static long *p; return p ? p : (p = calloc(1, sizeof *p)); }}\n#define {0} (*{0}_())",
              "static struct {{ unsigned pad : 7, bits : 3; }} {0}_;\n#define {0} {0}_.bits"]

    @staticmethod
    def statement(chance):
        variable, other, constant = chance.choice("uv"), chance.choice("uvx"), chance.randrange(3)
        condition = f"{chance.choice('uvx')} {chance.choice(['==', '!=', '<'])} {chance.choice([other, constant, constant])}"
        return chance.choice([(condition, "fail()"), (condition, f"{variable} = {constant}"), ("1", f"{variable} = ({variable} + 1) % 3"),
                              (condition, f"{variable} = ({variable} + {other}) % 3")])

    @staticmethod
    def run_on(statements, state, argument):
        """The next state, or None if it fails."""
        names = {"u": state[0], "v": state[1], "x": argument}
        for condition, action in statements:
            if eval(condition, names):
                if action == "fail()":
                    return None
                exec(action, names)
        return names["u"], names["v"]

    def test_guards_and_automata_agree_with_brute_force(self):
        proved = 0
        for seed in range(SEEDS):
            chance = random.Random(seed)
            functions = {name: [self.statement(chance) for _ in range(3)] for name in "fgh"}
            source = "#include <stdlib.h>\n#define fail abort\n" + "".join(chance.choice(self.PLACES).format(name) + "\n" for name in "uv") + "".join(
                f"void {name}(int x) {{ " + "".join(f"if ({condition}) {action}; " for condition, action in statements) + "}\n"
                for name, statements in functions.items())
            compiler, options, _ = TARGETS[["x86-64", "aarch64", "thumb"][seed % 3]]
            header = self.write("random.h", "".join(f"/*@ requires 0 <= x <= 2; */ void {name}(int x);\n" for name in functions))
            result = self.result("interface", self.library(source, f"-O{seed % 2 * 2}", compiler=compiler), header, *options, "--budget", BUDGET // 10)
            if result["verdict"] != "proved":
                continue
            proved += 1
            arguments = {label["label"]: (label["function"], [x for x in range(3) if eval((label["guard"] or "1").replace("&&", "and").replace("||", "or"), {"x": x})])
                         for label in result["labels"]}
            self.assertEqual(sorted((name, x) for name, values in arguments.values() for x in values), [(name, x) for name in functions for x in range(3)], seed)
            step = {(source, label): target for source, label, target in result["automaton"]["transitions"]}
            pairs = [(frozenset([(0, 0)]), result["automaton"]["initial"])]
            for states, learned in pairs:
                for label, (name, values) in arguments.items():
                    outcomes = frozenset(self.run_on(functions[name], state, x) for state in states for x in values)
                    self.assertEqual(None not in outcomes, (learned, label) in step, (seed, label))
                    self.assertTrue(None not in outcomes or len(outcomes) == 1 or "warnings" in result, (seed, label))
                    if None not in outcomes and (outcomes, step[learned, label]) not in pairs:
                        pairs.append((outcomes, step[learned, label]))
        self.assertGreaterEqual(proved, SEEDS * 3 // 4)


if __name__ == "__main__":
    unittest.main()
