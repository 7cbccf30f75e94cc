"""Which functions of a binary can make a system call, read from objdump's listing and without proviso."""
import bisect
import re
import subprocess
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

# A call of one of these is no system call: almost anything can reach them, and proviso models them.
MODELLED: re.Pattern[str] = re.compile(
    r"_?(malloc|calloc|realloc|free|memalign|aligned_alloc)(_r)?|abort|__assert\w*|__stack_chk_fail|__chk_fail"
    r"|__libc_fatal|__fortify_fail")
# These count as making none. They reach one only to load another locale, to size a buffer, or to report a fault.
IN_MEMORY: re.Pattern[str] = re.compile(
    r"(__)?v?(as|s|sn|sw|obstack_v?)(printf|scanf)|strerror(_[lr])?|(__)?d?c?n?gettext|qsort(_r)?|q?[efg]cvt(_r)?"
    r"|strfrom\w+|strfmon(_l)?|nl_langinfo(_l)?")
FUTEX: str = "$0xca,"


@dataclass
class Routine:
    callees: set[int] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    traps: bool = False
    locks: bool = False  # it loads the number of futex
    calls_pointer: bool = False


@dataclass(frozen=True)
class Reach:
    system_call: frozenset[str]
    indirect_call: frozenset[str]


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def exported_functions(binary: Path) -> dict[str, int]:
    """Their addresses by name; of several versions, the default one."""
    table = output_of("readelf", "-W", "--dyn-syms" if ".so" in binary.name else "--syms", binary)
    rows = re.findall(r": (\w+) +\w+ I?FUNC +(?:GLOBAL|WEAK) +\w+ +\d+ (\w+)(?:@@\S+)?$", table, re.M)
    thumb_bit = int("ARM" in output_of("readelf", "-h", binary))
    return {name: int(address, 16) & ~thumb_bit for address, name in rows}


def read_routines(binary: Path, objdump: str) -> dict[int, Routine]:
    """A routine starts at a symbol, an unwinding record, the target of a call, or code whose address is taken."""
    listing = output_of(objdump, "-d", "--no-show-raw-insn", binary)
    frames = output_of("readelf", "--debug-dump=frames,no-follow-links", binary)
    starts = sorted({0} | {int(address, 16) for pattern, text in [
        (r"^(\w+) <.*>:$", listing), (r"\t(?:call|bl)\s+([0-9a-f]+) <", listing), (r" pc=(\w+)\.\.", frames),
        (r"\tlea .*# ([0-9a-f]+) <", listing)]
        for address in re.findall(pattern, text, re.M)})
    routines = {start: Routine() for start in starts}

    def holder(address: str) -> int:
        return starts[bisect.bisect(starts, int(address, 16)) - 1]

    for address, mnemonic, operands in re.findall(r"^ *([0-9a-f]+):\t(\S+)[ \t]*(.*)$", listing, re.M):
        routine = routines[holder(address)]
        routine.traps |= mnemonic in ("syscall", "svc")
        routine.locks |= mnemonic == "mov" and operands.startswith(FUTEX)
        routine.calls_pointer |= mnemonic == "blx" or (mnemonic in ("call", "jmp") and operands.startswith("*"))
        if target := re.match(r"([0-9a-f]+) <(.*)>", operands):
            if target[2].endswith("@plt"):
                routine.imports.add(target[2].removesuffix("@plt"))
            else:
                routine.callees.add(holder(target[1]))
    return routines


def reach_of(binary: Path, objdump: str, system_calls: Collection[str]) -> Reach:
    """Follows direct calls and jumps. `system_calls` names the functions, its own or imported, known to make one."""
    routines, symbols = read_routines(binary, objdump), exported_functions(binary)
    modelled = {address for name, address in symbols.items() if MODELLED.fullmatch(name)}
    in_memory = {address for name, address in symbols.items() if IN_MEMORY.fullmatch(name)}
    callers: dict[int, set[int]] = {}
    for start, routine in routines.items():
        for callee in routine.callees | {symbols[name] for name in routine.imports if name in symbols}:
            if callee not in modelled and start not in in_memory:
                callers.setdefault(callee, set()).add(start)

    def names_reaching(found: set[int]) -> frozenset[str]:
        pending = list(found)
        while pending:
            new = callers.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return frozenset(name for name, address in symbols.items() if address in found)

    direct = {start for start, routine in routines.items() if (routine.traps and not routine.locks)
              or any(name in system_calls and not MODELLED.fullmatch(name) for name in routine.imports)}
    return Reach(names_reaching(direct | {symbols[name] for name in system_calls if name in symbols}),
                 names_reaching({start for start, routine in routines.items() if routine.calls_pointer}))
