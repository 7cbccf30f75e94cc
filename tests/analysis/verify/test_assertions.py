"""Fluent LTL, against a direct evaluation of each formula on lassos."""
import itertools
import random
import unittest

from driver import Case

FLUENTS = "fluent F = <a, b>\nfluent G = <{b, c}, a> initially 1\n"


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "c", "F", "G"])
    operator = rng.choice(["!", "X", "[]", "<>", "[]", "<>", "&&", "||", "->", "<->", "U", "W"])
    arity = 1 if operator in ("!", "X", "[]", "<>") else 2
    return (operator, *(random_formula(rng, rng.randrange(depth)) for _ in range(arity)))


def spell(formula):
    if isinstance(formula, str):
        return formula
    operator, *operands = formula
    return f"({operator} {spell(operands[0])})" if len(operands) == 1 else "(" + f" {operator} ".join(map(spell, operands)) + ")"


def holds(formula, trace, cycle):
    """The cycle is unrolled once, after which the fluents repeat too. A run without actions idles."""
    trace, cycle = [a for a in trace if a != "tau"], [a for a in cycle if a != "tau"] or [None]
    word, loop = trace + cycle + cycle, len(trace) + len(cycle)
    following = [*range(1, len(word)), loop]

    def fluent(starts, ends, value):
        return [value := action in starts or (value and action not in ends) for action in word]

    def until(left, right, weak):
        truth = [weak] * len(word)
        for _ in range(2):
            for i in reversed(range(len(word))):
                truth[i] = right[i] or (left[i] and truth[following[i]])
        return truth

    def evaluate(node):
        if isinstance(node, str):
            return {"F": fluent(["a"], ["b"], False), "G": fluent(["b", "c"], ["a"], True)}.get(node, [a == node for a in word])
        left, right = evaluate(node[1]), evaluate(node[-1])
        pairs = list(zip(left, right))
        return {"!": lambda: [not x for x in left], "X": lambda: [left[i] for i in following],
                "[]": lambda: until(left, [False] * len(word), True), "<>": lambda: until([True] * len(word), left, False),
                "&&": lambda: [x and y for x, y in pairs], "||": lambda: [x or y for x, y in pairs],
                "->": lambda: [not x or y for x, y in pairs], "<->": lambda: [x == y for x, y in pairs],
                "U": lambda: until(left, right, False), "W": lambda: until(left, right, True)}[node[0]]()

    return evaluate(formula)[0]


def random_graph(rng):
    return [[(rng.choice(["a", "b", "c", "d", "tau"]), rng.randrange(4)) for _ in range(rng.choice([0, 1, 1, 2, 2, 2, 2]))]
            for _ in range(4)]


def as_fsp(graph):
    bodies = ["(" + " | ".join(f"{action} -> S{target}" for action, target in edges) + ")" if edges else "STOP" for edges in graph]
    return "P = S0, " + ", ".join(f"S{state} = {body}" for state, body in enumerate(bodies)) + ".\n"


def lassos(graph, states=(0,), word=()):
    if not graph[states[-1]]:
        yield list(word), []
    for start, state in enumerate(states[:-1]):
        if state == states[-1]:
            yield list(word[:start]), list(word[start:])
    for action, target in graph[states[-1]] if len(word) < 5 else []:
        yield from lassos(graph, (*states, target), (*word, action))


def after(graph, word):
    states = {0}
    for step in word:
        states = {target for state in states for action, target in graph[state] if action == step}
    return states


def truth_of_fair_runs(graph, formula, rng):
    """Under fair choice a run is a random walk. Once in a terminal set, it goes on to take every short path there, so a lasso
    whose cycle is a long walk decides a shallow formula as the walk itself does. The stems are all short ones."""
    def reach(start):
        found = [start]
        for state in found:
            found += [target for _, target in graph[state] if target not in found]
        return set(found)

    def walk(state, is_done):
        word = []
        while graph[state] and not is_done(word, state):
            action, state = rng.choice(graph[state])
            word.append(action)
        return word, state

    terminal = {state for state in range(len(graph)) if all(state in reach(other) for other in reach(state))}
    for _ in range(60):
        stem, home = walk(0, lambda word, state: state in terminal and rng.random() < 0.3)
        cycle, _ = walk(home, lambda word, state: len(word) > 300 and state == home)
        yield holds(formula, stem, cycle)


