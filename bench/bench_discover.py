"""Recommendation and discovery, in yardsticks for one function, loading included."""
import re
import statistics
from pathlib import Path

from measure import GLIBC, PROVISO, ROOT, Run, build, measure, show, yardstick


def functions_in(header: Path) -> list[str]:
    return re.findall(r"^\w[\w ]* (\w+)\(.*;$", header.read_text(), re.M)


def show_runs(what: str, runs: list[Run]) -> None:
    show(f"{what}, median of {len(runs)}", statistics.median(run.seconds for run in runs) / yardstick(), "yardsticks", at_most=2)
    show("  slowest", max(run.seconds for run in runs) / yardstick(), "yardsticks")
    show("  peak memory", max(run.megabytes for run in runs), "MB", at_most=500)


def main() -> None:
    contracts = ROOT / "examples/advice/units.h"
    library = build("units.so", "-O2", "-shared", "-fPIC", "-s", contracts.with_suffix(".c"))
    advice = [measure(PROVISO, "check", library, contracts, name) for name in functions_in(contracts)]
    assert all("It fits with" in run.output for run in advice)
    show_runs("a recommendation", advice)

    header = ROOT / "examples/libc/functions.h"
    found = [measure(PROVISO, "discover", GLIBC, "--header", header, name) for name in functions_in(header)]
    assert all(": proved" in run.output for run in found)
    show_runs("a contract discovered in glibc", found)
