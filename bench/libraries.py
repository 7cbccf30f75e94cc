"""Runs `proviso discover` over whole libraries, and prints the tables of docs/libraries.md as Markdown.

Each function's result is kept in the folder as soon as it is known, so a run resumes, and a larger sample with
the same seed runs only the functions that a smaller one left out.
"""
import argparse
import collections
import json
import random
import re
import statistics
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import zip_longest
from pathlib import Path

from libraries_corpus import Library, functions, libraries, whole_header
from measure import PROVISO, Run, measure

SECONDS: float = 10
LOADING_SECONDS: float = 1  # allowed on top, for loading the library and reading its headers
HANG_SECONDS: float = 120
TIMED_OUT: int = 124
SHOWN_CAUSES: int = 15


@dataclass(frozen=True)
class Outcome:
    name: str
    verdict: str  # proviso's, or "refused", "crashed" or "hung"
    reason: str
    acsl: str
    seconds: float  # of the processor, with loading
    restricts_values: bool = False  # its precondition asks for more than valid memory

    @property
    def is_confirmed(self) -> bool:
        return self.verdict in ("proved", "bounded") and self.seconds <= SECONDS + LOADING_SECONDS

    @property
    def says_more(self) -> bool:
        """Than that the function does not fault."""
        return self.is_confirmed and bool(re.search(r"^ *(assigns|ensures (?!\\true;))", self.acsl, re.M))

    @property
    def has_postcondition(self) -> bool:
        return self.is_confirmed and bool(re.search(r"^ *ensures (?!\\true;)", self.acsl, re.M))

    @property
    def cause(self) -> str:
        """The reason, without its place and numbers."""
        if self.verdict in ("proved", "bounded"):
            return "confirmed, but late"
        return re.sub(r",? at \S+( in \S+)?|\b\w+\(.*\) |\b(0x[0-9a-f]+|\d+)\b ?", "", self.reason.partition("\n")[0])


def keep(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".part").write_text(text)
    path.with_suffix(".part").replace(path)


def survey(library: Library, folder: Path) -> dict[str, bool]:
    """Whether each function makes a system call."""
    path = folder / f"{library.name}.json"
    if not path.exists():
        header = whole_header(library)
        keep(folder / f"{library.name}.h", header)
        keep(path, json.dumps(functions(library, header, folder), indent=0))
    return json.loads(path.read_text())


def run_proviso(command: str, library: Library, seconds: float, *arguments: object) -> Run:
    return measure("timeout", HANG_SECONDS, PROVISO, command, library.binary, *arguments, "--json", "--jobs=1",
                   f"--timeout={seconds}", *(f"--link={link}" for link in library.links))


def discover(library: Library, name: str, folder: Path, seconds: float) -> Outcome:
    run = run_proviso("discover", library, seconds, name, "--header", folder / f"{library.name}.h",
                      "-o", folder / library.name / f"{name}.h")
    if run.status not in (0, 1, 3):
        verdict = {2: "refused", TIMED_OUT: "hung"}.get(run.status, "crashed")
        return Outcome(name, verdict, f"{verdict}, with exit status {run.status}", "", run.seconds)
    result = json.loads(run.output)["results"][0]
    reason = result.get("reason", "")
    verdict = "hung" if "worker ran out" in reason else "crashed" if "the worker" in reason else result["verdict"]
    return Outcome(name, verdict, reason, result.get("acsl", ""), run.seconds, "weakest" in result)


def outcome(library: Library, name: str, options: argparse.Namespace) -> Outcome:
    path = options.folder / library.name / f"{name}.json"
    if not path.exists():
        found = discover(library, name, options.folder, options.timeout)
        keep(path, json.dumps(asdict(found)))
        print(f"{library.name} {name}: {found.verdict} in {found.seconds:.1f} s", file=sys.stderr)
    return Outcome(**json.loads(path.read_text()))


def recheck(library: Library, name: str, options: argparse.Namespace) -> str:
    """The verdict of `check` on the header that `discover` wrote."""
    path = options.folder / library.name / f"{name}.verdict"
    if not path.exists():
        run = run_proviso("check", library, options.recheck, path.with_suffix(".h"), name, "--no-recommend")
        keep(path, json.loads(run.output)["results"][0]["verdict"] if run.status in (0, 1, 3) else "refused")
    return path.read_text()


def report_rechecks(done: list[tuple[Library, Outcome]], options: argparse.Namespace) -> None:
    bounded = [(library, found.name) for library, found in done if found.verdict == "bounded"]
    names: dict[str, list[str]] = collections.defaultdict(list)
    with ThreadPoolExecutor(options.jobs) as pool:
        for (_, name), verdict in zip(bounded, pool.map(lambda job: recheck(*job, options), bounded)):
            names[verdict].append(name)
    print_ranking("`check` on the bounded contracts", names)


