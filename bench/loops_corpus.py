"""Writes the compilation databases of the corpus in docs/loops.md, and tabulates a run on it.

  loops_corpus.py gnulib CONFIGURED    in a copy of /usr/share/gnulib
  loops_corpus.py binutils SOURCE
  loops_corpus.py table RESULTS.json...

For gnulib, run ./configure in the folder that this makes:
  gnulib-tool --create-testdir --without-tests --dir=CONFIGURED c-ctype dirname quotearg xalloc error
For binutils, in SOURCE/build:
  ../configure --disable-nls --disable-gprofng --disable-gold
  make configure-{libiberty,bfd,opcodes,binutils,gas,ld,gprof}
  make -C bfd headers bfd.h bfdver.h elf32-target.h elf64-target.h targmatch.h
"""
import collections
import json
import re
import sys
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
BINUTILS_PARTS: list[str] = ["libiberty", "bfd", "opcodes", "binutils", "gas", "ld", "gprof"]


def entries(folder: Path, files: list[Path], *includes: Path) -> list[Entry]:
    flags = ["-DHAVE_CONFIG_H", '-DLOCALEDIR=""', *(f"-I{include}" for include in includes)]
    return [{"directory": str(folder), "file": str(file), "arguments": ["cc", *flags, "-c", str(file)]} for file in sorted(files)]


def gnulib(configured: Path) -> list[Entry]:
    library = Path("lib").resolve()
    return entries(library, list(library.glob("*.c")), configured, library)


def binutils(source: Path) -> list[Entry]:
    build = source / "build"
    return [entry for part in BINUTILS_PARTS
            for entry in entries(build / part, list((source / part).glob("*.c")), build / part, source / part,
                                 source / part / "config", source / "include", build / "bfd", source / "bfd", source)]


def table(results: list[Entry]) -> None:
    print(json.dumps(results[0]))
    passing = [result for result in results if result.get("stage") == "one_pointer"]
    summarised = [result for result in passing if result["verdict"] == "proved"]
    for seconds in 0.1, 0.3, 1, 3, 10:
        print(f"within {seconds} s: {sum(result['seconds'] <= seconds for result in summarised)}")
    print("by length:", sorted(collections.Counter(result["length"] for result in summarised).items()))
    print("patched:", sum(result["patched"] for result in summarised))
    for title, group in ("past the filters", passing), ("in scope", [result for result in passing if result["scope"] == "one_argument"]):
        print(title)
        reasons = (re.sub(r"(?<=builds up )\S+", "a value", result.get("reason", "summarised")) for result in group)
        for reason, count in collections.Counter(reasons).most_common():
            print(f"{count:5} {reason}")


if __name__ == "__main__":
    if sys.argv[1] == "table":
        for path in sys.argv[2:]:
            table(json.loads(Path(path).read_text())["results"])
    else:
        print(json.dumps({"gnulib": gnulib, "binutils": binutils}[sys.argv[1]](Path(sys.argv[2]).resolve()), indent=1))
