"""heap snapshots: the pause, and the way from there to the report"""

import time
from dataclasses import dataclass
from typing import Iterator

from harness import BUILD, ZPROF, start

from ..measure import Bench
from ..table import Row, milliseconds, times
from ..workload import PROFILE, Build, Workload

GRAPH = Workload("graph.c", (f"-I{BUILD}/include",))
BUILDS = [Build(GRAPH, PROFILE, is_profiled=True)]
SHAPES = {"list": 1, "graph": 4}  # pointers in each block


@dataclass(frozen=True)
class Analysis:
    seconds: float
    bytes_each: float


def seconds(value: float) -> str:
    return f"{value:.1f} s"


def byte_count(value: float) -> str:
    return f"{value:.0f} B"


def analyse(bench: Bench, blocks: int, pointers: int) -> Analysis:
    """The time runs from the snapshot through the scan and the profile to the printed report. The
    memory is that of the largest process on the way."""
    command = [ZPROF, "run", "--snapshot", "bench", GRAPH.profiled(), blocks, pointers, 32]
    usage = bench.folder / "usage"
    with start(["/usr/bin/time", "-f", "%M", "-o", usage, *command], bench.folder) as process:
        assert process.stdout and process.stderr
        process.stdout.readline()
        taken = time.perf_counter()
        assert f"{blocks:,}" in process.stderr.read()
        elapsed_s = time.perf_counter() - taken
    return Analysis(elapsed_s, float(usage.read_text()) * 1024 / blocks)


def pause(bench: Bench) -> Row:
    blocks = bench.scaled(1_000_000)
    command = ["env", "ZPROF_QUIET=1", GRAPH.profiled(), blocks, 1, 1000]
    figures = bench.compare({"zprof": command}, rounds=1 if bench.quick else 3)["zprof"]
    return Row(f"pause, {blocks / 1e6:g} GB heap", figures.ns_each / 1e9, 0.1, milliseconds)


def measure(bench: Bench) -> Iterator[Row]:
    yield pause(bench)
    blocks = bench.scaled(10_000_000)
    for shape, pointers in SHAPES.items():
        whole, tenth = (analyse(bench, blocks // part, pointers) for part in (1, 10))
        work = f"{shape} of {blocks:,} blocks"
        yield Row(f"{work}: scan to report", whole.seconds, 15 * blocks / 1e7, seconds)
        yield Row(f"{work}: memory a block", whole.bytes_each, 150, byte_count)
        ratio = whole.seconds / tenth.seconds
        yield Row(f"{work}: time, of a tenth's", ratio, 15, times, f"{tenth.seconds:.2f} s")
