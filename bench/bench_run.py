"""Concrete code under `proviso run`, against the processor."""
from measure import PROVISO, WORK, YARDSTICK_ROUNDS, measure, show, yardstick

SHARE: int = 10


def main() -> None:
    native = yardstick() / SHARE
    emulated = measure(PROVISO, "run", "--", WORK / "churn", YARDSTICK_ROUNDS // SHARE, repeat=3)
    assert emulated.output == measure(WORK / "churn", YARDSTICK_ROUNDS // SHARE).output
    show("churn.c under proviso run", emulated.seconds / native, "times native", at_most=40)
    show("starting /bin/true", measure(PROVISO, "run", "--", "/bin/true", repeat=3).seconds / yardstick(), "yardsticks")
