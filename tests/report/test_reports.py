"""The page, SARIF, JUnit, certificates and baselines."""
import hashlib
import json
import unittest
from html.parser import HTMLParser
from xml.etree import ElementTree

from driver import ROOT, Case

SOURCE = """
int clamp(int x) { return x < 0 ? 0 : x > 9 ? 9 : x; }
int share(int total, int parts) { return total / parts; }
int twice(int x) { return x + x; }
"""
HEADER = """/*@ ensures digit: 0 <= \\result <= 9; */
int clamp(int x);
/*@ requires total >= 0; ensures \\result <= total; */
int share(int total, int parts);
/*@ requires 0 <= x < 100; ensures small: \\result < 100; */
int twice(int x);
"""
HOSTILE = '<script>document.title=1</script>"&amp;\x01</svg>'


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


class Reports(Case):
    def setUp(self):
        super().setUp()
        self.build()

    def build(self, source=SOURCE, header=HEADER):
        self.library(source)
        self.write("my parts.h", header)

    def check(self, *options):
        return self.proviso("check", "--no-recommend", "--budget", 20000000, "component.so", "my parts.h", *options)

    def read(self, name):
        return (self.work / name).read_text()

    def browse(self, name):
        """The page as Chromium has it once it has loaded."""
        done = self.command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                            f"--user-data-dir={self.work}/profile", "--dump-dom", (self.work / name).as_uri())
        self.assertEqual(done.returncode, 0, done.stderr)
        return Elements(done.stdout)

    def test_the_page_holds_the_evidence_and_the_audit(self):
        self.assertEqual(self.check("--html", "out/page.html").returncode, 1)
        page = self.read("out/page.html")
        digest = hashlib.sha256((self.work / "component.so").read_bytes()).hexdigest()
        for part in ("<h1>check: violated</h1>", digest, "libc.so.6", "VEX 3.", "Z3 4.", "component.so &apos;my parts.h&apos;"):
            self.assertIn(part, page)
        self.assertRegex(page, r"<mark>share\S* +idiv")
        self.assertRegex(page, r"<td>digit<td>.*>proved<")
        self.assertRegex(page, r"<td>small<td>.*>violated<")

    def test_the_printed_page_shows_what_is_folded_away(self):
        self.write("plan.yaml", "inputs: {x: int}\nassumptions: [x < 5]\nguarantees: [a.result < 5]\n"
                                "components: {a: {prototype: int a(int x), ensures: [\\result == x], with: {x: x}}}\n")
        self.proviso("system", "plan.yaml", "--html", "plan.html")
        self.command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                     f"--user-data-dir={self.work}/profile", "--print-to-pdf=plan.pdf", (self.work / "plan.html").as_uri())
        printed = self.command("pdftotext", "plan.pdf", "-").stdout
        for part in ("plan: proved", "from what is known of a", hashlib.sha256((self.work / "plan.yaml").read_bytes()).hexdigest()):
            self.assertIn(part, printed)

    def test_names_stay_text(self):
        self.write(f"{HOSTILE[:8]}.lts", 'P = ("' + HOSTILE.replace('"', '\\"') + '" -> a -> P). Q = (a -> Q). property NO = STOP + {a}.')
        self.proviso("verify", f"{HOSTILE[:8]}.lts", "--html", "v.html", "--junit", "v.xml")
        self.assertIn("<script>document.title=1</script>", ElementTree.parse(self.work / "v.xml").findall(".//failure")[1].text)
        self.proviso("assume", f"{HOSTILE[:8]}.lts", "--html", "a.html")
        self.command("objcopy", "--redefine-sym", "share=<script>", self.compile("p.o", "-O2", "-c", "component.c"))
        self.write("c.smt2", "(declare-const a (_ BitVec 32)) (declare-const b (_ BitVec 32)) (declare-const ret (_ BitVec 32)) (assert (= ret a))")
        self.assertEqual(self.proviso("check", "--no-recommend", "--budget", 20000000, "p.o", "c.smt2", "<script>", "--html", "c.html").returncode, 1)
        self.write("all.html", "".join(self.read(name) for name in ("c.html", "v.html", "a.html")))
        shown = self.browse("all.html")
        self.assertNotIn("script", shown.tags)
        self.assertIn("svg", shown.tags)
        self.assertIn("<script>: violated", shown.text)
        self.assertIn('<script>document.title=1</script>"&amp; </svg>', shown.text)

    def test_every_analysis_takes_the_options(self):
        commands = [line.split()[0] for line in self.proviso("--help").stdout.splitlines() if line.startswith("  ")]
        for command in commands:
            usage = self.proviso(command, "--help").stdout
            of_the_run = () if command == "merge" else ("certificate", "baseline")
            self.assertEqual({f"--{name}" in usage for name in ("json", "html", "sarif", "junit", *of_the_run)}, {"--json" in usage})
        self.proviso("verify", ROOT / "examples/models/order.lts", "--method", "asym", "--html", "v.html")
        self.assertRegex(self.read("v.html"), r"(?s)SYSTEM</summary>.*safety</summary>.*<svg.*What INPUT assumes")

    def test_sarif(self):
        self.check("--sarif", "r.sarif")
        log = json.loads(self.read("r.sarif"))
        run, = log["runs"]
        self.assertEqual(log["version"], "2.1.0")
        twice, = (result for result in run["results"] if result["message"]["text"].startswith("twice"))
        place = twice["locations"][0]["physicalLocation"]
        self.assertEqual((twice["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]), ("error", "my%20parts.h", 5))
        self.assertEqual(run["originalUriBaseIds"][place["artifactLocation"]["uriBaseId"]]["uri"], self.work.resolve().as_uri() + "/")
        self.assertEqual(run["columnKind"], "unicodeCodePoints")
        for result in run["results"]:
            self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], result["ruleId"])
            self.assertIn("physicalLocation", result["locations"][0])

    def test_junit(self):
        self.check("--junit", "r.xml")
        suite = ElementTree.parse(self.work / "r.xml").find("testsuite")
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("3", "2"))
        self.assertEqual({case.get("name"): case.find("failure") is not None for case in suite}, {"clamp": False, "share": True, "twice": True})

    def test_z3_confirms_a_certificate(self):
        self.build(header=HEADER.replace("total >= 0", "total >= 0 && parts > 0"))
        results = json.loads(self.check("--certificate", "proofs", "--json").stdout)["results"]
        scripts = [obligation["script"] for result in results for obligation in result.get("certificate", [])]
        self.assertEqual(sorted(scripts), sorted(f"proofs/{path.name}" for path in (self.work / "proofs").iterdir()))
        self.assertTrue(any("bvsdiv" in self.read(script) or "bvudiv" in self.read(script) for script in scripts))
        self.assertEqual({self.command("z3", script).stdout for script in scripts}, {"unsat\n"})

    def test_cvc5_confirms_floats_loops_and_names_of_its_own(self):
        self.build("unsigned twice(float store) { union { float f; unsigned u; } v = {store + store}; return v.u >> 31; }"
                   "void fill(volatile char *abs, unsigned n) { for (unsigned i = 0; i < n; i++) abs[i] = 1; }",
                   "/*@ requires store > 1; ensures \\result == 0; */ unsigned twice(float store);"
                   "/*@ requires \\valid(abs + (0 .. n - 1)); */ void fill(char *abs, unsigned n);")
        results = json.loads(self.check("--certificate", "proofs", "--json").stdout)["results"]
        self.assertEqual([result["verdict"] for result in results], ["proved", "proved"])
        self.assertIn("a step of the induction over its loops", [obligation["name"] for obligation in results[1]["certificate"]])
        scripts = sorted((self.work / "proofs").iterdir())
        self.assertTrue(any("fp.add" in script.read_text() for script in scripts))
        self.assertEqual({self.command("cvc5", script).stdout for script in scripts}, {"unsat\n"})

    def gate(self):
        done = self.check("--baseline", "base.json", "--json", "--junit", "r.xml", "--sarif", "r.sarif")
        regressions = json.loads(done.stdout)["baseline"]["regressions"]
        self.assertEqual(done.returncode, int(bool(regressions)))
        self.assertEqual(int(ElementTree.parse(self.work / "r.xml").find("testsuite").get("failures")), len({r["name"] for r in regressions}))
        return [(regression["name"], regression["cause"].split(":")[0]) for regression in regressions]

    def test_a_baseline_accepts_what_is_known_and_keeps_its_reason(self):
        baseline = json.loads(self.check("--json").stdout)
        baseline["results"][2]["accepted"] = "callers stay below 50"
        self.write("base.json", "\ufeff" + json.dumps(baseline, indent=1).replace("\n", "\r\n"))
        self.build("int pad(void) { return 7; }" + SOURCE, "\n\n" + HEADER)
        self.assertEqual(self.gate(), [])
        self.assertIn("callers stay below 50", self.read("r.sarif"))
        self.write("base.json", self.check("--baseline", "base.json", "--json").stdout)
        self.assertIn("twice: accepted (callers stay below 50)", self.check("--baseline", "base.json").stdout)

    def test_a_baseline_fails_on_each_kind_of_regression(self):
        self.write("base.json", self.check("--json").stdout)
        self.build(SOURCE.replace("? 9 :", "? 10 :"))
        self.assertEqual(self.gate(), [("clamp", "a new violation")])
        self.build(header=HEADER.replace("\\result < 100;", "\\result < 100; ensures \\result > 0;"))
        self.assertEqual(self.gate(), [("twice", "a new violation")])
        self.build(header=HEADER.split("\n", 2)[2])
        self.assertEqual(self.gate(), [("clamp", "it has vanished")])
        self.build("#include <stdlib.h>\n" + SOURCE.replace("return x < 0", "volatile char *p = malloc(1); *p = 0; free((void *)p); return x < 0"))
        self.assertEqual(set(self.gate()), {("clamp", "a new assumption")})
        self.build(SOURCE.replace("return x < 0", 'if (x == 5) __asm__ volatile(".byte 0x62, 0xf1, 0x7c, 0x48, 0x58, 0xc0"); return x < 0'))
        self.assertEqual(self.gate(), [("clamp", "a weaker verdict")])

    def test_refusals(self):
        arguments = ["check", "component.so", "my parts.h"]
        self.assertRefused([*arguments, "--baseline", self.write("cut.json", '{\n"results": [')], "cut.json:2")
        self.assertRefused([*arguments, "--baseline", self.write("other.json", '{"command": "verify", "results": []}')], "proviso check --json")
        self.assertRefused([*arguments, "--html", "."], "name of a file")


if __name__ == "__main__":
    unittest.main()
