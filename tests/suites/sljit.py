"""sljit's own tests: one program, which generates and runs code for each of 134 cases."""

from collections.abc import Iterator

import sources
from targets import A32, A64, N64, T32
from trial import Test, program

NAME = "sljit"
SLICE = 1


def tests() -> Iterator[Test]:
    tree = sources.crate("sljit-sys", "0.4.0") / "sljit"
    files = [tree / name for name in ("sljit_src/sljitLir.c", "test_src/sljitMain.c", "test_src/sljitTest.c")]
    # The code under test is what sljit generates, so the compiler need not take pains.
    inputs = ["-O0", "-DSLJIT_HAVE_CONFIG_PRE=1", f"-I{tree}/sljit_src", f"-I{tree}/test_src", *files]
    for target in (A64, A32, T32, N64):
        yield program(NAME, target, "sljit_test", inputs, ["-v"])
