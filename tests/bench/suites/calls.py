"""exact calls, beside gprof, uftrace and XRay"""

from typing import Iterator

from harness import cxx_of
from harness.process import Command

from ..duet import Cost
from ..figure import FEWEST_ROUNDS
from ..measure import Bench
from ..rivals import uftrace_cost
from ..table import Headline, Result, Row, fraction, times
from ..workload import (
    DOCUMENTS,
    FIB,
    INTERPRETER,
    SOURCES,
    Build,
    Workload,
    fib_calls,
    native_and_profiled,
)

COUNTS_ONLY = ("env", "ZPROF_CALL_TIME=sampled")
XRAY_FLAGS = ("-fxray-instrument", "-fxray-instruction-threshold=1")
XRAY = (
    "env",
    "XRAY_OPTIONS=patch_premain=true xray_mode=xray-basic",
    "XRAY_BASIC_OPTIONS=func_duration_threshold_us=0",
)
BUILDS = [
    *native_and_profiled(FIB, INTERPRETER, options=("--profile-calls",)),
    Build(FIB, ("-pg",)),
    Build(FIB, XRAY_FLAGS),
    Build(INTERPRETER, ("-pg",)),
]


def fib(bench: Bench) -> Iterator[Result]:
    """The tracers log every call, so they get fewer, and only their calls are timed."""
    many, few = (33, 26) if bench.quick else (36, 29)
    native, probed = [FIB.native(), many], [bench.profiled(FIB, "--profile-calls"), many]

    def added_ns(cost: Cost) -> float:
        return (cost.ratio.value - 1) * cost.baseline_s * 1e9 / fib_calls(many)

    counted = bench.duet(native, [*COUNTS_ONLY, *probed])
    gprof = bench.duet(native, [FIB.native("-pg"), many])
    detail = f"zprof {added_ns(counted):.1f}, gprof {added_ns(gprof):.1f} ns a call"
    share = (counted.ratio - 1) / (gprof.ratio - 1)
    yield Row("fib, counts only: added, of gprof's", share, 1, times, detail, counted.ratio)

    timed, uftrace = bench.duet(native, probed, FEWEST_ROUNDS), uftrace_cost(bench, FIB, few)
    xray_command: Command = [*XRAY, FIB.native(*XRAY_FLAGS), few - 3]
    xray = bench.turns([FIB.native(), few - 3], xray_command, FEWEST_ROUNDS)
    peers = f"uftrace {uftrace.added_ns:.1f}, XRay {xray.added_ns:.0f}"
    detail = f"zprof {added_ns(timed):.1f}, {peers} ns a call"
    share = (timed.ratio - 1) / (uftrace.inner - 1)
    yield Row("fib, timed: added, of uftrace's", share, 1 / 4, fraction, detail, timed.ratio)
    yield Headline(
        "an exact, timed call in `fib`, which does nothing else",
        f"{added_ns(timed):.0f} ns",
        f"uftrace {uftrace.added_ns:.0f} ns",
    )


def interpreter(bench: Bench) -> Iterator[Result]:
    """Built with -pg, it has probes only in the functions that were not inlined."""
    amount = bench.scaled(10)
    native = [INTERPRETER.native(), amount]
    probed = [bench.profiled(INTERPRETER, "--profile-calls"), amount]
    counted = bench.duet(native, [*COUNTS_ONLY, *probed], FEWEST_ROUNDS).ratio
    gprof = bench.duet(native, [INTERPRETER.native("-pg"), amount], FEWEST_ROUNDS).ratio
    detail = f"gprof {times(gprof.value)}, without inlined calls"
    yield Row(f"interpreter {amount}, counts only: CPU, of native", counted, 2.5, times, detail)

    timed = bench.duet(native, probed, FEWEST_ROUNDS).ratio
    uftrace = uftrace_cost(bench, INTERPRETER, amount).whole
    detail = f"uftrace {times(uftrace.value)}, without inlined calls"
    yield Row(f"interpreter {amount}, timed: CPU, of native", timed, uftrace.value, times, detail)
    yield Headline("exact, timed calls in a JavaScript engine", times(timed.value), detail)


def compile_time(bench: Bench, workload: Workload, rounds: int) -> Row:
    compiler = cxx_of("clang") if workload.is_cxx else "clang"
    plain = [compiler, "-O2", "-g", "-c", SOURCES / workload.source]
    cost = bench.duet(plain, [*plain, f"-fpass-plugin={bench.prefix}/lib/zprof.so"], rounds)
    work = f"{workload.name}: compile with --profile, of -g"
    return Row(work, cost.ratio, 1.1, times, f"-g {cost.baseline_s:.3f} s")


def measure(bench: Bench) -> Iterator[Result]:
    yield from fib(bench)
    yield from interpreter(bench)
    yield compile_time(bench, FIB, 15)
    yield compile_time(bench, DOCUMENTS, FEWEST_ROUNDS)
