"""libffi's tests of calls and closures, which pass every kind of value and run code just written."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import sources
from cache import ROOT, once, tool
from targets import A64, N32, T32, Target
from trial import Test, program

NAME = "libffi"
SLICE = 40


def build_library(tree: Path, target: Target, folder: Path) -> None:
    # Static trampolines find their own code through /proc, which a hosted program does not have.
    without = ["shared", "docs", "dependency-tracking", "multi-os-directory", "exec-static-tramp", "builddir"]
    settings = [f"--host={target.triple}", f"CC={' '.join(target.compiler)}", "CFLAGS=-O2"]
    tool([tree / "configure", *settings, *(f"--disable-{feature}" for feature in without)], folder)
    tool(["make", "libffi.la"], folder)
    shutil.copy(tree / "include/ffi_common.h", folder / "include")  # one test looks inside


def tests() -> Iterator[Test]:
    tree = sources.debian("libffi")
    for target in (A64, T32, N32):
        library = ROOT / "libraries" / f"libffi-{target.name}"
        prerequisite = partial(once, library, partial(build_library, tree, target))
        for group in ("call", "closures", "complex"):
            for source in sorted(tree.glob(f"testsuite/libffi.{group}/*.c")):
                inputs = [f"-I{library}", f"-I{library}/include", source, library / ".libs/libffi.a"]
                yield program(NAME, target, f"{group}/{source.stem}", inputs, prerequisite=prerequisite)
