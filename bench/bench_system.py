"""Architectures of three levels, in which each component has a library and a header of its own."""
import shutil
from pathlib import Path

from measure import PROVISO, WORK, Run, build, measure, show, show_cost

VARIANTS: int = 7
CONTRACT: str = "/*@ requires 0 <= x <= 1000; assigns \\nothing; ensures 0 <= \\result <= 1000; */\nint stage(int x);\n"


def variant(number: int) -> Path:
    source = WORK / f"stage{number}.c"
    source.write_text(f"int stage(int x) {{ return x > {500 + number} ? 1000 - x : x * {number + 3} % 997; }}\n")
    return build(f"stage{number}.so", "-O2", "-shared", "-fPIC", "-s", source)


def write_chain(folder: Path, name: str, widths: list[int], libraries: list[Path]) -> None:
    """A system whose components form a chain, and are systems themselves while there are more widths."""
    lines = ["inputs: {x: int}", "assumptions: [0 <= x <= 1000]", "components:"]
    wire = "x"
    for position in range(widths[0]):
        inner = f"{name}_{position}"
        if len(widths) > 1:
            write_chain(folder, inner, widths[1:], libraries)
            body = f"subsystem: {inner}.yaml"
        else:
            shutil.copy(libraries[position % len(libraries)], folder / f"{inner}.so")
            (folder / f"{inner}.h").write_text(CONTRACT)
            body = f"binary: {inner}.so, contract: {inner}.h, function: stage"
        lines.append(f"  c{position}: {{{body}, with: {{x: {wire}}}}}")
        wire = f"c{position}.result"
    lines += [f"outputs: {{result: {wire}}}", "guarantees: [0 <= result <= 1000]"]
    (folder / f"{name}.yaml").write_text("\n".join(lines) + "\n")


def verify(folder: Path) -> Run:
    run = measure(PROVISO, "system", "--jobs", 1, "--cache", folder / "cache", folder / "plant.yaml")
    assert run.output.startswith("plant: proved"), run.output
    return run


def plant(name: str, widths: list[int], libraries: list[Path]) -> Path:
    folder = WORK / name
    folder.mkdir()
    write_chain(folder, "plant", widths, libraries)
    return folder


def main() -> None:
    libraries = [variant(number) for number in range(VARIANTS)]
    hundred = plant("hundred", [4, 5, 5], libraries)
    first = verify(hundred)
    show_cost("100 components in three levels", first, 20, 500)
    shutil.copy(libraries[-1], hundred / "plant_0_0_0.so")
    show_cost("the same, after one component changes", verify(hundred), 2, 500)
    thousand = verify(plant("thousand", [10, 10, 10], libraries))
    show("1000 components, against 100", thousand.seconds / first.seconds, "times", at_most=12)
