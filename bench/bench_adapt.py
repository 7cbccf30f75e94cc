"""`proviso adapt` on pairs of scalar functions from glibc and musl, with the wrapper compiled and confirmed."""
import statistics

from measure import GLIBC, PROVISO, WORK, measure, show, yardstick

MUSL: str = "/usr/lib/x86_64-linux-musl/libc.so"
CHARACTER: list[str] = ["--given", "-1 <= c <= 255"]
PAIRS: list[list[str]] = [
    [f"{GLIBC}:abs", f"{GLIBC}:labs"],
    [f"{GLIBC}:ffs", f"{GLIBC}:ffsl"],
    [f"{GLIBC}:isupper", f"{GLIBC}:islower", *CHARACTER],
    [f"{GLIBC}:isalpha", f"{MUSL}:isalpha", *CHARACTER],
    [f"{GLIBC}:tolower", f"{MUSL}:tolower", *CHARACTER],
]


def main() -> None:
    (WORK / "scalars.h").write_text("int abs(int x); long labs(long x); int ffs(int x); int ffsl(long x);\n"
                                    "int isupper(int c), islower(int c), isalpha(int c), tolower(int c);\n")
    runs = [measure(PROVISO, "adapt", *pair, "--header", "scalars.h", "--jobs", 1, repeat=3) for pair in PAIRS]
    assert all(": proved" in run.output for run in runs)
    show(f"adapt, median of {len(runs)} pairs", statistics.median(run.seconds for run in runs) / yardstick(), "yardsticks", at_most=1)
    show("  peak memory", max(run.megabytes for run in runs), "MB", at_most=500)
