"""The checker, in yardsticks."""
from measure import BENCH, GLIBC, PROVISO, ROOT, build, measure, show_cost


def main() -> None:
    isalpha = measure(PROVISO, "check", GLIBC, ROOT / "examples/isalpha/isalpha.smt2", "isalpha", repeat=3)
    assert "It fits with" in isalpha.output, isalpha.output
    show_cost("glibc's isalpha, with advice", isalpha, 2, 300)

    library = build("tokens.so", "-O0", "-shared", "-fPIC", BENCH / "tokens.c")
    tokens = measure(PROVISO, "check", "--jobs", 1, library, BENCH / "tokens.h", repeat=3)
    assert ": proved" in tokens.output, tokens.output
    show_cost("tokens.c at -O0, 262,144 paths", tokens, 5, 300)

    ctype = measure(PROVISO, "check", "--jobs", 1, "-D__FC_MACHDEP_X86_64", GLIBC, "/usr/share/frama-c/libc/ctype.h", repeat=3)
    assert ctype.status == 0, ctype.output
    show_cost("Frama-C's ctype.h against glibc", ctype, 4, 300)
