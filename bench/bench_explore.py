"""`proviso explore`: against itself without the solver or without GUI actions, and against AFL++."""
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from measure import BENCH, PROVISO, WORK, Run, build, measure, show, show_cost

SECONDS: int = int(os.environ.get("EXPLORE_SECONDS", "10"))
SOAK_SECONDS: int = int(os.environ.get("EXPLORE_SOAK_SECONDS", "600"))
PROGRAMS: list[str] = ["readelf -a @@", "gzip -d", "date -d @arg", "expr @arg @arg @arg", "od @arg @@"]
QUIET_AFL: list[str] = ["env", "AFL_QUIET=1", "AFL_NO_UI=1", "AFL_NO_AFFINITY=1", "AFL_SKIP_CPUFREQ=1"]


def explore(*arguments: object) -> tuple[Run, dict[str, Any]]:
    run = measure(PROVISO, "explore", "--json", "-o", tempfile.mkdtemp(dir=WORK), *arguments)
    return run, json.loads(run.output)["results"][0]


def blocks(*arguments: object) -> int:
    return int(explore("--timeout", SECONDS, *arguments)[1]["blocks"])


def all_paths() -> None:
    run, found = explore("--stop-on-crash", "--", build("branches", "-O0", "-s", BENCH / "branches.c"), "@arg", "@arg")
    assert found["queue"] + len(found["crashes"]) == 3
    show_cost("all three paths of branches.c", run, yardsticks=1, megabytes=1024)


def edges(program: Path, corpus: Path) -> int:
    """What a corpus covers, by AFL++'s own instrumentation."""
    measure(*QUIET_AFL, "afl-showmap", "-C", "-q", "-i", corpus, "-o", "edges", "--", program)
    return len((WORK / "edges").read_text().splitlines())


def against_afl(name: str, at_least: float | None) -> None:
    source, seeds = BENCH / f"{name}.c", WORK / "seeds"
    seeds.mkdir(exist_ok=True)
    (seeds / "line").write_text("a" * 63 + "\n")
    instrumented = build(f"{name}.afl", "-O2", source, compiler=" ".join([*QUIET_AFL, "afl-clang-fast"]))
    measure(*QUIET_AFL, "afl-fuzz", "-V", SECONDS, "-s", 1, "-i", seeds, "-o", f"{name}.out", "--", instrumented)
    _, found = explore("--timeout", SECONDS, "-i", seeds, "--", build(name, "-O2", "-s", source))
    ours, theirs = edges(instrumented, Path(found["output"]) / "queue"), edges(instrumented, WORK / f"{name}.out/default/queue")
    show(f"{name}.c: {ours} edges against AFL++'s {theirs}", ours / theirs, "times", at_least=at_least)


def main() -> None:
    all_paths()
    for command in PROGRAMS:
        solving, mutating = blocks("--", *command.split()), blocks("--no-solver", "--", *command.split())
        show(f"{command}: {solving} blocks, {mutating} with no solver", solving / mutating, "times")
    against_afl("records", at_least=1.01)
    against_afl("formulas", at_least=None)
    acting, idle = blocks("--gui", "--", "xcalc"), blocks("--gui", "--budget", 1, "--", "xcalc")
    show(f"xcalc: {acting} blocks, {idle} with no actions", acting / idle, "times")
    run, _ = explore("--timeout", SOAK_SECONDS, "--", *PROGRAMS[0].split())
    show(f"peak memory of a worker over {SOAK_SECONDS} s", run.megabytes, "MB", at_most=1024)
