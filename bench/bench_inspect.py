"""`proviso inspect` on all of newlib's C library."""
from measure import PROVISO, measure, show_cost

NEWLIB: str = "/usr/lib/arm-none-eabi/newlib/thumb/v7e-m+fp/hard/libc.a"


def main() -> None:
    run = measure(PROVISO, "inspect", NEWLIB, repeat=3)
    assert run.status == 0 and "Unresolved imports" in run.output
    show_cost("inspect newlib's libc.a", run, yardsticks=4, megabytes=500)
