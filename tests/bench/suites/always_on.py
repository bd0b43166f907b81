"""cheap enough to leave on"""

from pathlib import Path
from typing import Iterator

from ..figure import FEWEST_ROUNDS, Figure, median_of
from ..measure import Bench
from ..rivals import churn_cost, usual_arguments, whole_process, zprof_run_cost
from ..table import Row, milliseconds, times
from ..workload import (
    CHURN,
    DEEP_LOOP,
    DOCUMENTS,
    EMPTY,
    IMAGES,
    INTERPRETER,
    MANY_PATHS,
    PATTERNS,
    PIPELINE,
    REAL_PROGRAMS,
    Workload,
    native_and_profiled,
)

BUILDS = native_and_profiled(*REAL_PROGRAMS, CHURN, DEEP_LOOP, EMPTY, MANY_PATHS)
LIMITS = {INTERPRETER: 1.28, DOCUMENTS: 1.28, IMAGES: 1.25, PIPELINE: 1.35, PATTERNS: 1.35}


def without_sampling(bench: Bench, workload: Workload) -> Row:
    (amount,) = usual_arguments(bench, workload)
    unsampled = ["env", "ZPROF_HZ=0", bench.profiled(workload), amount]
    cost = bench.duet([workload.native(), amount], unsampled)
    return Row(f"{workload.name} {amount}, ZPROF_HZ=0: CPU, of native", cost.ratio, 1.2, times)


def not_rebuilt(bench: Bench, workload: Workload) -> Row:
    ratio = zprof_run_cost(bench, workload).ratio
    return Row(f"{workload.name}, not rebuilt: CPU, of native", ratio, 1.4, times)


def distinct_paths(bench: Bench) -> Iterator[Row]:
    """The larger number of paths is more than the tables hold."""

    def elapsed_s(program: Path, paths: int) -> Figure:
        return median_of(run.wall_s for run in bench.repeat([program, paths], FEWEST_ROUNDS))

    few, factor = bench.scaled(300_000), 4
    profiled = bench.profiled(MANY_PATHS)
    first, later = elapsed_s(profiled, few), elapsed_s(profiled, few * factor)
    detail = f"native {milliseconds(elapsed_s(MANY_PATHS.native(), few).value)}"
    yield Row(f"{few:,} paths of 50 frames: to the summary", first, 1, milliseconds, detail)
    yield Row(f"{factor} times as many paths: elapsed", later / first, factor, times)


def on_all_cores(bench: Bench) -> Row:
    """A duet has one core, so it cannot show threads slowing each other down."""
    (files,) = usual_arguments(bench, PIPELINE)
    turns = bench.turns([PIPELINE.native(), files], [bench.profiled(PIPELINE), files])
    work, detail = f"pipeline {files}: elapsed, of native", f"native {turns.baseline_s:.2f} s"
    return Row(work, turns.whole, LIMITS[PIPELINE], times, detail)


def cost_of_depth(bench: Bench) -> Row:
    pairs = bench.scaled(4_000_000)
    loop = [bench.profiled(DEEP_LOOP), pairs]
    cost = bench.duet([*loop, 5], [*loop, 200])
    detail = f"{cost.baseline_s * 1e9 / pairs:.0f} ns a pair at 5"
    return Row("a loop 200 frames deep: CPU, of one 5 deep", cost.ratio, 1.2, times, detail)


def fixed_cost(bench: Bench) -> Row:
    turns = bench.turns([EMPTY.native()], [bench.profiled(EMPTY)], rounds=15)
    elapsed = median_of(profiled.wall_s for _, profiled in turns.pairs)
    detail = f"native {milliseconds(turns.baseline_s)}"
    return Row("empty: from start to summary", elapsed, 0.03, milliseconds, detail)


def measure(bench: Bench) -> Iterator[Row]:
    for workload in (INTERPRETER, DOCUMENTS):
        yield without_sampling(bench, workload)
    for workload, limit in LIMITS.items():
        yield whole_process(bench, workload, limit)
    yield on_all_cores(bench)
    for workload in (INTERPRETER, DOCUMENTS, PIPELINE, PATTERNS):
        yield not_rebuilt(bench, workload)
    yield churn_cost(bench, "depth 16", 1 / 20, *usual_arguments(bench, CHURN))
    yield churn_cost(bench, "depth 64", 1 / 8, bench.scaled(2_000_000), 64, 1000, 1)
    many_live = (1_000_000 if bench.quick else 3_000_000, 16, 1_000_000, 1)
    yield churn_cost(bench, "1,000,000 live", 1 / 8, *many_live)
    yield from distinct_paths(bench)
    yield cost_of_depth(bench)
    yield fixed_cost(bench)
