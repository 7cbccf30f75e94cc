"""Checks the C libraries against Frama-C's headers, runs the reproducer of each violation, and prints Markdown."""
import argparse
import collections
import json
import signal
import subprocess
from pathlib import Path
from typing import Any

from libraries import print_table
from libraries_corpus import Library, libraries
from measure import BENCH, PROVISO

FRAMA_C: Path = Path("/usr/share/frama-c/libc")
HEADERS: tuple[str, ...] = ("string.h", "strings.h", "stdlib.h")
VERDICTS: tuple[str, ...] = ("proved", "bounded", "violated", "unknown")
COMPILERS: dict[str, list[str]] = {
    "glibc": ["gcc"],
    "musl": ["x86_64-linux-musl-gcc"],
    "newlib": ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mfloat-abi=hard", "--specs=nosys.specs", "-nostartfiles",
               str(BENCH / "libraries_start.c")]}

Result = dict[str, Any]


def check(library: Library, header: str, options: argparse.Namespace) -> list[Result]:
    folder = options.folder / f"{library.name}-{header}"
    command = [PROVISO, "check", library.binary, FRAMA_C / header, "--no-recommend", "--json",
               f"-D__FC_MACHDEP_X86_{32 if library.is_firmware else 64}", f"--timeout={options.timeout}",
               f"--jobs={options.jobs}", "--results", folder / "results", "--reproducer", folder,
               *(f"--link={link}" for link in library.links)]
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=False)
    return json.loads(done.stdout)["results"]


def reproduce(library: Library, result: Result) -> str:
    if result["name"] == "system":
        return "not run, since it gives the shell a command"
    source = Path(result["reproducer"]).resolve()
    program = source.with_suffix("")
    if subprocess.run([*COMPILERS[library.name], "-w", source, "-o", program], capture_output=True, check=False).returncode:
        return "does not compile"
    emulator = ["qemu-arm"] if library.is_firmware else []
    run = subprocess.run(["timeout", "10", *emulator, program], cwd=source.parent, capture_output=True, check=False)
    if run.returncode < 0:
        return signal.Signals(-run.returncode).name
    return "sees it" if run.returncode == 1 else "cannot watch the write" if "debugger" in source.read_text() else "does not fail"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for results and reproducers; a run resumes from it")
    parser.add_argument("--library", action="append", choices=COMPILERS, help="only this one")
    parser.add_argument("--timeout", type=float, default=10, help="for each function")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    found = {(library, header): check(library, header, options) for library in libraries()
             if library.name in (options.library or COMPILERS) for header in HEADERS}
    print_table(["Library", "Header", *map(str.capitalize, VERDICTS)],
                ([library.name, f"`{header}`", *map(collections.Counter(each["verdict"] for each in results).__getitem__, VERDICTS)]
                 for (library, header), results in found.items()))
    print_table(["Library", "Violation", "Reproducer"],
                ([library.name, each["findings"][0]["message"].replace("|", r"\|"), reproduce(library, each)]
                 for (library, _), results in found.items() for each in results if each["verdict"] == "violated"))


if __name__ == "__main__":
    main()
