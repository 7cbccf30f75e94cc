"""proviso system, on small architectures whose verdicts are known."""
import json
import os
import random
import re
import shutil
import unittest

from driver import PROVISO, ROOT, Case

BUDGET = 20_000_000
SOURCE = """
int shared;
struct pair { short low, high; };
int half(int x) { return x / 2; }
int narrow(int x) { return x; }
int next(int x) { return x < 9 ? x + 1 : 0; }
int count(int x) { return x + 1; }
int magnitude(int x) { return x < 0 ? -x : x; }
int sign(int x) { return (x > 0) - (x < 0); }
int store(int x) { shared = x; return x; }
int fetch(void) { return shared; }
struct pair split(int x) { return (struct pair){x & 15, x >> 4 & 15}; }
"""
HEADER = r"""
struct pair { short low, high; };
/*@ requires 0 <= x <= 1000; assigns \nothing; ensures 0 <= \result <= x; */ int half(int x);
/*@ requires 0 <= x <= 100; assigns \nothing; ensures \result == x; */ int narrow(int x);
/*@ requires 0 <= x <= 9; assigns \nothing; ensures \result == (x + 1) % 10; */ int next(int x);
/*@ requires x < 20; assigns \nothing; ensures \result == x + 1; */ int count(int x);
/*@ assigns \nothing; ensures \result >= 0; */ int magnitude(int x);
/*@ ensures \result == 0; */ int fetch(void);
/*@ assigns \nothing; ensures 0 <= \result.low <= 15; */ struct pair split(int x);
int sign(int x);
"""


def part(function, wire=None, more=""):
    wiring = f", with: {{x: '{wire}'}}" if wire is not None else ""
    return f"{{binary: parts.so, contract: parts.h, function: {function}{wiring}{more}}}"


def architecture(components, guarantees=(), assumptions=(), inputs="{x: int}", more=""):
    lines = ["system: whole", f"inputs: {inputs}"]
    lines += ["assumptions:", *(f"  - {text}" for text in assumptions)] if assumptions else []
    lines += ["components:", *(f"  {name}: {body}" for name, body in components.items())]
    return "\n".join([*lines, "guarantees:", *(f"  - {text}" for text in guarantees), more])


class SystemCase(Case):
    def setUp(self):
        super().setUp()
        self.library(SOURCE, name="parts")
        self.write("parts.h", HEADER)

    def verify(self, text, *options):
        self.write("whole.yaml", text)
        return self.results("system", "--cache", "cache", "--budget", BUDGET, *options, "whole.yaml")

    def assertRecommendationsProve(self, result, *kinds):
        self.assertEqual([advice["kind"] for advice in result["recommendations"]], list(kinds))
        for advice in result["recommendations"]:
            self.assertEqual(self.command("patch", "-p1", "--binary", input=advice["diff"].encode(), text=False).returncode, 0)
            self.assertEqual(self.result("system", "--cache", "cache", "--budget", BUDGET, "whole.yaml")["verdict"], "proved", advice["diff"])
            self.command("patch", "-p1", "--binary", "-R", input=advice["diff"].encode(), text=False)


