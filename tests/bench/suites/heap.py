"""heap snapshots: the pause, and the way from there to the report"""

import time
from dataclasses import dataclass
from typing import Iterator

from harness import BUILD, start

from ..figure import FEWEST_ROUNDS, median_of
from ..measure import Bench
from ..table import Headline, Result, Row, milliseconds, seconds, times
from ..workload import PROFILE, Build, Workload

GRAPH = Workload("graph.c")
BUILDS = [Build(GRAPH, PROFILE, BUILD)]
SHAPES = {"list": 1, "graph": 4}  # pointers in each block


@dataclass(frozen=True)
class Analysis:
    seconds: float
    bytes_each: float


def byte_count(value: float) -> str:
    return f"{value:.0f} B"


def analyse(bench: Bench, blocks: int, pointers: int) -> Analysis:
    """The time runs from the snapshot through the scan and the profile to the printed report. The
    memory is that of the largest process on the way."""
    command = [bench.zprof, "run", "--snapshot", "bench", bench.profiled(GRAPH)]
    usage = bench.folder / "usage"
    timed = ["/usr/bin/time", "-f", "%M", "-o", usage, *command, blocks, pointers, 32]
    with start(timed, bench.folder) as process:
        assert process.stdout and process.stderr
        process.stdout.readline()
        taken = time.perf_counter()
        assert f"{blocks:,}" in process.stderr.read()
        elapsed_s = time.perf_counter() - taken
    return Analysis(elapsed_s, float(usage.read_text()) * 1024 / blocks)


def pause(bench: Bench) -> Iterator[Result]:
    blocks = bench.scaled(1_000_000)
    command = ["env", "ZPROF_QUIET=1", bench.profiled(GRAPH), blocks, 1, 1000]
    paused = median_of(run.ns_each / 1e9 for run in bench.repeat(command, FEWEST_ROUNDS))
    yield Row(f"pause, {blocks / 1e6:g} GB heap", paused, 0.1, milliseconds)
    yield Headline("the pause for a snapshot of a 1 GB heap", milliseconds(paused.value))


def measure(bench: Bench) -> Iterator[Result]:
    yield from pause(bench)
    blocks, rounds = bench.scaled(10_000_000), range(bench.rounds(FEWEST_ROUNDS))
    for shape, pointers in SHAPES.items():
        pairs = [[analyse(bench, blocks // part, pointers) for part in (1, 10)] for _ in rounds]
        work = f"{shape} of {blocks:,} blocks"
        elapsed = median_of(whole.seconds for whole, _ in pairs)
        yield Row(f"{work}: scan to report", elapsed, 15 * blocks / 1e7, seconds)
        memory = median_of(whole.bytes_each for whole, _ in pairs)
        yield Row(f"{work}: memory a block", memory, 150, byte_count)
        ratio = median_of(whole.seconds / tenth.seconds for whole, tenth in pairs)
        yield Row(f"{work}: time, of a tenth's", ratio, 15, times)
