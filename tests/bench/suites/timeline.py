"""the timeline, beside uftrace; and dormant builds"""

import shutil
from typing import Iterator

from harness import ZPROF

from ..measure import Bench
from ..table import Row, fraction, times
from ..workload import CHURN, DOCUMENTS, FIB, INTERPRETER, Build, Workload, native_and_profiled
from .calls import UFTRACE

TRACED = ("env", "ZPROF_QUIET=1", "ZPROF_TRACE=calls")
STAMPED = (*TRACED, "ZPROF_TIMESTAMPS=1")
UNLIMITED = "ZPROF_TRACE_LIMIT=none"
# fib(32) makes seven million calls.
FIB_32_EVENTS = 2 * 7_049_155
BUILDS = [
    *native_and_profiled(CHURN, DOCUMENTS, FIB, INTERPRETER),
    Build(FIB, ("--profile-calls",), is_profiled=True),
    Build(FIB, ("-pg",)),
]


def traced_call(bench: Bench) -> Iterator[Row]:
    """With no limit, so that both keep every event."""
    depth, probed = 27 if bench.quick else 30, FIB.profiled("--profile-calls")
    figures = bench.compare(
        {
            "native": [FIB.native(), depth],
            "order only": [*TRACED, UNLIMITED, probed, depth],
            "timestamps": [*STAMPED, UNLIMITED, probed, depth],
            "uftrace": [*UFTRACE, FIB.native("-pg"), depth],
        }
    )
    for folder in bench.folder.glob("uftrace*"):
        shutil.rmtree(folder)
    added = {name: each.ns_each - figures["native"].ns_each for name, each in figures.items()}
    for mode in ("order only", "timestamps"):
        detail = f"zprof {added[mode]:.1f}, uftrace {added['uftrace']:.1f} ns a call"
        work = f"fib, traced, {mode}: added, of uftrace's"
        yield Row(work, added[mode] / added["uftrace"], 1 / 4, fraction, detail)


def large_timeline(bench: Bench) -> Iterator[Row]:
    bench.run_once([*STAMPED, UNLIMITED, FIB.profiled("--profile-calls"), 32])
    size = (bench.folder / "fib.ecoprof").stat().st_size / FIB_32_EVENTS
    yield Row("an event with a timestamp, in the profile", size, 16, "{:.1f} B".format)
    for options in ("--timeline", "--timeline --json", "--chrome-trace"):
        figures = bench.run_once(["sh", "-c", f'"$0" view {options} fib.ecoprof >/dev/null', ZPROF])
        seconds = figures.wall_s * 10_000_000 / FIB_32_EVENTS
        detail = f"{FIB_32_EVENTS:,} in {figures.peak_kb / 1024:.0f} MB"
        yield Row(f"ten million events: {options}", seconds, 10, "{:.1f} s".format, detail)


def dormant(bench: Bench, workload: Workload, *arguments: int) -> Row:
    figures = bench.compare(
        {
            "native": ["env", workload.native(), *arguments],
            "dormant": ["env", "ZPROF=paused", workload.profiled(), *arguments],
        },
        rounds=3 if bench.quick else 9,
    )
    native_s, dormant_s = figures["native"].wall_s, figures["dormant"].wall_s
    detail = f"native {native_s:.2f} s"
    return Row(f"{workload.name}, dormant: of native", dormant_s / native_s, 1.03, times, detail)


def measure(bench: Bench) -> Iterator[Row]:
    yield from traced_call(bench)
    yield from large_timeline(bench)
    yield dormant(bench, INTERPRETER, bench.scaled(100))
    yield dormant(bench, DOCUMENTS, bench.scaled(40))
    yield dormant(bench, CHURN, bench.scaled(20_000_000), 16, 1000, 1)
    yield dormant(bench, FIB, 39 if bench.quick else 42)
