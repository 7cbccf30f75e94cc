"""The exhaustive search beside SPIN's, and each method on models that grow."""
import json
import re
import subprocess
from typing import Any

from measure import BENCH, PROVISO, ROOT, WORK, Run, build, measure, show

METHODS: list[str] = ["monolithic", "minimise", "asym", "sym", "circ", "agar", "auto"]
SIZES: dict[str, list[int]] = {"gas_station": [3, 5, 8], "chiron": [3, 6, 12], "mer_arbiter": [3, 6, 24],
                               "rover": [2, 4, 8], "token_ring": [4, 12, 100], "pipeline": [4, 12, 100]}
SECONDS: int = 5


def verify(*arguments: object, repeat: int = 1) -> tuple[Run, list[dict[str, Any]]]:
    run = measure(PROVISO, "verify", "--json", "--jobs", 1, *arguments, repeat=repeat)
    return run, json.loads(run.output)["results"]


def against_spin() -> None:
    subprocess.run(["spin", "-a", BENCH / "diners.pml"], cwd=WORK, check=True, stdout=subprocess.DEVNULL)
    spin = measure(build("pan", "-O2", "-w", "-DSAFETY", "-DNOREDUCE", "-DBFS", "pan.c"), "-w22", repeat=3)
    ours, (small, *_) = verify(BENCH / "diners.lts", "--exhaustive", repeat=3)
    assert re.search(rf"\b{small['states']} states, stored", spin.output), spin.output
    show(f"{small['states']} states: speed over SPIN's", spin.seconds / ours.seconds, "times", at_least=3)
    show("  memory over SPIN's", ours.megabytes / spin.megabytes, "times", at_most=0.33)
    larger, (large, *_) = verify(BENCH / "diners.lts", "--exhaustive", "-DN=12")
    # With more philosophers, each state has more transitions, so the time is compared for each of those.
    show(f"{large['states']} states: time a transition, over the above",
         larger.seconds / large["transitions"] / (ours.seconds / small["transitions"]), "times", at_most=1.5)
    show("  time a state, over the above", larger.seconds / large["states"] / (ours.seconds / small["states"]), "times")
    show("  memory a state, over the above", larger.megabytes / large["states"] / (ours.megabytes / small["states"]), "times", at_most=1.5)


def tabulate() -> None:
    print(f"  {'model':<13}{'N':>4} {'method':<11}{'verdict':<9}{'assumption':>10}{'states':>10}{'MB':>7}{'seconds':>9}")
    for model, sizes in SIZES.items():
        for method in METHODS:
            for size in sizes:
                run, (_, safety) = verify(ROOT / f"examples/models/{model}.lts", f"-DN={size}", "--only", "safety",
                                          "--method", method, "--timeout", SECONDS)
                assumed = max((each["automaton"]["states"] for each in safety.get("learned_assumptions", [])), default="")
                print(f"  {model:<13}{size:>4} {method:<11}{safety['verdict']:<9}{assumed:>10}{safety['largest_state_space']:>10}"
                      f"{run.megabytes:>7.0f}{run.seconds:>9.2f}", flush=True)
                if safety["verdict"] != "proved":
                    break


def main() -> None:
    against_spin()
    run, (overall, _) = verify(ROOT / "examples/models/mer_arbiter.lts", "-DN=24", "--only", "safety")
    assert overall["verdict"] == "proved"
    show("the arbiter with 24 users", run.seconds, "seconds", at_most=20)
    tabulate()
