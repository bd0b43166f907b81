"""What a suite measures with. CPU cost is a duet (duet.py). Latency, scaling and tools of several
processes are measured by elapsed time, with the rivals taking turns on all cores.

A comparison is made once in a run: a second suite that asks for it gets the same answer."""

import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from harness import output_of
from harness.process import Command

from .duet import Cost, cpu_cost
from .figure import FEWEST_ROUNDS, Figure, median_of
from .workload import PROFILE, Build, Workload

ROUNDS = 5
Words = tuple[str, ...]


@dataclass(frozen=True)
class Usage:
    wall_s: float  # from the start until the last of its processes has ended
    peak_kb: float  # the resident memory of the largest of them
    ns_each: float  # what the workload printed as "N ns/...", or 0


@dataclass(frozen=True)
class Turns:
    """A baseline's run and a command's, for each round."""

    pairs: Sequence[tuple[Usage, Usage]]

    @property
    def whole(self) -> Figure:
        """The ratio of the whole processes' elapsed times."""
        return median_of(other.wall_s / base.wall_s for base, other in self.pairs)

    @property
    def inner(self) -> Figure:
        """The ratio of the times that the workload printed, which leave out start and exit."""
        return median_of(other.ns_each / base.ns_each for base, other in self.pairs)

    @property
    def baseline_s(self) -> float:
        return median_of(base.wall_s for base, _ in self.pairs).value

    @property
    def added_ns(self) -> float:
        return median_of(other.ns_each - base.ns_each for base, other in self.pairs).value


DUETS: dict[tuple[Words, Words], Cost] = {}
TURNS: dict[tuple[Words, Words], Turns] = {}


def key_of(baseline: Command, command: Command) -> tuple[Words, Words]:
    return tuple(map(str, baseline)), tuple(map(str, command))


@dataclass(frozen=True)
class Bench:
    """In a command, set variables with a leading "env"."""

    prefix: Path  # the build of zprof that is measured
    folder: Path  # where commands run and leave their files
    quick: bool

    @property
    def zprof(self) -> Path:
        return self.prefix / "bin/zprof"

    def profiled(self, workload: Workload, *options: str) -> Path:
        """Built by `zprof cc`, by default with --profile."""
        return Build(workload, options or PROFILE, self.prefix).binary()

    def scaled(self, amount: int) -> int:
        """An amount of work, reduced for a quick run."""
        return max(1, amount // 4) if self.quick else amount

    def rounds(self, wanted: int = ROUNDS) -> int:
        """A quick run has the fewest that give a spread, and only one of anything slow."""
        if not self.quick:
            return wanted
        return FEWEST_ROUNDS if wanted > FEWEST_ROUNDS else 1

    def run_once(self, command: Command) -> Usage:
        # GNU time is small; a child of this process would inherit Python's peak memory.
        usage = self.folder / "usage"
        started = time.perf_counter()
        output = output_of(["/usr/bin/time", "-f", "%M", "-o", usage, *command], self.folder)
        wall_s = time.perf_counter() - started
        printed = re.search(r"([\d.]+) ns/", output)
        return Usage(wall_s, float(usage.read_text()), float(printed[1]) if printed else 0)

    def repeat(self, command: Command, rounds: int = ROUNDS) -> list[Usage]:
        return [self.run_once(command) for _ in range(self.rounds(rounds))]

    def duet(self, baseline: Command, command: Command, rounds: int = ROUNDS) -> Cost:
        key = key_of(baseline, command)
        if key not in DUETS:
            DUETS[key] = cpu_cost(baseline, command, self.rounds(rounds))
        return DUETS[key]

    def turns(self, baseline: Command, command: Command, rounds: int = ROUNDS) -> Turns:
        key, count = key_of(baseline, command), self.rounds(rounds)
        if key not in TURNS:
            TURNS[key] = Turns(
                [(self.run_once(baseline), self.run_once(command)) for _ in range(count)]
            )
        return TURNS[key]
