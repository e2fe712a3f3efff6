"""The folder that keeps sources, programs and QEMU's answers between runs."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "orrery/suites"

Command = Sequence[str | Path]


class ToolError(Exception):
    """A compiler, package manager or other outside tool failed."""


def tool(command: Command, folder: Path | None = None) -> str:
    """Runs an outside tool and returns its standard output."""
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
        )
    except OSError as error:
        raise ToolError(f"{command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        lines = (done.stderr or done.stdout).splitlines() or [f"status {done.returncode}"]
        cause = next((line for line in lines if "error" in line.lower()), lines[-1])
        raise ToolError(f"{command[0]}: {cause.replace(f'{ROOT}/', '')}")
    return done.stdout


def once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Returns `folder`, filled by `fill` the first time. Other threads and processes wait."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder
