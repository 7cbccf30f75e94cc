"""The methods against each other, and against strong simulation computed from its definition."""
import itertools
import math
import random
import unittest
from fractions import Fraction

from driver import ROOT, Case

METHODS = ["auto", "monolithic", "agar", "learn"]
EXAMPLE = ROOT / "examples/probabilistic"

# A system is (initial distribution, [(state, label, distribution)]), and a distribution is {state: probability}.


def random_distribution(rng, states):
    support = rng.sample(range(states), min(states, rng.choice([1, 1, 2, 2, 3])))
    weights = [rng.choice([1, 1, 2]) for _ in support]
    return {state: Fraction(weight, sum(weights)) for state, weight in zip(support, weights)}


def random_system(rng, labels, states, steps):
    return random_distribution(rng, states), [(rng.randrange(states), rng.choice(labels), random_distribution(rng, states)) for _ in range(steps)]


def alphabet(system):
    return {label for _, label, _ in system[1]}


def joint(distributions):
    return {tuple(state for state, _ in choice): math.prod(share for _, share in choice)
            for choice in itertools.product(*(distribution.items() for distribution in distributions))}


def compose(parts):
    initial, steps = joint(part[0] for part in parts), []
    states = list(initial)
    for state in states:
        for label in sorted(set().union(*map(alphabet, parts))):
            options = [[target for source, name, target in part[1] if (source, name) == (own, label)] if label in alphabet(part) else [{own: 1}]
                       for own, part in zip(state, parts)]
            for choice in itertools.product(*options):
                steps.append((state, label, joint(choice)))
                states += [target for target in steps[-1][2] if target not in states]
    return initial, steps


def simulates(specification, system):
    """By Hall's theorem, one distribution moves onto another unless a set of targets gets less than it must."""
    refuted = set()

    def moves_onto(own, other):
        subsets = (set(subset) for size in range(len(other)) for subset in itertools.combinations(other, size))
        return all(sum(share for state, share in own.items() if all(t in subset or (state, t) in refuted for t in other))
                   <= sum(other[t] for t in subset) for subset in subsets)

    def answers(state, label):
        return [t for source, name, t in specification[1] if (source, name) == (state, label)] if label in alphabet(specification) else [{state: 1}]

    others = set(specification[0]).union(*(target for _, _, target in specification[1]))
    while failing := {(state, other) for state, label, target in system[1] for other in others
                      if (state, other) not in refuted and not any(moves_onto(target, answer) for answer in answers(other, label))}:
        refuted |= failing
    return moves_onto(system[0], specification[0])


def as_aut(system):
    def spell(distribution):
        return " ".join(f"{state} {share}" for state, share in distribution.items()).rsplit(" ", 1)[0]
    return f"des ({spell(system[0])},{len(system[1])},9)\n" + "".join(f'({s},"{label}",{spell(t)})\n' for s, label, t in system[1])


def from_json(system):
    def read(chances):
        return {state: Fraction(share) for state, share in chances}
    return read(system["initial"]), [(state, label, read(target)) for state, label, target in system["transitions"]]


class Refines(Case):
    def test_random_systems(self):
        verdicts = []
        for seed in range(120):
            rng = random.Random(seed)
            parts = [random_system(rng, rng.sample("abcd", 3), 3, rng.randint(3, 5)) for _ in range(rng.randint(1, 3))]
            specification = random_system(rng, "ab", rng.randint(2, 3), rng.randint(3, 7))
            paths = [self.write(f"{i}.aut", as_aut(system)) for i, system in enumerate([specification, *parts])]
            product = compose(parts)
            verdicts.append("proved" if simulates(specification, product) else "violated")
            for method in METHODS[1:]:
                result = self.result("refines", "--method", method, "--budget", 60000000, *paths)
                self.assertEqual(result["verdict"], verdicts[-1], (seed, method))
                if "counterexample" in result:
                    self.assertFalse(simulates(specification, from_json(result["counterexample"])), (seed, method))
        self.assertGreater(min(verdicts.count("proved"), verdicts.count("violated")), 25)

    def test_the_example(self):
        for method in METHODS:
            for server, verdict in ("server", "proved"), ("flaky_server", "violated"):
                paths = (EXAMPLE / f"{name}.aut" for name in ("service", "client", server))
                self.assertEqual(self.result("refines", "--method", method, *paths)["verdict"], verdict)

    def test_fractions_are_exact(self):
        def coin(name, share):
            return self.write(name, f'des (0 {share} 1,2,2)\n(0,"heads",0)\n(1,"tails",1)\n')
        specification = coin("s.aut", "1/10")
        self.assertEqual(self.result("refines", specification, coin("p.aut", "0.1"))["verdict"], "proved")
        self.assertEqual(self.result("refines", specification, coin("p.aut", f"{10 ** 40 + 1}/{10 ** 41}"))["verdict"], "violated")

    def test_parts_do_not_synchronise_on_tau(self):
        never = self.write("s.aut", 'des (0,1,2)\n(1,"a",1)\n')
        parts = self.write("p.aut", 'des (0,2,2)\n(0,"tau",1)\n(1,"a",1)\n'), self.write("q.aut", 'des (0,1,2)\n(1,"tau",1)\n')
        self.assertEqual({self.result("refines", "--method", method, never, *parts)["verdict"] for method in METHODS}, {"violated"})

    def test_limits(self):
        coins = [self.write(f"{i}.aut", f'des (0,2,2)\n(0,"toss{i}",0 1/2 1)\n(1,"back{i}",0)\n') for i in range(30)]
        anything = self.write("s.aut", "des (0,0,1)\n")
        self.assertIn("memory limit", self.result("refines", "--method", "monolithic", "--memory", 20, anything, *coins)["reason"])
        self.assertEqual(self.result("refines", "--method", "learn", "--budget", 100, anything, *coins)["verdict"], "unknown")
        self.assertEqual(self.result("refines", anything, *coins)["verdict"], "proved")

    def test_refusals(self):
        good = self.write("good.aut", "des (0,0,1)\n")
        for target, cause in [("0 2/3 1 2/3 0", "exceed 1"), ("0 3/2 1", "exceed 1"), ("0 1/2 7", "state 7 is out of range"),
                              ("0 1/0 1", "expected a probability"), ("0 -1/2 1", "expected a probability"), ("0 1/2", "must end with a state")]:
            self.write("bad.aut", f'des (0,2,2)\r\n(0,"a",1)\r\n(1,"a",{target})\r\n')
            self.assertRefused(["refines", good, "bad.aut"], "bad.aut:3:", cause)


if __name__ == "__main__":
    unittest.main()
