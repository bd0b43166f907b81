"""time and allocations, end to end"""

import statistics
import time
from typing import Iterator

from harness import start

from ..measure import Bench
from ..rivals import churn_cost, race, whole_process
from ..table import Row, milliseconds, times
from ..workload import CHURN, DOCUMENTS, FIB, INTERPRETER, Workload, native_and_profiled

BUILDS = native_and_profiled(CHURN, DOCUMENTS, FIB, INTERPRETER)


def sampling_alone(bench: Bench) -> Row:
    figures = race(bench, FIB, 38 if bench.quick else 41, with_heaptrack=False)
    native, profiled = figures["native"].ns_each, figures["zprof"].ns_each
    detail = f"native {native:.2f}, zprof {profiled:.2f} ns a call"
    return Row("fib: sampling alone, of native", profiled / native, 1.05, times, detail)


def wait_for_summary(bench: Bench, workload: Workload, argument: int) -> Row:
    """Each workload prints one line as it ends, and stdbuf lets that out at once."""
    waits = []
    for _ in range(1 if bench.quick else 5):
        with start(["stdbuf", "-oL", workload.profiled(), argument], bench.folder) as process:
            assert process.stdout and process.stderr
            process.stdout.readline()
            ended = time.perf_counter()
            assert "[profile]" in process.stderr.read()
            waits.append(time.perf_counter() - ended)
    return Row(
        f"{workload.name}: from exit to summary", statistics.median(waits), 0.3, milliseconds
    )


def memory(bench: Bench) -> Row:
    arguments = (4_000_000, 16, 1_000_000, 1)
    commands = {"native": [CHURN.native(), *arguments], "zprof": [CHURN.profiled(), *arguments]}
    native, profiled = (each.peak_kb for each in bench.compare(commands, rounds=1).values())
    detail = f"native {native / 1024:.0f} MB"
    return Row("churn, 1,000,000 live: memory, of native", profiled / native, 1.4, times, detail)


def longer_run(bench: Bench) -> Iterator[Row]:
    peaks_kb, sizes = [], []
    for factor in (1, 10):
        pairs = bench.scaled(4_000_000) * factor
        peaks_kb.append(bench.run_once([CHURN.profiled(), pairs, 16, 100_000, 1]).peak_kb)
        sizes.append((bench.folder / "churn.ecoprof").stat().st_size)
    work = "churn, ten times as long"
    yield Row(f"{work}: memory", peaks_kb[1] / peaks_kb[0], 1.05, times, f"{peaks_kb[1]:,.0f} kB")
    yield Row(f"{work}: file size", sizes[1] / sizes[0], 1.5, times, f"{sizes[1]:,} bytes")


def measure(bench: Bench) -> Iterator[Row]:
    yield churn_cost(bench, "depth 16", 1 / 15)
    yield churn_cost(bench, "2 threads", 1 / 15, threads=2)
    for workload, rounds in ((INTERPRETER, bench.scaled(100)), (DOCUMENTS, bench.scaled(30))):
        yield whole_process(bench, workload, rounds, 1.5)
        yield wait_for_summary(bench, workload, rounds)
    yield sampling_alone(bench)
    yield memory(bench)
    yield from longer_run(bench)