class Arguments(SystemCase):
    def test_a_chain_is_proved_from_contracts(self):
        found = self.verify(architecture({"b": part("narrow", "a.result"), "a": part("half", "x")}, ["b.result <= x"], ["0 <= x <= 100"]))
        self.assertEqual({result["verdict"] for result in found.values()}, {"proved"})
        self.assertEqual(found["guarantee 1"]["rests_on"], ["b", "a"])
        self.assertEqual(found["whole"]["assumptions"], ["0 <= x <= 100"])
        self.assertIn(["a", "x", "b"], found["whole"]["diagram"]["edges"])

    def test_a_real_failure_shows_every_wire_and_is_carried_upstream(self):
        text = architecture({"a": part("half", "x"), "b": part("narrow", "a.result")}, assumptions=["0 <= x <= 1000"])
        found = self.verify("\ufeff# caf\u00e9\r\n" + text.replace("\n", "\r\n"))
        self.assertEqual(found["whole"]["verdict"], "violated")
        self.assertEqual(found["b.precondition"]["witness"]["steps"], [{"x": "202", "a.result": "101"}])
        self.assertIn("x <= 201", found["b.precondition"]["recommendations"][0]["changes"][0])
        self.assertRecommendationsProve(found["b.precondition"], "assume", "clamp")

    def test_a_weak_contract_is_named_and_strengthened(self):
        found = self.verify(architecture({"a": part("half", "x"), "b": part("narrow", "a.result")}, ["b.result <= 100"], ["0 <= x <= 200"]))
        self.assertEqual(found["whole"]["verdict"], "unknown")
        self.assertEqual(found["b.precondition"]["too_weak"], ["a"])
        self.assertRecommendationsProve(found["b.precondition"], "strengthen", "clamp")

    def test_a_binary_that_breaks_its_contract_narrows_the_inputs(self):
        found = self.verify(architecture({"a": part("magnitude", "x")}))
        self.assertEqual(found["a.contract"]["verdict"], "violated")
        self.assertRecommendationsProve(found["a.contract"], "assume")

    def test_a_downstream_promise_proves_no_precondition(self):
        found = self.verify(architecture({"a": part("narrow", "x"), "b": "{prototype: 'int b(int x)', ensures: [0 <= x <= 100], with: {x: x}}"}), "--no-recommend")
        self.assertEqual(found["a.precondition"]["verdict"], "violated")

    def test_a_contract_without_a_binary_is_trusted_but_not_if_it_is_absurd(self):
        for promise, goal, verdict in [("\\result == 1", "a.result > 0", "proved"), ("\\result == 1", "a.result > 1", "violated"),
                                       ("\\result >= 0", "a.result > 0", "unknown"), ("\\result < x < \\result", "a.result == 7", "unknown")]:
            found = self.verify(architecture({"a": f"{{prototype: 'int a(int x)', ensures: ['{promise}'], with: {{x: x}}}}"}, [goal]), "--no-recommend")
            self.assertEqual(found["whole"]["verdict"], verdict, promise)
            self.assertIn("no binary", found["whole"]["assumptions"][0])

    def test_a_contract_without_a_binary_must_be_possible_on_every_input(self):
        for promise, assumptions, verdict in [("\\result == x + 1", [], "unknown"), ("\\result == x + 1", ["x < 99"], "proved"),
                                              ("x < \\result < 50", ["x < 99"], "unknown"), ("\\result > x && x != 77", ["x < 99"], "unknown")]:
            planned = f"{{prototype: 'int a(int x)', ensures: ['{promise}'], with: {{x: x}}}}"
            found = self.verify(architecture({"a": planned}, ["a.result > x && x < INT_MAX"], assumptions), "--no-recommend")
            self.assertEqual(found["a.contract"]["verdict"], verdict, promise)

    def test_a_binary_is_checked_against_its_protocol(self):
        shutil.copytree(ROOT / "examples/protocol", self.work, dirs_exist_ok=True)
        self.library(self.work / "tally.c", name="libtally")
        self.library(self.work / "meter.c", name="libmeter")
        tally = {"a": "{binary: libtally.so, contract: tally.h, function: tally_stop, ensures: ['\\true']}"}
        for keys, verdict, assumed in [("", "violated", False), (", assumption: USE", "proved", True), (", assumption: USE, other: libmeter.so", "proved", False)]:
            found = self.verify(architecture(tally, more=f"protocols: {{p: {{model: tally.lts, component: a, property: GUARDED{keys}}}}}"), "--no-recommend")
            self.assertEqual(found["protocol p.conformance"]["verdict"], verdict)
            self.assertEqual("libtally.so is called only as USE allows" in found["whole"]["assumptions"], assumed)

    def test_an_accepted_violation_hides_no_new_assumption(self):
        parts = {"a": part("narrow", "x")}
        self.write("whole.yaml", architecture(parts))
        self.write("old.json", self.proviso("system", "--no-cache", "--no-recommend", "--json", "whole.yaml").stdout)
        for assumptions, status in [([], 0), (["x != 5"], 1)]:
            self.write("whole.yaml", architecture(parts, assumptions=assumptions))
            self.assertEqual(self.proviso("system", "--no-cache", "--no-recommend", "--baseline", "old.json", "whole.yaml").returncode, status)

    def test_a_contract_is_discovered_in_its_context(self):
        found = self.verify(architecture({"a": part("sign", "x"), "b": part("narrow", "a.result")}, ["b.result == 1"], ["1 <= x <= 50"]))
        self.assertEqual(found["whole"]["verdict"], "proved")
        self.assertIn("1 <= x <= 50", found["a.contract"]["discovered"])

    def test_a_contract_is_discovered_without_a_context(self):
        self.assertEqual(self.verify(architecture({"a": part("sign", "x")}, ["-1 <= a.result <= 1"]))["whole"]["verdict"], "proved")

    def test_the_range_of_a_float_is_strengthened(self):
        self.library("float volts(unsigned short r) { return r * (3.3f / 4095); }", name="meter")
        volts = "{binary: meter.so, prototype: 'float volts(unsigned short r)', requires: [r < 4000], ensures: ['\\result < 9'], with: {r: x}}"
        found = self.verify(architecture({"volts": volts}, ["0 <= volts.result < 3.3"], ["x < 4000"], inputs="{x: uint16_t}"))
        self.assertRecommendationsProve(found["guarantee 1"], "strengthen")

    def test_a_clamp_holds_only_the_end_that_can_be_passed(self):
        found = self.verify(architecture({"a": part("narrow", "x")}, assumptions=["0 <= x <= 500"]))
        self.assertIn("passes \\min(x, 100) as x", found["a.precondition"]["recommendations"][1]["changes"][0])

    def test_a_goal_without_a_value_says_so(self):
        found = self.verify(architecture({"a": part("split", "x")}, ["100 / x >= 0"], ["x >= 0"]), "--no-recommend")
        self.assertIn("division by zero", found["guarantee 1"]["reason"])

    def test_structs_travel_and_casts_are_explicit(self):
        found = self.verify(architecture({"a": part("split", "(int)x"), "b": part("narrow", "a.result.low")}, ["b.result < 16"], inputs="{x: uint64_t}"))
        self.assertEqual(found["whole"]["verdict"], "proved")

    def test_a_shared_global_spoils_the_proof(self):
        writer = "{binary: parts.so, prototype: 'int store(int x)', function: store, ensures: ['\\result == x'], with: {x: x}}"
        found = self.verify(architecture({"a": writer, "b": part("fetch")}, ["b.result == 0"]))
        self.assertIn("a writes shared", found["isolation in parts.so"]["reason"])
        self.assertEqual([step["b.result"] for step in found["guarantee 1"]["witness"]["steps"]], [found["guarantee 1"]["witness"]["steps"][0]["x"]])
        self.assertEqual(self.verify(architecture({"a": writer, "b": part("fetch")}, ["b.result == 0"], ["x == 0"]))["whole"]["verdict"], "unknown")

    def test_a_global_that_its_writer_names_is_followed_into_the_next_step(self):
        self.write("parts.h", HEADER + "extern int shared;\n/*@ assigns shared; */ int store(int x);\n")
        found = self.verify(architecture({"b": part("fetch"), "a": part("store", "x")}, ["b.result == 0"], ["x == 7"]))
        self.assertEqual([step["b.result"] for step in found["guarantee 1"]["witness"]["steps"]], ["0", "7"])

    def test_another_solver_confirms_the_certificate(self):
        self.verify(architecture({"a": part("next", "last.result"), "last": "{delay: a.result, initial: 0}"}), "--certificate", "proofs")
        answers = [self.command("z3", script).stdout for script in (self.work / "proofs").rglob("*.smt2")]
        self.assertGreater(len(answers), 2)
        self.assertEqual(set(answers), {"unsat\n"})

    def test_a_set_up_and_devices_reach_the_checker(self):
        self.library("static int gain; void start(void) { gain = 2; } int sample(void) { return (*(volatile int *)0x40000000 & 7) * gain; }", name="board")
        self.write("setup.c", "void start(void); void setup(void) { start(); }")
        board = "{binary: board.so, prototype: 'int sample(void)', setup: setup.c, devices: ['0x40000000:4'], ensures: ['0 <= \\result <= 14']}"
        found = self.verify(architecture({"sample": board}, ["sample.result <= 14", "sample.result < 14"]), "--no-recommend")
        self.assertEqual([found[name]["verdict"] for name in ("sample.contract", "guarantee 1", "guarantee 2")], ["proved", "proved", "violated"])

    def test_protocols_count(self):
        self.write("link.lts", "USER = (open -> send -> USER).\nproperty ONCE = (open -> close -> ONCE).\n||ALL = (USER || ONCE).\n")
        found = self.verify(architecture({"a": part("split", "x")}, more="protocols: {link: {model: link.lts, target: ALL}}"))
        self.assertEqual((found["whole"]["verdict"], found["whole"]["weakest"]), ("violated", "protocol link"))

    def test_random_chains_agree_with_running_them(self):
        functions = {"half": (range(0, 1001), lambda x: x // 2), "narrow": (range(0, 101), lambda x: x),
                     "next": (range(0, 10), lambda x: (x + 1) % 10), "count": (range(-300, 20), lambda x: x + 1)}
        chance, verdicts = random.Random(1), set()
        for _ in range(16):
            names, top, limit = chance.choices(list(functions), k=3), chance.choice([3, 8, 18, 40, 220]), chance.choice([5, 10, 110])

            def holds(value):
                for admitted, function in map(functions.get, names):
                    if value not in admitted:
                        return False
                    value = function(value)
                return value <= limit
            components = {f"c{i}": part(name, f"c{i - 1}.result" if i else "x") for i, name in enumerate(names)}
            verdict = self.verify(architecture(components, [f"c2.result <= {limit}"], [f"0 <= x <= {top}"]), "--no-recommend")["whole"]["verdict"]
            self.assertEqual(verdict != "violated", all(map(holds, range(top + 1))), (names, top, limit))
            verdicts.add(verdict)
        self.assertEqual(verdicts, {"proved", "unknown", "violated"})


class Hierarchy(SystemCase):
    def front(self, guarantee):
        (self.work / "front").mkdir()
        inner = architecture({"a": part("half", "x")}, [guarantee], ["0 <= x <= 200"], more="outputs: {y: a.result}")
        self.write("front/front.yaml", inner.replace("parts.", "../parts.").replace("whole", "front"))
        return {"f": "{subsystem: front/front.yaml, with: {x: x}}", "b": part("narrow", "f.y")}

    def test_a_subsystem_is_known_by_its_contract(self):
        found = self.verify(architecture(self.front("0 <= y <= x"), ["b.result <= x"], ["0 <= x <= 100"]))
        self.assertEqual(found["whole"]["verdict"], "proved")
        self.assertEqual((found["f/a.contract"]["parent"], found["f/"]["parent"]), ("f/", "whole"))

    def test_what_a_subsystem_does_not_say_is_not_used(self):
        found = self.verify(architecture(self.front("0 <= y"), assumptions=["0 <= x <= 100"]))
        self.assertEqual((found["whole"]["verdict"], found["b.precondition"]["too_weak"]), ("unknown", ["f"]))
        self.assertRecommendationsProve(found["b.precondition"], "strengthen", "clamp")

    def test_a_witness_reaches_inside(self):
        found = self.verify(architecture(self.front("0 <= y <= x"), ["f.y < 7"], ["0 <= x <= 100"]), "--no-recommend")
        self.assertEqual(found["guarantee 1"]["witness"]["steps"][0]["f/a.result"], "7")

    def test_feedback_is_proved_by_induction(self):
        found = self.verify(architecture({"a": part("next", "last.result"), "last": "{delay: a.result, initial: 0}"}, ["a.result <= 9"]))
        self.assertEqual((found["whole"]["verdict"], found["a.precondition"]["method"]), ("proved", "induction"))

    def test_induction_needs_its_base(self):
        found = self.verify(architecture({"a": part("next", "last.result"), "last": "{delay: a.result, initial: 10}"}), "--no-recommend")
        self.assertEqual(found["a.precondition"]["witness"]["steps"], [{"x": "0", "last.result": "10"}])

    def test_a_late_failure_is_found_or_left_open(self):
        text = architecture({"a": part("count", "last.result"), "last": "{delay: a.result, initial: 0}"})
        self.assertEqual(len(self.verify(text, "--no-recommend")["a.precondition"]["witness"]["steps"]), 21)
        self.assertEqual(self.verify(text, "--no-recommend", "--steps", 20)["whole"]["verdict"], "unknown")


class Cache(SystemCase):
    TEXT = architecture({"a": part("half", "x")}, assumptions=["0 <= x <= 100"])

    def outcome(self):
        whole = self.verify(self.TEXT, "--no-recommend")["whole"]
        return whole["verdict"], whole["reused"]

    def test_each_change_is_noticed(self):
        self.assertEqual([self.outcome(), self.outcome()], [("proved", 0), ("proved", 1)])
        self.write("parts.h", HEADER.replace("<= \\result <= x", "<= \\result < x"))
        self.assertEqual(self.outcome(), ("violated", 0))
        self.library(SOURCE.replace("x / 2", "x / 2 + !x"), name="parts")
        self.write("parts.h", HEADER)
        self.assertEqual(self.outcome(), ("violated", 0))

    def test_a_library_of_the_binary_counts(self):
        for divisor, expected in [(2, ("proved", 0)), (-2, ("violated", 0))]:
            self.library(f"int divide(int x) {{ return x / {divisor}; }}", name="libhelp")
            if divisor == 2:
                self.library("int divide(int); int half(int x) { return divide(x); }", "-L.", "-lhelp", f"-Wl,-rpath,{self.work}", name="parts")
            self.assertEqual(self.outcome(), expected)

    def test_a_header_that_hides_another_counts(self):
        for folder in ("near", "far"):
            (self.work / folder).mkdir()
        self.write("parts.h", "#include <most.h>\n" + HEADER.replace("<= \\result <= x", "<= \\result <= MOST"))
        for folder, most, verdict in [("far", 500, "proved"), ("near", 5, "violated")]:
            self.write(f"{folder}/most.h", f"#define MOST {most}\n")
            self.assertEqual(self.verify(self.TEXT, "--no-recommend", "-Inear", "-Ifar")["whole"]["verdict"], verdict)

    def test_a_library_that_hides_another_counts(self):
        for folder, divisor, expected in [("far", 2, ("proved", 0)), ("near", -2, ("violated", 0))]:
            (self.work / folder).mkdir()
            self.library(f"int divide(int x) {{ return x / {divisor}; }}", name=f"{folder}/libhelp")
            if folder == "far":
                self.library("int divide(int); int half(int x) { return divide(x); }", "-Lfar", "-lhelp",
                             f"-Wl,-rpath,{self.work}/near:{self.work}/far", name="parts")
            self.assertEqual([self.outcome(), self.outcome()], [expected, (expected[0], 1)])

    def test_a_file_that_a_constructor_reads_counts(self):
        self.library(f"""#include <fcntl.h>
            static signed char gain;
            __attribute__((constructor)) static void start(void) {{ read(open("{self.work}/gain", O_RDONLY), &gain, 1); }}
            int half(int x) {{ return x * gain; }}""", name="parts")
        for gain, expected in [(b"\1", ("proved", 0)), (b"\1", ("proved", 1)), (b"\2", ("violated", 0))]:
            self.write("gain", gain)
            self.assertEqual(self.outcome(), expected)

    def test_a_damaged_entry_is_ignored(self):
        self.outcome()
        for damage in [lambda text: text.replace("proved", "violated"), lambda text: text[:100], lambda text: ""]:
            for entry in (self.work / "cache").iterdir():
                entry.write_text(damage(entry.read_text()))
            self.assertEqual(self.outcome(), ("proved", 0))


class Refusals(SystemCase):
    def test_each_mistake_is_placed(self):
        good = architecture({"first": part("narrow", "x")})
        for text, *fragments in [
                (good.replace("guarantees", "guarantes"), "whole.yaml:5:1", "did you mean guarantees?"),
                (good.replace("binary", "binry"), "whole.yaml:4:", "did you mean binary?"),
                (good.replace("{x: 'x'}", "{}"), "whole.yaml:4:", "nothing drives the parameter x"),
                (good.replace("{x: 'x'}", "{x: x, x: 1}"), "whole.yaml:4:", "x is given twice"),
                (good.replace("{x: 'x'}", "{xx: x}"), "no parameter xx; did you mean x?"),
                (good.replace("x: int", "x: long"), "whole.yaml:4:", "would silently change"),
                (good.replace("x: int", "x: unsigned"), "would silently change"),
                (good.replace("x: int", "x: float"), "would silently change"),
                (good.replace("x: int", "x: unit8_t"), "whole.yaml:2:", "did you mean uint8_t?"),
                (good.replace("x: int", "x: char *"), "a wire carries"),
                (good.replace("narrow", "narow"), "whole.yaml:4:", "did you mean narrow?"),
                (good.replace("parts.so", "absent.so"), "whole.yaml:4:", "absent.so"),
                (good + "  - frist.result > 0", "whole.yaml:6:5", "did you mean first?"),
                (good + "  - first.reslt > 0", "did you mean result?"),
                (good + "  - ! x", "put quotes"),
                (good + "  - x ? 1 : 0", "put quotes"),
                (architecture({"a": part("next", "b.result"), "b": part("next", "a.result")}), "a -> b -> a is a cycle"),
                (architecture({"a": part("next", "x")}, assumptions=["x > 5", "x < 3"]), "whole.yaml:5:5", "contradictory"),
                (architecture({"d": "{delay: d.result, initial: 0}"}), "has no `type`"),
                (architecture({"s": "{subsystem: whole.yaml}"}), "contains itself"),
                ("components: " + "[" * 100000, "limit"), ("", "is empty"), ("- a", "expected keys")]:
            with self.subTest(text=text[:300]):
                self.write("whole.yaml", text)
                self.assertRefused(["system", "--no-cache", "whole.yaml"], *fragments)

    def test_the_schema_has_the_readers_keys(self):
        schema = json.loads((ROOT / "docs/architecture.schema.json").read_text())
        forms = {name: set(form["properties"]) for name, form in schema["definitions"].items() if "properties" in form}
        for text, expected in [("zzzzzz: 1", forms["system"]), ("components: {a: {zzzzzz: 1}}", forms["function"] | {"subsystem", "delay"}),
                               ("components: {a: {delay: a, zzzzzz: 1}}", forms["delay"]), ("components: {a: {subsystem: a, zzzzzz: 1}}", forms["subsystem"]),
                               ("protocols: {a: {zzzzzz: 1}}", forms["protocol"])]:
            self.write("whole.yaml", text)
            self.assertEqual(set(re.search("keys here are (.*)", self.proviso("system", "whole.yaml").stderr)[1].split(", ")), expected)


class Tutorial(Case):
    def test_its_commands_print_what_it_shows(self):
        shutil.copytree(ROOT / "examples/weather", self.work, dirs_exist_ok=True)
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.work / "cache")}
        unhurried = f'proviso() {{ "{PROVISO}" "$@" --budget {BUDGET}; }}; '
        steps = re.findall(r"^    \$ (.*)\n((?:    (?!\$).*\n)*)", (self.work / "README.md").read_text(), re.M)
        self.assertGreater(len(steps), 4)
        for command, shown in steps:
            done = self.command("sh", "-c", unhurried + command, env=environment)
            pattern = re.escape(re.sub(r"^    ", "", shown, flags=re.M)).replace(re.escape("..."), ".*")
            self.assertRegex(done.stdout + done.stderr, f"(?s)\\A{pattern}\\Z")
        self.assertTrue(done.stdout.startswith("station: proved"))


unittest.main()
