"""cheap enough to leave on"""

from typing import Iterator

from ..measure import Bench
from ..rivals import churn_cost, whole_process
from ..table import Row, milliseconds, times
from ..workload import CHURN, DEEP_LOOP, EMPTY, REAL_PROGRAMS, native_and_profiled

BUILDS = native_and_profiled(*REAL_PROGRAMS, CHURN, DEEP_LOOP, EMPTY)


def cost_of_depth(bench: Bench) -> Row:
    loop = [DEEP_LOOP.profiled(), bench.scaled(4_000_000)]
    figures = bench.compare({"shallow": [*loop, 5], "deep": [*loop, 200]})
    shallow, deep = figures["shallow"].ns_each, figures["deep"].ns_each
    detail = f"{deep:.0f} and {shallow:.0f} ns a pair"
    return Row("a loop 200 frames deep, of one 5 deep", deep / shallow, 1.2, times, detail)


def fixed_cost(bench: Bench) -> Row:
    figures = bench.compare({"native": [EMPTY.native()], "zprof": [EMPTY.profiled()]}, rounds=15)
    detail = f"native {milliseconds(figures['native'].wall_s)}"
    return Row("empty: from start to summary", figures["zprof"].wall_s, 0.03, milliseconds, detail)


def measure(bench: Bench) -> Iterator[Row]:
    for workload, amount in REAL_PROGRAMS.items():
        yield whole_process(bench, workload, amount, 1.25, with_heaptrack=False)
    yield churn_cost(bench, "depth 16", 1 / 20)
    yield churn_cost(bench, "depth 64", 1 / 8, depth=64)
    yield churn_cost(bench, "1,000,000 live", 1 / 8, live=1_000_000)
    yield cost_of_depth(bench)
    yield fixed_cost(bench)
