"""The programs in QEMU's tests/tcg that do arithmetic, with their reference files where it has them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import sources
from cache import Command
from targets import A64, N32, N32_BIG, N64, Target
from trial import Test, program

NAME = "qemu-tcg"
SLICE = 12


def matches(reference: Path, output: str) -> bool:
    return output == reference.read_text("latin-1")


def with_working_fcsr(target: Target) -> Target:
    """QEMU's 5KEf ignores writes to FCSR, so there a program can neither clear flags nor choose a rounding."""
    return replace(target, qemu=(target.qemu[0], "-cpu", "MIPS64R2-generic"))


def tests() -> Iterator[Test]:
    tree = sources.debian("qemu", lambda archive, folder: sources.untar(archive, folder, "*/tests/tcg/*")) / "tests/tcg"

    def test(target: Target, name: str, *inputs: str | Path) -> Test:
        # The reference files were made without optimisation, which would move work past `fesetround`.
        command: Command = ["-O0", "-fno-strict-aliasing", *inputs]
        reference = tree / "aarch64" / f"{name}.ref"
        if target is A64 and reference.exists():
            return program(NAME, target, name, command, correct=partial(matches, reference))
        return program(NAME, target, name, command)

    for target in (A64, *map(with_working_fcsr, (N32, N32_BIG, N64))):
        for name in ("float_convd", "float_convs", "float_madds"):
            yield test(target, name, tree / f"multiarch/{name}.c", tree / "multiarch/libs/float_helpers.c")
        for name in ("overflow", "sha1", "sha512", "sigbus"):
            yield test(target, name, tree / f"multiarch/{name}.c")
    yield test(A64, "fcvt", tree / "arm/fcvt.c")
    yield test(A64, "pcalign-a64", tree / "aarch64/pcalign-a64.c")
    for name in ("sha1", "sha512"):
        yield test(A64, f"{name}-vector", "-O3", tree / f"multiarch/{name}.c")