def sample(calls: dict[str, bool], options: argparse.Namespace) -> list[str]:
    names = sorted(calls)
    random.Random(options.seed).shuffle(names)
    return ([name for name in names if not calls[name]][:options.sample]
            + [name for name in names if calls[name]][:options.others])


def print_table(heading: list[str], rows: Iterable[Iterable[object]]) -> None:
    print("| " + " | ".join(heading) + " |\n|" + "---|" * len(heading))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def print_ranking(title: str, groups: dict[str, list[str]]) -> None:
    print_table([title, "Functions", "Such as"],
                ([kind, len(names), ", ".join(f"`{name}`" for name in names[:3])]
                 for kind, names in sorted(groups.items(), key=lambda pair: -len(pair[1]))[:SHOWN_CAUSES]))


def share(outcomes: list[Outcome]) -> float:
    return sum(each.is_confirmed for each in outcomes) / len(outcomes)


def row_for(name: str, total: int, outcomes: list[Outcome]) -> list[object]:
    confirmed = [each for each in outcomes if each.is_confirmed]
    proved = sum(each.verdict == "proved" for each in confirmed)
    return [name, total, len(outcomes), proved, len(confirmed) - proved, f"{share(outcomes):.0%}",
            sum(each.says_more for each in outcomes), sum(each.has_postcondition for each in outcomes),
            sum(each.restricts_values for each in confirmed),
            f"{statistics.median(each.seconds for each in outcomes):.1f} s"]


def report(title: str, groups: dict[str, tuple[int, list[Outcome]]]) -> None:
    """`groups` has each library's number of such functions, and the outcomes of those that were run."""
    groups = {name: group for name, group in groups.items() if group[1]}
    if not groups:
        return
    everything = [each for _, outcomes in groups.values() for each in outcomes]
    whole = row_for("All", sum(total for total, _ in groups.values()), everything)
    weighted = sum(total * share(outcomes) for total, outcomes in groups.values()) / sum(total for total, _ in groups.values())
    whole[5] = f"{weighted:.0%}"
    print_table([title, "Functions", "Run", "Proved", "Bounded", "Confirmed", "Say more", "With `ensures`",
                 "Restrict values", "Median"],
                [*(row_for(name, *group) for name, group in groups.items()), whole])
    causes: dict[str, list[str]] = collections.defaultdict(list)
    for each in everything:
        if not each.is_confirmed:
            causes[each.cause].append(each.name)
    print_ranking("Cause", causes)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="for the results; use a new one for a new build or timeout")
    parser.add_argument("--library", action="append", choices=[each.name for each in libraries()], help="only this one")
    parser.add_argument("--sample", type=int, help="of each library's functions that make no system call; default all")
    parser.add_argument("--others", type=int, help="of each library's other functions; default all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=SECONDS, help="for each function")
    parser.add_argument("--minutes", type=float, help="start no function after this long, and report those that ran")
    parser.add_argument("--recheck", type=float, metavar="SECONDS", help="then give `check` so long for each bounded contract")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    end = time.monotonic() + 60 * (float("inf") if options.minutes is None else options.minutes)
    calls = {each: survey(each, options.folder) for each in libraries() if each.name in (options.library or [each.name])}
    # The libraries take turns, so a run that ends early has sampled each.
    queues = [[(library, name) for name in sample(calls[library], options) if calls[library][name] == kind]
              for library in calls for kind in (False, True)]
    jobs = [job for turn in zip_longest(*queues) for job in turn if job]

    def run(job: tuple[Library, str]) -> Outcome | None:
        is_kept = (options.folder / job[0].name / f"{job[1]}.json").exists()
        return outcome(*job, options) if is_kept or time.monotonic() < end else None
    with ThreadPoolExecutor(options.jobs) as pool:
        done = [(library, found) for (library, _), found in zip(jobs, pool.map(run, jobs)) if found]
    for title, kind in ("No system call", False), ("With system calls", True):
        report(title, {library.name: (list(calls[library].values()).count(kind),
                                      [found for owner, found in done if owner == library and calls[library][found.name] == kind])
                       for library in calls})
    if options.recheck:
        report_rechecks(done, options)
    broken = [f"{library.name} {found.name}" for library, found in done if found.verdict in ("crashed", "hung")]
    print(f"Crashed or hung: {', '.join(broken) or 'none'}, of {len(done)}.")
    return int(bool(broken))


if __name__ == "__main__":
    sys.exit(main())
