"""Summarising loops; checks of scanning code with and without summaries; and Z3's strings against our encoding."""
import json
import statistics

from measure import PROVISO, ROOT, WORK, build, measure, show

LENGTHS: list[int] = [16, 64, 256]
PATIENCE: int = 20  # seconds, for Z3
BUDGET: int = 20_000_000  # for a check
BLANKS: str = "while (*p == ' ' || *p == '\\t') p++;"
WORD: str = "while (*p && *p != ' ' && *p != '=') p++;"
DIGITS: str = "while (*p >= '0' && *p <= '9') p++;"
CHAINS: dict[str, str] = {
    "one": BLANKS,
    "two": BLANKS + WORD,
    "four": BLANKS + WORD + BLANKS + DIGITS,
    "six": BLANKS + WORD + BLANKS + "if (*p == '=') p++;" + BLANKS + DIGITS + BLANKS,
    "calls": 'p += strspn(p, " \\t"); p += strcspn(p, " =");',
}


def summarising() -> None:
    fixtures = ROOT / "tests/analysis/loops/fixtures"
    run = measure(PROVISO, "loops", "--json", "--jobs", 1, fixtures / "kinds.c", fixtures / "styles.c")
    seconds = [result["seconds"] for result in json.loads(run.output)["results"] if "summary" in result]
    show("a loop of each kind: median to a proved summary", statistics.median(seconds), "s", at_most=1)
    show("  slowest", max(seconds), "s", at_most=1)
    show("  whole run, for each summary", run.seconds / len(seconds), "s", at_most=1)
    show("  peak memory", run.megabytes, "MB", at_most=500)


def check_seconds(name: str, length: int | None, *options: str) -> tuple[float, bool]:
    """The time to check that a chain stays inside a string of this length or of any, and whether that was proved."""
    string = f"\\valid_read(p + (0 .. {length})) && p[{length}] == 0" if length else "valid_read_string(p)"
    (WORK / "chains.h").write_text(f"/*@ requires {string};\n"
                                   f"    ensures 0 <= \\result <= {length or 'strlen(p)'}; */\nlong {name}(const char *p);\n")
    run = measure(PROVISO, "check", "--json", "--no-recommend", "--budget", BUDGET, *options, "chains.so", "chains.h")
    return run.seconds, json.loads(run.output)["results"][0]["verdict"] == "proved"


def compare(name: str, length: int | None) -> float:
    """Shows both times, and returns the gain. Where no proof comes without summaries, the true gain is larger."""
    (fast, is_proved), (slow, is_within_reach) = check_seconds(name, length), check_seconds(name, length, "--no-summaries")
    show(f"chain {name}, length {length or 'open'}: with summaries", fast, "s" if is_proved else "s, no proof")
    show("  without", slow, "s" if is_within_reach else "s, no proof")
    return slow / fast if is_proved else 0


def chains() -> None:
    (WORK / "chains.c").write_text("#include <string.h>\n" + "".join(
        f"long {name}(const char *p) {{ const char *s = p; {body} return p - s; }}\n" for name, body in CHAINS.items()))
    build("chains.so", "-O2", "-shared", "-fPIC", "chains.c")
    gains = {(name, length): compare(name, length) for name in CHAINS for length in (*LENGTHS, None)}
    show("median speed-up at 256 (at least, where no proof came)", statistics.median(gains[name, 256] for name in CHAINS),
         "times", at_least=79)


def theory_of_strings(length: int) -> str:
    """Chain `two`: can its spans together be longer than the string?"""
    blank, stop = '(re.union (str.to_re " ") (str.to_re "\\u{9}"))', '(re.union (str.to_re " ") (str.to_re "="))'
    return f"""(declare-const s String) (declare-const i Int) (declare-const j Int)
        (assert (<= (str.len s) {length})) (assert (<= 0 i)) (assert (<= 0 j))
        (define-fun blanks () String (str.substr s 0 i)) (define-fun word () String (str.substr s i j))
        (assert (= (str.len blanks) i)) (assert (str.in_re blanks (re.* {blank}))) (assert (not (str.in_re (str.at s i) {blank})))
        (assert (= (str.len word) j)) (assert (not (str.contains word " "))) (assert (not (str.contains word "=")))
        (assert (or (= (+ i j) (str.len s)) (str.in_re (str.at s (+ i j)) {stop})))
        (push) (assert (> (+ i j) {length})) (check-sat) (pop)
        (assert (= i {length // 2})) (assert (= j {length // 4})) (check-sat)"""


def encodings() -> None:
    """One proof and one witness. Our time also holds loading the library and following its code."""
    for length in 16, 256:
        (WORK / "strings.smt2").write_text(theory_of_strings(length))
        theory = measure("z3", f"-T:{PATIENCE}", "strings.smt2")
        (WORK / "witness.h").write_text(f"/*@ requires \\valid_read(p + (0 .. {length})) && p[{length}] == 0;\n"
                                        f"    ensures \\result != {length // 2 + length // 4}; */\nlong two(const char *p);\n")
        direct = check_seconds("two", length)[0] + measure(PROVISO, "check", "--no-recommend", "chains.so", "witness.h").seconds
        unit = "times" if theory.output.split() == ["unsat", "sat"] else "times or more"
        show(f"Z3's theory of strings over ours, length {length}", theory.seconds / direct, unit)


def main() -> None:
    summarising()
    chains()
    encodings()
