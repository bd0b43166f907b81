"""time and allocations, end to end"""

import time
from typing import Iterator

from harness import start

from ..figure import FEWEST_ROUNDS, exactly, median_of
from ..measure import Bench
from ..rivals import heaptrack_cost, usual_arguments, zprof_cost
from ..table import Headline, Result, Row, fraction, milliseconds, times
from ..workload import CHURN, DOCUMENTS, FIB, INTERPRETER, Workload, native_and_profiled

BUILDS = native_and_profiled(CHURN, DOCUMENTS, FIB, INTERPRETER)


def two_threads(bench: Bench) -> Row:
    """This is about scaling, so zprof too is measured by elapsed time on all cores."""
    arguments = (bench.scaled(1_000_000), 16, 1000, 2)
    ours = bench.turns([CHURN.native(), *arguments], [bench.profiled(CHURN), *arguments], rounds=9)
    peer, added = heaptrack_cost(bench, CHURN, *arguments), ours.inner - 1
    detail = f"zprof {times(ours.inner.value)}, heaptrack {times(peer.inner.value)}"
    work = "churn, 2 threads: elapsed added, of heaptrack's"
    return Row(work, added / (peer.inner - 1), 1 / 15, fraction, detail, added)


def sampling_alone(bench: Bench) -> Iterator[Result]:
    cost = zprof_cost(bench, FIB, 38 if bench.quick else 41)
    detail = f"native {cost.baseline_s:.2f} s"
    yield Row("fib, sampling alone: CPU, of native", cost.ratio, 1.05, times, detail)
    yield Headline("sampling alone", times(cost.ratio.value))


def wait_for_summary(bench: Bench, workload: Workload) -> Row:
    """Each workload prints one line as it ends, and stdbuf lets that out at once."""
    command = ["stdbuf", "-oL", bench.profiled(workload), *usual_arguments(bench, workload)]
    waits = []
    for _ in range(bench.rounds(FEWEST_ROUNDS)):
        with start(command, bench.folder) as process:
            assert process.stdout and process.stderr
            process.stdout.readline()
            ended = time.perf_counter()
            assert "[profile]" in process.stderr.read()
            waits.append(time.perf_counter() - ended)
    return Row(f"{workload.name}: from exit to summary", median_of(waits), 0.3, milliseconds)


def memory(bench: Bench) -> Row:
    native, profiled = (
        bench.run_once([program, 4_000_000, 16, 1_000_000, 1]).peak_kb
        for program in (CHURN.native(), bench.profiled(CHURN))
    )
    work, detail = "churn, 1,000,000 live: memory, of native", f"native {native / 1024:.0f} MB"
    return Row(work, exactly(profiled / native), 1.4, times, detail)


def longer_run(bench: Bench) -> Iterator[Row]:
    """Sizes depend on where samples happen to fall, so each run is made several times."""
    peaks_kb, sizes, bare_sizes = [], [], []
    for factor in (1, 10):
        command = [bench.profiled(CHURN), bench.scaled(4_000_000) * factor, 16, 100_000, 1]
        runs = [
            (bench.run_once(command).peak_kb, (bench.folder / "churn.ecoprof").stat().st_size)
            for _ in range(bench.rounds(FEWEST_ROUNDS))
        ]
        peaks_kb.append(median_of(peak_kb for peak_kb, _ in runs))
        sizes.append(median_of(size for _, size in runs))
        bench.run_once(["env", "ZPROF_HISTORY=0", *command])
        bare_sizes.append(exactly((bench.folder / "churn.ecoprof").stat().st_size))
    work = "churn, ten times as long"
    detail = f"{peaks_kb[1].value:,.0f} kB"
    yield Row(f"{work}: memory", peaks_kb[1] / peaks_kb[0], 1.05, times, detail)
    yield Row(f"{work}: file size", sizes[1] / sizes[0], 1.5, times, f"{sizes[1].value:,} bytes")
    detail = f"one run; {bare_sizes[1].value:,} bytes"
    yield Row(f"{work}: file size, no history", bare_sizes[1] / bare_sizes[0], 1.5, times, detail)


def measure(bench: Bench) -> Iterator[Result]:
    yield two_threads(bench)
    for workload in (INTERPRETER, DOCUMENTS):
        yield wait_for_summary(bench, workload)
    yield from sampling_alone(bench)
    yield memory(bench)
    yield from longer_run(bench)
