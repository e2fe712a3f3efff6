"""One table of results: workloads by runners."""

import statistics
import sys
from collections import defaultdict
from collections.abc import Sequence

from runners import Qemu, Runner, Sample


class Table:
    def __init__(self, title: str, runners: Sequence[Runner], classes: dict[str, str | None]) -> None:
        """`classes` has each workload, with the class in whose mean it counts."""
        self.title, self.classes = title, classes
        self.labels = [runner.label for runner in runners]
        self.references = [runner.label for runner in runners if isinstance(runner, Qemu)] or self.labels[:1]
        self.samples: dict[str, dict[str, list[Sample]]] = {label: defaultdict(list) for label in self.labels}
        self.first_outputs: dict[str, tuple[str, str]] = {}

    def add(self, runner: Runner, workload: str, sample: Sample) -> None:
        label, output = self.first_outputs.setdefault(workload, (runner.label, sample.output_hash))
        if output != sample.output_hash:
            sys.exit(f"{self.title}: the output of {workload} differs between {label} and {runner.label}")
        self.samples[runner.label][workload].append(sample)

    def seconds(self, label: str) -> dict[str, float]:
        return {name: statistics.median(s.seconds for s in samples) for name, samples in self.samples[label].items()}

    def ratios(self, label: str) -> dict[str, float]:
        """Speed over the fastest reference's, for each workload and as a geometric mean for each class."""
        references = [self.seconds(reference) for reference in self.references]
        ratios, members = {}, defaultdict(list)
        for name, own in self.seconds(label).items():
            if times := [seconds[name] for seconds in references if name in seconds]:
                ratios[name] = min(times) / own
                members[self.classes[name]].append(ratios[name])
        return ratios | {kind: statistics.geometric_mean(values) for kind, values in members.items() if kind}

    def peak_mib(self, label: str) -> float:
        return max((s.peak_kib for samples in self.samples[label].values() for s in samples), default=0) / 1024

    def summary(self) -> dict[str, object]:
        return {label: {"seconds": self.seconds(label), "ratios": self.ratios(label),
                        "peak_mib": self.peak_mib(label)} for label in self.labels}

    def markdown(self) -> str:
        kinds = sorted(filter(None, set(self.classes.values())))
        columns = [["Workload", *self.classes, *(f"**{kind}**" for kind in kinds), "Peak memory"]]
        for label in self.labels:
            seconds, ratios = self.seconds(label), self.ratios(label)
            speed = {name: f" ({ratio:.2f}×)" for name, ratio in ratios.items()}
            columns.append([label,
                            *(f"{seconds[n]:.2f} s{speed.get(n, '')}" if n in seconds else "" for n in self.classes),
                            *(f"**{ratios[kind]:.2f}×**" if kind in ratios else "" for kind in kinds),
                            f"{self.peak_mib(label):.0f} MiB"])
        for index, column in enumerate(columns):
            width = max(map(len, column))
            column[:] = [cell.rjust(width) if index else cell.ljust(width) for cell in column]
            column.insert(1, "-" * (width - 1) + (":" if index else "-"))
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in zip(*columns))
