"""The comparisons that several suites make between a native run, zprof and its peers."""

from harness.process import Command

from .duet import Cost
from .figure import FEWEST_ROUNDS
from .measure import Bench, Turns
from .table import Row, fraction, times
from .workload import CHURN, REAL_PROGRAMS, Workload

CHURN_PAIRS = 5_000_000
HEAPTRACK = ("heaptrack", "-o", "heaptrack")
JEMALLOC = ("env", "LD_PRELOAD=libjemalloc.so.2")
UFTRACE = ("uftrace", "record", "--no-libcall", "-d", "uftrace")


def usual_arguments(bench: Bench, workload: Workload) -> list[int]:
    if workload is CHURN:
        return [bench.scaled(CHURN_PAIRS), 16, 1000, 1]
    return [bench.scaled(REAL_PROGRAMS[workload])]


def zprof_cost(bench: Bench, workload: Workload, *arguments: int) -> Cost:
    return bench.duet([workload.native(), *arguments], [bench.profiled(workload), *arguments])


def zprof_run_cost(bench: Bench, workload: Workload, *options: str) -> Cost:
    """On the native binary."""
    native = [workload.native(), *usual_arguments(bench, workload)]
    return bench.duet(native, [bench.zprof, "run", *options, *native])


def heaptrack_cost(bench: Bench, workload: Workload, *arguments: int) -> Turns:
    native = [workload.native(), *arguments]
    return bench.turns(native, [*HEAPTRACK, *native], FEWEST_ROUNDS)


def jemalloc_profiler_cost(bench: Bench, workload: Workload) -> Cost:
    """Against jemalloc without it, so that the allocator's own speed does not count."""
    native = [workload.native(), *usual_arguments(bench, workload)]
    return bench.duet([*JEMALLOC, *native], [*JEMALLOC, "MALLOC_CONF=prof:true", *native])


def uftrace_cost(bench: Bench, workload: Workload, argument: int) -> Turns:
    traced: Command = [*UFTRACE, workload.native("-pg"), argument]
    return bench.turns([workload.native(), argument], traced, FEWEST_ROUNDS)


def churn_cost(bench: Bench, work: str, limit: float, *arguments: int) -> Row:
    """The time that zprof adds to a malloc and its free, as a share of what heaptrack adds.
    zprof's includes its start and its report, and heaptrack's does not."""
    ours, peer = zprof_cost(bench, CHURN, *arguments), heaptrack_cost(bench, CHURN, *arguments)
    native_ns, added = ours.baseline_s * 1e9 / arguments[0], ours.ratio - 1
    detail = (
        f"native {native_ns:.0f} ns a pair; zprof {times(ours.ratio.value)}, "
        f"heaptrack {times(peer.inner.value)}"
    )
    share = added / (peer.inner - 1)
    return Row(f"churn, {work}: added, of heaptrack's", share, limit, fraction, detail, added)


def whole_process(bench: Bench, workload: Workload, limit: float) -> Row:
    """From start to end, with the profile written and the summary printed."""
    arguments = usual_arguments(bench, workload)
    cost = zprof_cost(bench, workload, *arguments)
    work = f"{workload.name} {arguments[0]}: CPU, of native"
    return Row(work, cost.ratio, limit, times, f"native {cost.baseline_s:.2f} s")
