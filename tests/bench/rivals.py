"""The comparisons that several suites make between a native run, zprof and heaptrack."""

from harness.process import Command

from .measure import Bench, Figures
from .table import Row, fraction, times
from .workload import CHURN, Workload


def race(
    bench: Bench, workload: Workload, *arguments: int, with_heaptrack: bool = True
) -> dict[str, Figures]:
    commands: dict[str, Command] = {
        "native": [workload.native(), *arguments],
        "zprof": [workload.profiled(), *arguments],
    }
    if with_heaptrack:
        commands["heaptrack"] = ["heaptrack", "-o", "heaptrack", *commands["native"]]
    return bench.compare(commands)


def churn_cost(
    bench: Bench, work: str, limit: float, depth: int = 16, live: int = 1000, threads: int = 1
) -> Row:
    """The time that zprof adds to a malloc and its free, as a share of what heaptrack adds."""
    pairs = max(bench.scaled(2_000_000) // threads, live * (1 if bench.quick else 3))
    figures = race(bench, CHURN, pairs, depth, live, threads)
    ns = {name: each.ns_each for name, each in figures.items()}
    share = (ns["zprof"] - ns["native"]) / (ns["heaptrack"] - ns["native"])
    detail = ", ".join(f"{name} {value:.0f}" for name, value in ns.items()) + " ns a pair"
    return Row(f"churn, {work}: added, of heaptrack's", share, limit, fraction, detail)


def whole_process(
    bench: Bench, workload: Workload, argument: int, limit: float, with_heaptrack: bool = True
) -> Row:
    """From start to end, with the profile written and the summary printed."""
    figures = race(bench, workload, argument, with_heaptrack=with_heaptrack)
    native_s = figures["native"].wall_s
    detail = f"native {native_s:.2f} s"
    if with_heaptrack:
        detail += f", heaptrack {times(figures['heaptrack'].wall_s / native_s)}"
    ratio = figures["zprof"].wall_s / native_s
    return Row(f"{workload.name} {argument}: whole process, of native", ratio, limit, times, detail)
