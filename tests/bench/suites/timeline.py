"""the timeline, beside uftrace; and dormant builds"""

from typing import Iterator

from harness import BUILD

from ..figure import exactly, median_of
from ..measure import Bench
from ..rivals import uftrace_cost
from ..table import Row, fraction, seconds, times
from ..workload import (
    CHURN,
    DOCUMENTS,
    FIB,
    INTERPRETER,
    Build,
    Workload,
    fib_calls,
    native_and_profiled,
)

TRACED = ("env", "ZPROF_QUIET=1", "ZPROF_TRACE=calls", "ZPROF_TRACE_LIMIT=none")
STAMPED = (*TRACED, "ZPROF_TIMESTAMPS=1")
BUILDS = [
    *native_and_profiled(CHURN, DOCUMENTS, FIB, INTERPRETER),
    Build(FIB, ("--profile-calls",), BUILD),
    Build(FIB, ("-pg",)),
]


def traced_call(bench: Bench) -> Iterator[Row]:
    """Both keep every event. Only the calls are timed, and not the writing of the events
    afterwards, so both are measured by the workload's own clock."""
    depth, probed = 26 if bench.quick else 29, bench.profiled(FIB, "--profile-calls")
    uftrace = uftrace_cost(bench, FIB, depth)
    for mode, settings in (("order only", TRACED), ("timestamps", STAMPED)):
        ours = bench.turns([FIB.native(), depth], [*settings, probed, depth], rounds=9)
        added, peers_added = (
            median_of(other.ns_each - native.ns_each for native, other in turns.pairs)
            for turns in (ours, uftrace)
        )
        detail = f"zprof {added.value:.1f}, uftrace {peers_added.value:.1f} ns a call"
        work = f"fib, traced, {mode}: added, of uftrace's"
        yield Row(work, added / peers_added, 1 / 4, fraction, detail, added)


def large_timeline(bench: Bench) -> Iterator[Row]:
    depth = 32
    events = 2 * fib_calls(depth)
    bench.run_once([*STAMPED, bench.profiled(FIB, "--profile-calls"), depth])
    size = exactly((bench.folder / "fib.ecoprof").stat().st_size / events)
    yield Row("an event with a timestamp, in the profile", size, 16, "{:.1f} B".format)
    for options in ("--timeline", "--timeline --json", "--chrome-trace"):
        script = f'"$0" view {options} fib.ecoprof >/dev/null'
        usage = bench.run_once(["sh", "-c", script, bench.zprof])
        elapsed = median_of([usage.wall_s * 10_000_000 / events])
        detail = f"one run; {events:,} in {usage.peak_kb / 1024:.0f} MB"
        yield Row(f"ten million events: {options}", elapsed, 10, seconds, detail)


def dormant(bench: Bench, workload: Workload, *arguments: int) -> Row:
    cost = bench.duet(
        ["env", workload.native(), *arguments],
        ["env", "ZPROF=paused", bench.profiled(workload), *arguments],
    )
    detail = f"native {cost.baseline_s:.2f} s"
    return Row(f"{workload.name}, dormant: CPU, of native", cost.ratio, 1.03, times, detail)


def measure(bench: Bench) -> Iterator[Row]:
    yield from traced_call(bench)
    yield from large_timeline(bench)
    yield dormant(bench, INTERPRETER, bench.scaled(100))
    yield dormant(bench, DOCUMENTS, bench.scaled(30))
    yield dormant(bench, CHURN, bench.scaled(15_000_000), 16, 1000, 1)
    yield dormant(bench, FIB, 38 if bench.quick else 41)
