"""Learning and proving a protocol of 10 functions and 20 states, beside counters that never stop."""
import json
import random

from measure import PROVISO, WORK, build, measure, show_cost

FUNCTIONS: int = 10
STATES: int = 20


def function(number: int, chance: random.Random) -> str:
    """The first function passes through every state and the second is legal in one, so no two states are alike."""
    if number == 0:
        targets = {state: (state + 1) % STATES for state in range(STATES)}
    elif number == 1:
        targets = {STATES - 1: 0}
    else:
        targets = {state: chance.randrange(STATES) for state in range(STATES) if chance.random() < 0.6}
    cases = "".join(f"case {state}: state = {target}; break; " for state, target in targets.items())
    return (f"long step{number}(int amount) {{ switch (state) {{ {cases}default: abort(); }}"
            f" total += amount; return total + ++calls[{number}]; }}\n")


def main() -> None:
    chance = random.Random(1)
    (WORK / "protocol.h").write_text("".join(f"long step{number}(int amount);\n" for number in range(FUNCTIONS)))
    (WORK / "protocol.c").write_text(f"#include <stdlib.h>\nstatic int state;\nstatic long total, calls[{FUNCTIONS}];\n"
                                     + "".join(function(number, chance) for number in range(FUNCTIONS)))
    library = build("protocol.so", "-O2", "-shared", "-fPIC", "-s", "protocol.c")
    run = measure(PROVISO, "interface", "--json", library, "protocol.h", repeat=3)
    result = json.loads(run.output)["results"][0]
    assert (result["verdict"], result["automaton"]["states"]) == ("proved", STATES), result
    show_cost(f"prove a protocol of {FUNCTIONS} functions and {STATES} states", run, 10, 500)
