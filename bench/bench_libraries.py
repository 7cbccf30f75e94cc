"""What a second job gains on a whole library. Both runs do the same work, since the budget counts steps."""
from measure import PROVISO, measure, show


def main() -> None:
    one, two = (measure(PROVISO, "discover", "/lib/x86_64-linux-gnu/libz.so.1", "--header", "/usr/include/zlib.h",
                        "--budget", 500_000, "--jobs", jobs) for jobs in (1, 2))
    assert one.output == two.output and "compressBound in libz.so.1: proved" in one.output
    show("discover all of zlib, two jobs against one", one.elapsed / two.elapsed, "times as fast", at_least=1.7)
