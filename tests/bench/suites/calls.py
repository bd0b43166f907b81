"""exact calls, beside gprof, uftrace and XRay"""

import shutil
import time
from typing import Iterator

from harness import BUILD, cxx_of, output_of
from harness.process import Command

from ..measure import Bench
from ..table import Row, fraction, times
from ..workload import DOCUMENTS, FIB, INTERPRETER, SOURCES, Build, Workload, native_and_profiled

COUNTS_ONLY = ("env", "ZPROF_CALL_TIME=sampled")
UFTRACE = ("uftrace", "record", "--no-libcall", "-d", "uftrace")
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


def remove_traces(bench: Bench) -> None:
    """They take hundreds of megabytes."""
    for folder in bench.folder.glob("uftrace*"):
        shutil.rmtree(folder)
    for log in bench.folder.glob("xray-log.*"):
        log.unlink()


def fib(bench: Bench) -> Iterator[Row]:
    """The tracers log every call, so they get fewer. The workload times only its calls."""
    many, few = (33, 26) if bench.quick else (37, 29)
    probed, for_gprof = FIB.profiled("--profile-calls"), FIB.native("-pg")
    commands: dict[str, Command] = {
        "native": [FIB.native(), many],
        "counted": [*COUNTS_ONLY, probed, many],
        "timed": [probed, many],
        "gprof": [for_gprof, many],
        "uftrace": [*UFTRACE, for_gprof, few],
        "XRay": [*XRAY, FIB.native(*XRAY_FLAGS), few - 3],
    }
    figures = bench.compare(commands)
    remove_traces(bench)
    added = {name: each.ns_each - figures["native"].ns_each for name, each in figures.items()}

    def detail(*names: str) -> str:
        return ", ".join(f"{name} {added[name]:.1f}" for name in names) + " ns a call"

    ratio = added["counted"] / added["gprof"]
    yield Row("fib, counts only: added, of gprof's", ratio, 1, times, detail("counted", "gprof"))
    ratio, peers = added["timed"] / added["uftrace"], detail("timed", "uftrace", "XRay")
    yield Row("fib, timed: added, of uftrace's", ratio, 1 / 4, fraction, peers)


def interpreter(bench: Bench) -> Iterator[Row]:
    """Built with -pg, it has probes only in the functions that were not inlined."""
    rounds = bench.scaled(20)
    probed, for_gprof = INTERPRETER.profiled("--profile-calls"), INTERPRETER.native("-pg")
    commands: dict[str, Command] = {
        "native": [INTERPRETER.native(), rounds],
        "counts only": [*COUNTS_ONLY, probed, rounds],
        "timed": [probed, rounds],
        "gprof": [for_gprof, rounds],
        "uftrace": [*UFTRACE, for_gprof, rounds],
    }
    figures = bench.compare(commands, rounds=3)
    remove_traces(bench)
    ratios = {name: each.wall_s / figures["native"].wall_s for name, each in figures.items()}
    for mode, peer in (("counts only", "gprof"), ("timed", "uftrace")):
        detail = f"{peer} {times(ratios[peer])}, without inlined calls"
        yield Row(f"interpreter {rounds}, {mode}: of native", ratios[mode], None, times, detail)


def compile_time(bench: Bench, workload: Workload, rounds: int) -> Row:
    compiler = cxx_of("clang") if workload.is_cxx else "clang"
    plain = [compiler, "-O2", "-g", "-c", SOURCES / workload.source]
    best_s = [float("inf")] * 2
    for _ in range(rounds):
        for index, command in enumerate((plain, [*plain, f"-fpass-plugin={BUILD}/lib/zprof.so"])):
            started = time.perf_counter()
            output_of(command, bench.folder)
            best_s[index] = min(best_s[index], time.perf_counter() - started)
    work, detail = f"{workload.name}: compile with --profile, of -g", f"-g {best_s[0]:.3f} s"
    return Row(work, best_s[1] / best_s[0], 1.1, times, detail)


def measure(bench: Bench) -> Iterator[Row]:
    yield from fib(bench)
    yield from interpreter(bench)
    yield compile_time(bench, FIB, 15)
    yield compile_time(bench, DOCUMENTS, 1 if bench.quick else 3)