class Assertions(Case):
    def verdicts(self, text, *options):
        results = self.results("verify", self.write("model.lts", text), "--only", "assertions", *options)
        return {name.removeprefix("assert "): result for name, result in results.items()}

    def test_random_formulas_on_all_runs(self):
        seen = []
        for seed in range(40):
            rng = random.Random(seed)
            graph, formulas = random_graph(rng), [random_formula(rng, 4) for _ in range(15)]
            results = self.verdicts(as_fsp(graph) + FLUENTS + "".join(f"assert A{i} = {spell(f)}\n" for i, f in enumerate(formulas)),
                                    "--no-fair-choice")
            for i, formula in enumerate(formulas):
                result, context = results[f"A{i}"], (seed, spell(formula))
                seen.append(result["verdict"])
                if result["verdict"] == "proved":
                    self.assertTrue(all(holds(formula, *lasso) for lasso in lassos(graph)), context)
                    continue
                trace, cycle = ([step["action"] for step in result["counterexample"].get(part, [])] for part in ("trace", "cycle"))
                self.assertTrue(after(graph, trace + cycle * 5), context)
                endings = [cycle] if "cycle" in result["counterexample"] else [[], ["a"], ["b", "c"]]
                self.assertFalse(any(holds(formula, trace, ending) for ending in endings), context)
        self.assertGreater(min(seen.count("proved"), seen.count("violated")), 100)

    def test_random_formulas_on_fair_runs(self):
        needing = 0
        for seed in range(12):
            rng = random.Random(seed)
            graph = [[(rng.choice("abcd"), rng.randrange(3)) for _ in range(2)] for _ in range(3)]
            formulas = [("[]", ("<>", random_formula(rng, 2))) if i % 2 else ("<>", ("[]", random_formula(rng, 2))) for i in range(6)]
            results = self.verdicts(as_fsp(graph) + FLUENTS + "".join(f"assert A{i} = {spell(f)}\n" for i, f in enumerate(formulas)))
            for i, formula in enumerate(formulas):
                self.assertEqual(results[f"A{i}"]["verdict"] == "proved", all(truth_of_fair_runs(graph, formula, rng)), (seed, spell(formula)))
                needing += "assumptions" in results[f"A{i}"]
        self.assertGreater(needing, 5)

    def test_a_safety_formula_as_a_process(self):
        """A trace is allowed just if some way on from it keeps the formula. `d` stands for every other action."""
        endings = [(list(stem), list(cycle)) for stem in ("", *"abcd") for cycle in (*"abcd", "ab", "ac", "bc")]
        for formula in (("[]", ("->", "a", ("X", "b"))), ("[]", ("->", "F", ("!", "c"))), ("W", ("!", "c"), ("&&", "b", ("X", ("X", "G")))),
                        ("[]", ("->", "c", ("X", ("W", ("!", "c"), "F")))), ("||", ("[]", ("!", "a")), ("[]", ("!", "b")))):
            named = "".join(action for action, fluents in (("a", "FG"), ("b", "FG"), ("c", "G")) if set(action + fluents) & set(spell(formula)))
            words = ["".join(word) for word in itertools.product(named, repeat=3)]
            model = self.write("model.lts", FLUENTS + f"ltl_property P = {spell(formula)}\nconstraint C = {spell(formula)}\n"
                               + "".join(f"W{word} = ({' -> '.join(word)} -> done -> STOP) + {{a, b, c}}.\n" for word in words)
                               + "property NEVER = STOP + {done}.")
            for word in words[::2]:
                is_kept = any(holds(formula, [*word, *stem], cycle) for stem, cycle in endings)
                self.assertEqual([self.result("verify", model, target, "--only", "safety", "--jobs", 1)["verdict"] == "proved"
                                  for target in (f"(W{word} || P)", f"(W{word} || C || NEVER)")], [is_kept, not is_kept], (spell(formula), word))

    def test_only_a_safety_formula_is_a_process(self):
        self.assertRefused(["verify", self.write("m.lts", "P = (a -> P).\nconstraint C = [](a -> <>b)")], "m.lts:2:", "not a safety property")
        self.assertRefused(["verify", self.write("m.lts", "P = (a -> P).\nltl_property C = (a && !a)")], "m.lts:2:", "no run")

    def test_under_fair_choice_recurrence_is_progress(self):
        for seed in range(60):
            text = as_fsp(random_graph(random.Random(seed))) + "progress A = {a, b}\nassert A = []<>{a, b}\n"
            results = self.results("verify", self.write("model.lts", text))
            self.assertEqual(results["assert A"]["verdict"], results["progress A"]["verdict"], seed)

    def test_fair_choice_is_stated_where_it_is_needed(self):
        text = """P = (heads -> P | tails -> P).
                  assert RUNS = []<>(heads && X heads && X X tails)
                  assert SETTLES = (<>[]heads || <>[]tails)
                  assert UNSETTLED = !SETTLES
                  assert GOES_ON = []<>{heads, tails}
                  assert SOON = (heads || X heads)"""
        results = self.verdicts(text)
        self.assertEqual({name: (results[name]["verdict"], "assumptions" in results[name]) for name in results if name != "DEFAULT"},
                         {"RUNS": ("proved", True), "SETTLES": ("violated", False), "UNSETTLED": ("proved", True),
                          "GOES_ON": ("proved", False), "SOON": ("violated", False)})
        self.assertEqual(self.verdicts(text, "--no-fair-choice")["RUNS"]["verdict"], "violated")

    def test_indices_quantifiers_and_parameters(self):
        results = self.verdicts("""range R = 1..3
            USER = (in -> out -> USER). ||S = u[R]:USER \\ {u}.
            fluent IN[i:R] = <u[i].in, u[i].out>
            assert APART(I=1, J=1) = (rigid(I == J) || []!(IN[I] && IN[J]))
            assert ALL = forall[i:R][j:R] APART(i, j)
            assert SOME = [](u[2].in -> IN[R] && exists[i:2..3] IN[i])
            ||T = S.""", "S")
        self.assertEqual([results[name]["verdict"] for name in ("APART", "ALL", "SOME")], ["proved", "violated", "proved"])
        self.assertEqual(len(results["ALL"]["counterexample"]["trace"][-1]["fluents"]), 2)


if __name__ == "__main__":
    unittest.main()
