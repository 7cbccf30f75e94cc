"""The libraries of docs/libraries.md, and the functions that each exports with a prototype."""
import functools
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from libraries_calls import Reach, exported_functions, output_of, reach_of

CORTEX_M4: str = "thumb/v7e-m+fp/hard"
NEWLIB: Path = Path("/usr/lib/arm-none-eabi/newlib") / CORTEX_M4
SYSTEM: Path = Path("/lib/x86_64-linux-gnu")
INTERNAL_HEADER: re.Pattern[str] = re.compile(r"\b(bits|gnu|finclude|machine|nano|ssp)/|\b_|tgmath|fastmath|regdef|ndbm")
STANDARD_STREAM: re.Pattern[str] = re.compile(
    r"_?(v?[iw]?(printf|scanf)|(get|put)(s|w?char)(_unlocked)?|perror|psignal|v?(warn|err)x?)(_r)?")


@dataclass(frozen=True)
class Library:
    name: str
    binary: Path
    package: str  # that has its headers
    include: str  # their folder, as a pattern
    flags: tuple[str, ...] = ()  # with which clang finds them
    links: tuple[Path, ...] = ()

    @property
    def is_firmware(self) -> bool:
        return self.binary.suffix == ".a"


def libraries() -> list[Library]:
    glibc = ("libc6-dev", "/usr/include/(x86_64-linux-gnu/)?")
    musl = "/usr/include/x86_64-linux-musl/"
    newlib = ("libnewlib-dev", "/usr/include/newlib/",
              ("--target=thumbv7em-none-eabihf", "-nostdlibinc", "-idirafter/usr/include/newlib"))
    libgcc = max(Path("/usr/lib/gcc/arm-none-eabi").glob(f"*/{CORTEX_M4}/libgcc.a"))
    return [Library("glibc", SYSTEM / "libc.so.6", *glibc),
            Library("glibc-libm", SYSTEM / "libm.so.6", *glibc),
            Library("musl", Path("/lib/x86_64-linux-musl/libc.so"), "musl-dev", musl, ("-nostdlibinc", f"-idirafter{musl}")),
            Library("zlib", SYSTEM / "libz.so.1", "zlib1g-dev", "/usr/include/"),
            Library("newlib", NEWLIB / "libc.a", *newlib, links=(NEWLIB / "libm.a", libgcc)),
            Library("newlib-libm", NEWLIB / "libm.a", *newlib, links=(NEWLIB / "libc.a", libgcc))]


def clang(library: Library, text: str, *flags: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["clang", "-xc", "-fsyntax-only", "-w", "-fno-builtin", "-fno-color-diagnostics", *library.flags,
                           *flags, "-"], input=text, capture_output=True, text=True, check=False)


def whole_header(library: Library) -> str:
    """Includes each public header of the package, but for those that do not compile beside the others."""
    names = sorted((match["name"] for path in output_of("dpkg", "-L", library.package).split()
                    if (match := re.fullmatch(rf"{library.include}(?P<name>.*\.h)", path))
                    and not INTERNAL_HEADER.search(match["name"])), key=lambda name: ("/" in name, name))
    start = "#define _GNU_SOURCE\n#include <stdio.h>\n#include <sys/types.h>\n"

    def extend(text: str, more: list[str]) -> str:
        longer = text + "".join(f"#include <{name}>\n" for name in more)
        if not clang(library, longer).returncode:
            return longer
        half = len(more) // 2
        return extend(extend(text, more[:half]), more[half:]) if half else text
    return extend(start, names)


def prototypes(library: Library, header: str) -> dict[str, str]:
    """The type of each function that the header declares."""
    tree = clang(library, header, "-Xclang", "-ast-dump").stdout
    return {name: type_ for name, type_ in re.findall(r"^[|`]-FunctionDecl .*? (\w+) '([^']*)'", tree, re.M)
            if not type_.endswith("()")}


@functools.cache
def reach(library: Library, folder: Path) -> Reach:
    if not library.is_firmware:
        # libm's one such import, fputs, serves only programs that were built for SVID's error handling.
        imported = reach(libraries()[0], folder).system_call if library.name == "zlib" else ()
        return reach_of(library.binary, "objdump", imported)
    # Without an operating system, the system calls are the functions that libnosys stands in for.
    stubs, image = NEWLIB / "libnosys.a", folder / f"{library.name}.elf"
    output_of("ld.lld", "--unresolved-symbols=ignore-all", "--noinhibit-exec", "--strip-debug", "-o", image,
              "--whole-archive", library.binary, "--no-whole-archive", *library.links, stubs)
    return reach_of(image, "arm-none-eabi-objdump", exported_functions(stubs))


def functions(library: Library, header: str, folder: Path) -> dict[str, bool]:
    """Whether each makes a system call. One that calls through a stream's function pointers counts as making one."""
    types, reached = prototypes(library, header), reach(library, folder)
    return {name: name in reached.system_call
            or (name in reached.indirect_call and bool("FILE *" in types[name] or STANDARD_STREAM.fullmatch(name)))
            for name in sorted(exported_functions(library.binary)) if name in types}
