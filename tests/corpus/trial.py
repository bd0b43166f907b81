"""Tries zprof on one program, and judges the result."""

import functools
import shlex
from dataclasses import dataclass
from pathlib import Path

from bench.duet import cpu_cost
from bench.figure import FEWEST_ROUNDS
from bench.table import Column, with_spread
from harness import ZPROF, Profile

from .origins import Use
from .peers import allocations_by_peer, leaked_bytes_by_memcheck
from .programs import FULL, SMALL, Program
from .row import Row
from .runs import leaked_bytes_on_request, run_once, served

HANG_LIMIT_S = 60
MOST_BROKEN = 0.01
# Two runs' counts can differ a little: servers have timers, threads race, and the peers add
# variables to the environment.
COUNT_TOLERANCE = 0.005
COUNT_SLACK = 3
COLUMNS = (
    Column("program", 8),
    Column("build", 20),
    Column("output"),
    Column("allocations", is_figure=True),
    Column("peer's", 9, is_figure=True),
    Column("leaked bytes", is_figure=True),
    Column("Memcheck's", is_figure=True),
    Column("broken stacks", is_figure=True),
    Column("CPU, of native", 20, is_figure=True),
)


@dataclass
class Trial(Row):
    """Its files in `folder` are NAME.txt, which has the first screen, and NAME.ecoprof. Those of
    the small run, with a heap snapshot, are NAME.heap.txt and NAME.heap.ecoprof."""

    program: Program
    folder: Path

    def profile(self, stem: str, size: int, *options: str) -> Profile:
        """Also compares the program's output with that of a native run."""
        program, path = self.program, self.folder / f"{stem}.ecoprof"
        screen = self.folder / f"{stem}.txt"
        expected, _ = run_once(program, size, program.command(Use.NATIVE, size), HANG_LIMIT_S)
        command = program.command(Use.ZPROF, size, ZPROF, "run", *options, "-o", path)
        opening = f"$ {shlex.join(map(str, command))}\n"
        if program.client:
            opening += f"# corpus.clients.{program.client.__name__}(folder, {size}), then SIGTERM\n"
        path.unlink(missing_ok=True)
        screen.write_text(opening)
        output, summary = run_once(program, size, command, HANG_LIMIT_S)
        screen.write_text(f"{opening}\n{summary}")
        is_same = output == expected
        self.judge("output", "same" if is_same else "changed", is_same, "its output changed")
        return Profile(path)

    def check_stacks(self) -> None:
        profile = self.profile(self.program.name, FULL)
        stacks = [stack for stack in profile.stacks("cpu") if "[zprof]" not in stack[0]]
        broken_us = sum(cpu_us for frames, cpu_us in stacks if "[broken stack]" in frames)
        share = broken_us / max(1, sum(cpu_us for _, cpu_us in stacks))
        is_right = bool(stacks) and share < MOST_BROKEN
        fault = f"{share:.1%} of the time is in broken stacks" if stacks else "no time was sampled"
        self.judge("broken stacks", f"{share:.1%}", is_right, fault)

    def check_heap(self) -> None:
        theirs, lost = allocations_by_peer(self.program), leaked_bytes_by_memcheck(self.program)
        self.cells |= {"peer's": f"{theirs:,}", "Memcheck's": f"{lost:,}"}
        profile = self.profile(f"{self.program.name}.heap", SMALL, "--heap")
        heap = profile.report()["allocations"]
        ours, leaked = heap["allocs"], heap["leaked_bytes"]
        if self.program.stay_option:
            leaked = leaked_bytes_on_request(self.program, SMALL, HANG_LIMIT_S)
        assert leaked is not None, "the profile has no heap snapshot"
        is_close = abs(ours - theirs) <= max(COUNT_SLACK, theirs * COUNT_TOLERANCE)
        fault = f"{ours:,} allocations, where the peer counts {theirs:,}"
        self.judge("allocations", f"{ours:,}", is_close, fault)
        fault = f"{leaked:,} bytes leaked, where Memcheck finds {lost:,}"
        self.judge("leaked bytes", f"{leaked:,}", leaked == lost, fault)

    def measure_cost(self) -> None:
        """A server's client is not counted."""
        program, client = self.program, functools.partial(served, self.program, FULL)
        # A duet has no time limit of its own. Its runs share a core, so they get twice as long.
        limit = ("timeout", "--kill-after=5", 2 * HANG_LIMIT_S)
        native = [*limit, *program.command(Use.NATIVE, FULL)]
        profiled = [*limit, *program.command(Use.ZPROF, FULL, ZPROF, "run")]
        cost = cpu_cost(native, profiled, FEWEST_ROUNDS, companions=(client, client))
        self.cells["CPU, of native"] = with_spread(cost.ratio)


def try_program(program: Program, folder: Path, with_cost: bool) -> Trial:
    """A step that fails is marked in its column, and the others still run."""
    trial = Trial(
        program, folder, cells={"program": program.name, "build": program.origin.description}
    )
    steps = {"broken stacks": trial.check_stacks, "leaked bytes": trial.check_heap}
    if with_cost:
        steps["CPU, of native"] = trial.measure_cost
    for column, step in steps.items():
        try:
            step()
        except (AssertionError, OSError) as failure:
            trial.judge(column, "failed", False, str(failure))
    return trial
