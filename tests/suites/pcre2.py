"""pcre2_jit_test, which compiles regular expressions to machine code and checks it against a matcher in C."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import sources
from targets import A64, N32, N64
from trial import Test, program

NAME = "pcre2"
SLICE = 0  # its 17 billion instructions take the interpreter minutes

PARTS = """auto_possess chartables compile config context error extuni find_bracket jit_compile jit_test
    match match_data newline ord2utf pattern_info script_run string_utils study tables ucd valid_utf xclass""".split()
SETTINGS = "HAVE_CONFIG_H HAVE_MEMMOVE PCRE2_CODE_UNIT_WIDTH=8 SUPPORT_PCRE2_8 SUPPORT_JIT SUPPORT_UNICODE".split()


def unpack(archive: Path, folder: Path) -> None:
    """Puts in place the ready-made files that spare running `configure`."""
    sources.untar(archive, folder)
    for ready in ("config.h.generic", "pcre2.h.generic", "pcre2_chartables.c.dist"):
        shutil.copy(folder / "src" / ready, folder / "src" / Path(ready).stem)


def tests() -> Iterator[Test]:
    folder = sources.debian("pcre2", unpack) / "src"
    inputs = ["-O1", *(f"-D{setting}" for setting in SETTINGS), *(folder / f"pcre2_{part}.c" for part in PARTS)]
    for target in (A64, N32, N64):
        yield program(NAME, target, "pcre2_jit_test", inputs, seconds=900)
