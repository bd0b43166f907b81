"""whole process, as a multiple of the native time, beside other profilers"""

from typing import Iterator

from ..figure import FEWEST_ROUNDS, Figure
from ..measure import Bench
from ..rivals import heaptrack_cost, usual_arguments, zprof_cost, zprof_run_cost
from ..table import Column, Comparison, Headline, Result, times, with_spread
from ..workload import (
    CHURN,
    DOCUMENTS,
    INTERPRETER,
    PIPELINE,
    REAL_PROGRAMS,
    Build,
    Workload,
    native_and_profiled,
)

# At zprof's rate, and spared the second that perf would spend waiting for BPF events.
PERF = ("perf", "record", "-g", "-F1000", "--no-bpf-event", "--no-buildid-cache", "--")
GPERFTOOLS_CPU = (
    "env",
    "LD_PRELOAD=libprofiler.so.0",
    "CPUPROFILE=cpu",
    "CPUPROFILE_FREQUENCY=1000",
)
GPERFTOOLS_HEAP = ("env", "LD_PRELOAD=libtcmalloc.so.4", "HEAPPROFILE=heap")
LEAK_SANITIZER_FLAGS = ("-fsanitize=leak", "-fno-omit-frame-pointer")

PROGRAMS = (CHURN, *REAL_PROGRAMS)
COLUMNS = (
    Column("tool", 24),
    Column("time", 7),
    *(Column(workload.name, 20, is_figure=True) for workload in PROGRAMS),
)
BUILDS = [
    *native_and_profiled(*PROGRAMS),
    *(Build(workload, LEAK_SANITIZER_FLAGS) for workload in PROGRAMS),
]
HEADLINES = {
    INTERPRETER: "time, allocations and copies in a JavaScript engine",
    DOCUMENTS: "the same in a JSON library",
    PIPELINE: "the same in a program that makes millions of small C++ copies",
}


def zprof(bench: Bench, workload: Workload) -> Figure:
    return zprof_cost(bench, workload, *usual_arguments(bench, workload)).ratio


def under(bench: Bench, workload: Workload, *tool: object) -> Figure:
    native = [workload.native(), *usual_arguments(bench, workload)]
    return bench.duet(native, [*tool, *native], FEWEST_ROUNDS).ratio


def zprof_run(bench: Bench, workload: Workload) -> Figure:
    return zprof_run_cost(bench, workload).ratio


def gperftools_cpu(bench: Bench, workload: Workload) -> Figure:
    return under(bench, workload, *GPERFTOOLS_CPU)


def leak_sanitizer(bench: Bench, workload: Workload) -> Figure:
    arguments, sanitized = usual_arguments(bench, workload), workload.native(*LEAK_SANITIZER_FLAGS)
    return bench.duet([workload.native(), *arguments], [sanitized, *arguments], FEWEST_ROUNDS).ratio


def perf(bench: Bench, workload: Workload) -> Figure:
    native = [workload.native(), *usual_arguments(bench, workload)]
    return bench.turns(native, [*PERF, *native], FEWEST_ROUNDS).whole


def heaptrack(bench: Bench, workload: Workload) -> Figure:
    return heaptrack_cost(bench, workload, *usual_arguments(bench, workload)).whole


def gperftools_heap(bench: Bench, workload: Workload) -> Figure:
    """The whole work would take it minutes, so it and its native run get a thirtieth, once."""
    amount, *shape = usual_arguments(bench, workload)
    native = [workload.native(), max(1, amount // 30), *shape]
    return bench.turns(native, [*GPERFTOOLS_HEAP, *native], rounds=1).whole


# zprof's time includes its symbols and its summary. perf and gperftools leave those to a second
# command, which is not counted.
TOOLS = (
    ("zprof", "CPU", zprof),
    ("zprof run", "CPU", zprof_run),
    ("gperftools CPU", "CPU", gperftools_cpu),
    ("LeakSanitizer", "CPU", leak_sanitizer),
    ("perf record -g", "elapsed", perf),
    ("heaptrack", "elapsed", heaptrack),
    ("gperftools heap", "elapsed", gperftools_heap),
)


def measure(bench: Bench) -> Iterator[Result]:
    for name, clock, ratio_of in TOOLS:
        yield Comparison([name, clock, *(with_spread(ratio_of(bench, each)) for each in PROGRAMS)])
    for workload, work in HEADLINES.items():
        peer = f"heaptrack {times(heaptrack(bench, workload).value)}"
        yield Headline(work, times(zprof(bench, workload).value), peer)
