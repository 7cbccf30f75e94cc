"""Timing for the benchmarks. Every figure is a ratio to a peer measured in the same run."""
import functools
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

PROVISO: Path = Path(os.environ.get("PROVISO", "build/proviso")).resolve()
BENCH: Path = Path(__file__).resolve().parent
ROOT: Path = BENCH.parent
_FOLDER: tempfile.TemporaryDirectory[str] = tempfile.TemporaryDirectory(prefix="proviso-bench-")
WORK: Path = Path(_FOLDER.name)
GLIBC: str = "/lib/x86_64-linux-gnu/libc.so.6"
YARDSTICK_ROUNDS: int = 200_000_000


@dataclass(frozen=True)
class Run:
    seconds: float  # processor time, with that of child processes
    elapsed: float
    megabytes: float
    status: int
    output: str


def measure(*command: object, repeat: int = 1) -> Run:
    """Runs a command in WORK, and keeps the fastest of `repeat` runs."""
    def once() -> Run:
        start = os.times().elapsed
        with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, cwd=WORK, text=True) as child:
            assert child.stdout
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        return Run(usage.ru_utime + usage.ru_stime, os.times().elapsed - start, usage.ru_maxrss / 1024,
                   child.returncode, output)
    return min((once() for _ in range(repeat)), key=lambda run: run.seconds)


def build(output: str, *arguments: object, compiler: str = "gcc") -> Path:
    subprocess.run([*compiler.split(), *map(str, arguments), "-o", output], cwd=WORK, check=True)
    return WORK / output


@functools.cache
def yardstick() -> float:
    """The native run time of churn.c, in seconds."""
    return measure(build("churn", "-O2", BENCH / "churn.c"), YARDSTICK_ROUNDS, repeat=3).seconds


def show(what: str, value: float, unit: str, *, at_most: float | None = None, at_least: float | None = None) -> None:
    target = ""
    if at_most is not None:
        target = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        target = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"  {what:<58}{value:>10.2f} {unit:<14}{target}", flush=True)


def show_cost(what: str, run: Run, yardsticks: float, megabytes: float) -> None:
    show(what, run.seconds / yardstick(), "yardsticks", at_most=yardsticks)
    show("  peak memory", run.megabytes, "MB", at_most=megabytes)
