"""Prints what happened: the exceptions one by one, a table of counts, and the totals."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from textwrap import indent

from trial import Outcome, Test, Verdict


def note(test: Test, verdict: Verdict) -> None:
    if verdict.outcome is not Outcome.PASSED:
        print(f"{verdict.outcome.value}: {test}\n{indent(verdict.detail, '  ')}", flush=True)


def summary(outcomes: Sequence[tuple[Test, Outcome]]) -> None:
    groups: dict[tuple[str, str], Counter[Outcome]] = defaultdict(Counter)
    for test, outcome in outcomes:
        groups[test.suite, test.target][outcome] += 1

    print(f"\n{'suite':12}{'target':8}", *(f"{outcome.value:>11}" for outcome in Outcome))
    for (suite, target), counts in sorted(groups.items()):
        print(f"{suite:12}{target:8}", *(f"{counts[outcome]:11}" for outcome in Outcome))

    total = Counter(outcome for _, outcome in outcomes)
    print(f"\n{total[Outcome.QEMU_FAILS]} that QEMU fails and {total[Outcome.NOT_BUILT]} not built were not run")
    print(f"{total[Outcome.PASSED]} passed, {total[Outcome.FAILED]} failed")
