"""Random functions over two bytes, checked against what running them on every input shows."""
import os
import random
import unittest

from driver import TARGETS, Case

SEED = int(os.environ.get("SEED", 1))
FUNCTIONS = int(os.environ.get("FUNCTIONS", 10))
BUILDS = [("x86-64", "-O0"), ("x86-64", "-O2"), ("aarch64", "-O1"), ("aarch64", "-O3"),
          ("thumb", "-Os"), ("thumb", "-O0"), ("arm-soft", "-O2")]
VARIABLES = ["x", "y", "z"]


class Generator:
    """Writes C without undefined behaviour: all arithmetic is unsigned, and divisors are odd or positive."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.loops = 0

    def constant(self):
        return f"{self.random.choice([self.random.randrange(12), self.random.randrange(300), self.random.getrandbits(32)])}u"

    def expression(self, depth):
        pick = self.random.choice
        if not depth:
            return pick([*VARIABLES, *VARIABLES, "(unsigned)a", "(unsigned)b", self.constant()])
        left, right = self.expression(depth - 1), self.expression(self.random.randrange(depth))
        return pick([
            f"({left} {pick('+-*&|^+-')} {right})", f"({left} {pick('+-^')} {right})",
            f"({left} {pick(['<<', '>>'])} ({right} & 31))", f"(unsigned)((int){left} >> ({right} & 31))",
            f"({left} {pick('/%')} ({right} | 1))", f"(unsigned)((int){left} {pick('/%')} {self.random.randrange(2, 40)})",
            f"(unsigned)({pick(['signed char', 'unsigned char', 'short', 'unsigned short'])}){left}",
            f"({self.condition(depth - 1)} ? {left} : {right})", f"table[{left} & 15]", f"local[{left} & 3]",
            f"(unsigned)(((unsigned long long){left} * {self.constant()}) >> {self.random.randrange(64)})",
            f"(unsigned)__builtin_{pick(['clz', 'ctz', 'popcount'])}({left} | 256)"])

    def condition(self, depth):
        cast, order = self.random.choice(["", "(int)", "(signed char)"]), self.random.choice(["<", "<=", "==", "!=", ">"])
        simple = f"({cast}{self.expression(depth)} {order} {cast}{self.expression(0)})"
        return simple if self.random.randrange(4) else f"({simple} {self.random.choice(['&&', '||'])} {self.condition(0)})"

    def statement(self, depth):
        kind = self.random.randrange(9) if depth else self.random.choice([0, 0, 0, 3])
        if kind < 3:
            return f"{self.random.choice(VARIABLES)} {self.random.choice(['=', '+=', '^='])} {self.expression(2)};"
        if kind == 3:
            return f"local[{self.expression(0)} & 3] = {self.expression(1)};"
        if kind < 6:
            return f"if {self.condition(1)} {{ {self.block(depth - 1)} }} else {{ {self.block(depth - 1)} }}"
        if kind == 6:
            cases = " ".join(f"case {case}: {self.statement(0)} {self.random.choice(['break;', ''])}" for case in range(6))
            return f"switch ({self.expression(1)} & 7) {{ {cases} }}"
        self.loops += 1
        index, bound = f"i{self.loops}", self.random.choice(["3", "(b & 7)", "b", "(a & 31)"])
        exit = self.random.choice(["", f"if ({index} == {self.random.randrange(40)}) z++;", f"if {self.condition(0)} break;"])
        step = self.random.choice([f"x += {index};", "y += 3;", "z--;", self.statement(0)])
        return f"for (int {index} = 0; {index} < {bound}; {index}++) {{ {exit} {step} }}"

    def block(self, depth):
        return " ".join(self.statement(depth) for _ in range(self.random.randint(1, 2)))

    def body(self):
        return f"{{ unsigned x = a, y = b, z = 1, local[4] = {{1, b, 3, a}}; {self.statement(2)} {self.block(1)} return x + y + z; }}"


DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
static int order(const void *a, const void *b) { return (*(unsigned *)a > *(unsigned *)b) - (*(unsigned *)a < *(unsigned *)b); }
/* Prints the least and greatest results, the rarest, and one near that which never occurs. */
static void survey(unsigned (*function)(signed char, unsigned char)) {
  static unsigned results[1 << 16];
  for (int i = 0; i < 1 << 16; i++) results[i] = function(i, i >> 8);
  qsort(results, 1 << 16, sizeof *results, order);
  unsigned rarest = 0, fewest = -1, absent;
  for (unsigned i = 0, j; i < 1 << 16; i = j) {
    for (j = i; j < 1 << 16 && results[j] == results[i];) j++;
    if (j - i <= fewest) fewest = j - i, rarest = results[i];
  }
  for (absent = rarest; bsearch(&absent, results, 1 << 16, sizeof *results, order);) absent--;
  printf("%u %u %u %u\n", results[0], results[65535], rarest, absent);
}
"""


class Soundness(Case):
    def test_verdicts_agree_with_brute_force(self):
        generator = Generator(SEED)
        table = ", ".join(generator.constant() for _ in range(16))
        prototype = "unsigned {}(signed char a, unsigned char b)".format
        source = f"static const unsigned table[] = {{{table}}};\n"
        for i in range(FUNCTIONS):
            source += f"{prototype(f'holds{i}')} {generator.body()}\n"
            source += f'{prototype(f"fails{i}")} __attribute__((alias("holds{i}")));\n'
        surveys = "".join(f"survey(holds{i});" for i in range(FUNCTIONS))
        driver = self.compile("driver", "-O1", "-w", self.write("driver.c", f"{source}{DRIVER}int main(void) {{ {surveys} }}"))
        header = ""
        for i, line in enumerate(self.command(driver).stdout.splitlines()):
            least, most, rarest, absent = line.split()
            header += f"/*@ ensures {least} <= \\result <= {most} && \\result != {absent}; */ {prototype(f'holds{i}')};\n"
            header += f"/*@ ensures \\result != {rarest}; */ {prototype(f'fails{i}')};\n"
        self.write("contracts.h", header)

        decided = 0
        for target, level in BUILDS:
            compiler, sysroot, _ = TARGETS[target]
            binary = self.library(source, level, compiler=compiler)
            found = self.results("check", "--no-recommend", "--budget", 1_000_000, *sysroot, binary, "contracts.h")
            self.assertEqual(len(found), 2 * FUNCTIONS)
            for name, result in found.items():
                right, wrong = ("proved", "violated") if name.startswith("holds") else ("violated", "proved")
                with self.subTest(name=name, target=target, level=level):
                    self.assertNotEqual(result["verdict"], wrong, result.get("findings"))
                    self.assertNotIn("replay did not confirm", result.get("reason", ""))
                decided += result["verdict"] == right
        self.assertGreater(decided, 0.7 * 2 * FUNCTIONS * len(BUILDS))


if __name__ == "__main__":
    unittest.main()
