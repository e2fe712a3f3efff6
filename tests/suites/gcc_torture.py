"""gcc.c-torture/execute and its ieee folder: programs that abort when they compute the wrong thing."""

import re
from collections.abc import Iterator
from pathlib import Path

import sources
from targets import A32, A64, N32, N32_BIG, T32
from trial import Test, program

NAME = "gcc-torture"
SLICE = 240


def unpack(archive: Path, folder: Path) -> None:
    """Debian's archive holds GCC's own."""
    sources.untar(archive, folder, "*/gcc-*.tar.xz")
    (inner,) = folder.iterdir()
    sources.untar(inner, folder, "*/gcc.c-torture/execute/*", "*/testsuite/gcc.dg/*")
    inner.unlink()


def options(source: Path) -> list[str]:
    """What the test asks of the compiler on every target, in its comments or its `.x` file."""
    directive = r'\{ dg-(?:additional-)?options (?:\{ )?"([^"]*)" (?:\} )?\}'
    found = re.findall(directive, source.read_text("latin-1"))
    if source.parent.name == "ieee":
        found.append("-fno-inline")
    if (script := source.with_suffix(".x")).exists():
        for line in re.findall(r"^lappend additional_flags (.*)", script.read_text(), re.MULTILINE):
            found.append(line.replace('"', ""))
    return " ".join(found).split()


def without_addresses(output: str) -> str:
    """One test prints where the stack is, which each emulator may choose."""
    return re.sub(r"0x[0-9a-f]+", "ADDRESS", output)


def tests() -> Iterator[Test]:
    folder = sources.debian("gcc-12", unpack) / "gcc/testsuite/gcc.c-torture/execute"
    for source in sorted([*folder.glob("*.c"), *folder.glob("ieee/*.c")]):
        name = str(source.relative_to(folder).with_suffix(""))
        inputs = [*options(source), source]
        access = ["--dir", "/tmp"] if b"tmpnam" in source.read_bytes() else []
        results = without_addresses if name == "return-addr" else str
        for target in (A64, A32, T32, N32, N32_BIG):
            yield program(NAME, target, name, inputs, options=access, results=results)
