"""Compares two commands' CPU time on a machine whose speed changes from second to second.

The two run at the same time on one core. The kernel switches between them every few milliseconds,
so both meet the same noise. That holds only while both are running, so each starts again as soon
as it ends, and a run of the slower one is compared with the other's runs that it overlapped:

    slower   |------- 1 -------|------- 2 -------|
    faster   |-- a --|-- b --|-- c --|-- d --|-- e --|     1 is compared with a, b and some of c

It overstates a tool that hands its work to a second process, since on one core every handover is
a context switch. Such tools are measured by elapsed time instead."""

import contextlib
import os
import shlex
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, ContextManager, Optional

from harness import start
from harness.process import Command

from .figure import Figure, median_of

# Something that runs beside a command, given the command's folder and pid. Its CPU is not counted.
Companion = Callable[[Path, int], ContextManager[Any]]


@dataclass(frozen=True)
class Cost:
    ratio: Figure  # of the command to its baseline
    baseline_s: float


@dataclass(frozen=True)
class Run:
    start_s: float
    end_s: float
    cpu_s: float  # with that of the processes which it waited for

    def overlap_s(self, other: "Run") -> float:
        return max(0, min(self.end_s, other.end_s) - max(self.start_s, other.start_s))


@dataclass
class Player:
    command: Command
    companion: Optional[Companion] = None
    runs: list[Run] = field(default_factory=list)
    has_stopped: bool = False

    def run_once(self) -> Run:
        """Each run has a new folder, so that none finds another's files."""
        pinned = ["taskset", "-c", max(os.sched_getaffinity(0)), *self.command]
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="zprof-duet-")))
            log = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
            start_s = time.perf_counter()
            process = stack.enter_context(start(pinned, folder, stdout=log, stderr=log))
            if self.companion:
                stack.enter_context(self.companion(folder, process.pid))
            _, status, usage = os.wait4(process.pid, 0)
            run = Run(start_s, time.perf_counter(), usage.ru_utime + usage.ru_stime)
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            assert status == 0, f"{shlex.join(map(str, self.command))}\n{log.read()[-4000:]}"
        return run

    def play(self, partner: "Player", rounds: int) -> None:
        try:
            while not partner.has_stopped and min(len(self.runs), len(partner.runs)) < rounds:
                self.runs.append(self.run_once())
        finally:
            self.has_stopped = True

    def cpu_during(self, run: Run) -> float:
        """The mean CPU time of this player's runs, each weighted by its overlap with `run`."""
        weighted_s = sum(own.cpu_s * own.overlap_s(run) for own in self.runs)
        return weighted_s / sum(own.overlap_s(run) for own in self.runs)


def cpu_cost(
    baseline: Command,
    command: Command,
    rounds: int,
    companions: tuple[Optional[Companion], Optional[Companion]] = (None, None),
) -> Cost:
    """Each command runs at least `rounds` times, and must succeed."""
    base, measured = Player(baseline, companions[0]), Player(command, companions[1])
    with ThreadPoolExecutor(2) as pool:
        try:
            list(pool.map(Player.play, (base, measured), (measured, base), (rounds, rounds)))
        finally:
            base.has_stopped = measured.has_stopped = True  # after Ctrl+C too
    if measured.runs[rounds - 1].end_s >= base.runs[rounds - 1].end_s:
        ratios = [run.cpu_s / base.cpu_during(run) for run in measured.runs[:rounds]]
    else:
        ratios = [measured.cpu_during(run) / run.cpu_s for run in base.runs[:rounds]]
    return Cost(median_of(ratios), median_of(run.cpu_s for run in base.runs).value)
