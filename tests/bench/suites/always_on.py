"""cheap enough to leave on"""

from typing import Iterator

from ..figure import median_of
from ..measure import Bench
from ..rivals import churn_cost, usual_arguments, whole_process
from ..table import Row, milliseconds, times
from ..workload import CHURN, DEEP_LOOP, EMPTY, PIPELINE, REAL_PROGRAMS, native_and_profiled

BUILDS = native_and_profiled(*REAL_PROGRAMS, CHURN, DEEP_LOOP, EMPTY)


def on_all_cores(bench: Bench) -> Row:
    """A duet has one core, so it cannot show threads slowing each other down."""
    (files,) = usual_arguments(bench, PIPELINE)
    turns = bench.turns([PIPELINE.native(), files], [bench.profiled(PIPELINE), files])
    work, detail = f"pipeline {files}: elapsed, of native", f"native {turns.baseline_s:.2f} s"
    return Row(work, turns.whole, 1.25, times, detail)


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
    for workload in REAL_PROGRAMS:
        yield whole_process(bench, workload, 1.25)
    yield on_all_cores(bench)
    yield churn_cost(bench, "depth 16", 1 / 20, *usual_arguments(bench, CHURN))
    yield churn_cost(bench, "depth 64", 1 / 8, bench.scaled(2_000_000), 64, 1000, 1)
    many_live = (1_000_000 if bench.quick else 3_000_000, 16, 1_000_000, 1)
    yield churn_cost(bench, "1,000,000 live", 1 / 8, *many_live)
    yield cost_of_depth(bench)
    yield fixed_cost(bench)
