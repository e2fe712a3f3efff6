"""Compilers and JITs from Debian, at work under its arm64 kernel."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import guests
import sources
from trial import Test

NAME = "runtimes"
SLICE = 0  # their packages alone take longer to fetch than a slice may

BOARD = guests.BOARDS["virt"]
MEMORY = "1024M"

# Name, Debian package, program and how to run it.
RUNTIMES = [
    ("ocamlopt", "ocaml", "loop.ml", "ocamlopt -o loop loop.ml && ./loop"),
    ("jsc", "libjavascriptcoregtk-4.0-bin", "loop.js", "jsc --useDollarVM=true --useConcurrentJIT=false loop.js"),
    ("mono", "mono-mcs", "loop.cs", "mcs -optimize loop.cs && mono loop.exe"),
]
UNUSED = shutil.ignore_patterns(
    *"cc1 lto1 *lto-dump* lib*san* *.byte *.cmt *.cmti compiler-libs ocamldoc* include perl* *-api".split()
)


def initramfs(package: str, source: str, command: str) -> Path:
    main = f'echo "<results>"; {command}; echo "status $?"; echo "</results>"\n'
    files = {"main": main.encode(), source: (Path(__file__).parent / "programs" / source).read_bytes()}
    whole = guests.root(BOARD, files, [package])

    def trim(folder: Path) -> None:
        shutil.copytree(whole, folder, symlinks=True, ignore=UNUSED, copy_function=os.link)

    return guests.initramfs(guests.cached(f"{whole.name}-trimmed", trim))


def results(console: str) -> str:
    found = re.search(r"<results>\n(.*)</results>", console, re.DOTALL)
    return found[1] if found else ""


def tests() -> Iterator[Test]:
    sources.install(["cpio"])
    emulator, *machine = BOARD.qemu_system.split()
    qemu = [guests.qemu("7") / emulator, *machine, "-m", MEMORY, "-nic", "none", "-nographic", "-no-reboot"]
    kernel = guests.kernel(BOARD)
    append = f"console={BOARD.console} nokaslr panic=-1 quiet"
    for name, *recipe in RUNTIMES:
        initrd = initramfs(*recipe)
        yield Test(
            NAME,
            BOARD.name,
            name,
            qemu=[*qemu, "-kernel", kernel, "-initrd", initrd, "-append", append],
            orrery=["--board", BOARD.name, "--memory", MEMORY, "--kernel", kernel, "--initrd", initrd, "--append", append],
            results=results,
            correct=lambda text: text.endswith("status 0\n"),
            short=False,
            seconds=600,
        )
