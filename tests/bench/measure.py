"""Runs rival commands in turns, so that a machine's changing speed affects them all alike, and
takes the median of each figure."""

import re
import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping

from harness import output_of
from harness.process import Command


@dataclass(frozen=True)
class Figures:
    wall_s: float  # from the start until the last of its processes has ended
    peak_kb: float  # the resident memory of the largest of them
    ns_each: float  # what the workload printed as "N ns/...", or 0


@dataclass(frozen=True)
class Bench:
    folder: Path  # where the commands run and leave their files
    quick: bool

    def scaled(self, amount: int) -> int:
        """An amount of work, reduced for a quick run."""
        return max(1, amount // 4) if self.quick else amount

    def run_once(self, command: Command) -> Figures:
        # GNU time is small; a child of this process would inherit Python's peak memory.
        usage = self.folder / "usage"
        started = time.perf_counter()
        output = output_of(["/usr/bin/time", "-f", "%M", "-o", usage, *command], self.folder)
        wall_s = time.perf_counter() - started
        printed = re.search(r"([\d.]+) ns/", output)
        return Figures(wall_s, float(usage.read_text()), float(printed[1]) if printed else 0)

    def compare(self, commands: Mapping[str, Command], rounds: int = 0) -> dict[str, Figures]:
        """The figures of each named command. Set variables with a leading "env"."""
        runs: dict[str, list[Figures]] = {name: [] for name in commands}
        for _ in range(rounds or (3 if self.quick else 5)):
            for name, command in commands.items():
                runs[name].append(self.run_once(command))
        return {name: median_of(figures) for name, figures in runs.items()}


def median_of(runs: list[Figures]) -> Figures:
    return Figures(
        statistics.median(run.wall_s for run in runs),
        statistics.median(run.peak_kb for run in runs),
        statistics.median(run.ns_each for run in runs),
    )
