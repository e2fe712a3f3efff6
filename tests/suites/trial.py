"""One test: how it is built, what QEMU makes of it, and whether Orrery agrees."""

import functools
import hashlib
import json
import os
import resource
import shlex
import signal
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from itertools import zip_longest
from pathlib import Path
from typing import Any

from cache import ROOT, Command, ToolError, tool
from targets import Target


@dataclass(frozen=True)
class Test:
    suite: str
    target: str
    name: str
    qemu: Command
    orrery: Command  # what follows `orrery run` and the engine
    build: Command = ()
    prerequisite: Callable[[], object] = lambda: None  # makes what several tests share
    results: Callable[[str], str] = str  # the part of the output that must be QEMU's
    correct: Callable[[str], bool] = lambda _: True  # the suite's own check of those results
    short: bool = True  # whether to compile every instruction rather than hot code alone
    seconds: int = 120  # of processor time, for each run

    def __str__(self) -> str:
        return f"{self.suite}/{self.target}/{self.name}"


class Outcome(Enum):
    PASSED = "passed"
    FAILED = "failed"
    QEMU_FAILS = "QEMU fails"
    NOT_BUILT = "not built"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    detail: str = ""


def program(
    suite: str, target: Target, name: str, inputs: Command, arguments: Command = (), options: Command = (), **rest: Any
) -> Test:
    """A test that is a static Linux program. `arguments` are its own, and `options` are Orrery's."""
    path = ROOT / "tests" / suite / target.name / name
    # gold links a static program in half the time, and linking is most of a small test's cost.
    link = ["-static", "-fuse-ld=gold", "-fno-use-linker-plugin", "-lm", "-o", path]
    return Test(
        suite,
        target.name,
        name,
        qemu=[*target.qemu, path, *arguments],
        orrery=[*options, path, *arguments],
        build=[*target.compiler, "-O2", "-w", "-pipe", *inputs, *link],
        **rest,
    )


def execute(test: Test, command: Command) -> tuple[str | None, str]:
    """Returns what went wrong, if anything, and the results."""
    pipe, environment = subprocess.PIPE, {"PATH": os.environ["PATH"]}
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, encoding="latin-1"
    ) as process:
        # Processor time, so that a busy host fails nothing. The clock is for a process that sleeps for ever.
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (test.seconds, test.seconds))
        try:
            output, errors = process.communicate(timeout=20 * test.seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            output, errors = process.communicate()
    results = test.results(output)
    if process.returncode == -signal.SIGKILL:
        return f"killed; the limit is {test.seconds} s of processor time", results
    if process.returncode != 0:
        last_words = (errors.strip() or output.strip()).splitlines()[-2:]
        return " ".join([f"status {process.returncode}:", *map(str.strip, last_words)]), results
    return None, results


@functools.cache
def version(executable: str) -> str:
    return tool([executable, "--version"])


def consult_qemu(test: Test) -> Verdict:
    """Builds the test and runs it under QEMU. The detail of a pass is its results."""
    test.prerequisite()
    if test.build:
        try:
            tool(test.build)
        except ToolError as error:
            return Verdict(Outcome.NOT_BUILT, str(error))
    problem, results = execute(test, test.qemu)
    if problem or not test.correct(results):
        return Verdict(Outcome.QEMU_FAILS, problem or "the suite rejects its output")
    return Verdict(Outcome.PASSED, results)


def reference(test: Test) -> Verdict:
    """QEMU's verdict, remembered for as long as the commands and their versions stay the same."""
    recipe = [[version(str(command[0])), *map(str, command)] for command in (test.build, test.qemu) if command]
    key = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()
    path = ROOT / "tests" / f"{test}.json"
    if path.exists() and (kept := json.loads(path.read_text()))["key"] == key:
        return Verdict(Outcome(kept["outcome"]), kept["detail"])
    path.parent.mkdir(parents=True, exist_ok=True)
    verdict = consult_qemu(test)
    partial = Path(f"{path}.{os.getpid()}")
    partial.write_text(json.dumps({"key": key, "outcome": verdict.outcome.value, "detail": verdict.detail}))
    partial.replace(path)
    return verdict


def difference(expected: str, actual: str) -> str | None:
    lines = zip_longest(expected.splitlines(keepends=True), actual.splitlines(keepends=True))
    for number, (theirs, ours) in enumerate(lines, 1):
        if theirs != ours:
            return f"line {number} is {ours!r}, and QEMU's is {theirs!r}"
    return None


def judge(test: Test, orrery: Path, engines: list[str]) -> Verdict:
    """A test passes when every engine exits with status 0 and QEMU's results."""
    expected = reference(test)
    if expected.outcome is not Outcome.PASSED:
        return expected
    complaints = []
    for engine in engines:
        eager = ["--jit-threshold", "0"] if test.short and engine != "interp" else []
        command = [str(word) for word in (orrery, "run", "--engine", engine, *eager, *test.orrery)]
        problem, results = execute(test, command)
        if problem := problem or difference(expected.detail, results):
            complaints.append(f"{engine}: {problem}\n  {shlex.join(command)}")
    return Verdict(Outcome.FAILED, "\n".join(complaints)) if complaints else Verdict(Outcome.PASSED)
