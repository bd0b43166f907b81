"""whole process, as a multiple of the native time, beside other profilers"""

from typing import Iterator

from harness import ZPROF
from harness.process import Command

from ..measure import Bench
from ..table import Column, Comparison, times
from ..workload import CHURN, REAL_PROGRAMS, Build, Workload, native_and_profiled

# At zprof's rate, and spared the second that perf would spend waiting for BPF events.
PERF = ("perf", "record", "-g", "-F1000", "--no-bpf-event", "--no-buildid-cache", "--")
GPERFTOOLS_CPU = (
    "env",
    "LD_PRELOAD=libprofiler.so.0",
    "CPUPROFILE=cpu",
    "CPUPROFILE_FREQUENCY=1000",
)
GPERFTOOLS_HEAP = ("env", "LD_PRELOAD=libtcmalloc.so.4", "HEAPPROFILE=heap")
GPERFTOOLS_HEAP_TITLE = "gperftools heap, 1/30 of the work"
LEAK_SANITIZER_FLAGS = ("-fsanitize=leak", "-fno-omit-frame-pointer")

TOOLS = (
    "zprof",
    "zprof run",
    "perf record -g",
    "gperftools CPU",
    "LeakSanitizer",
    "heaptrack",
    GPERFTOOLS_HEAP_TITLE,
)
COLUMNS = (
    Column("program", 16),
    Column("native", 7, is_figure=True),
    *(Column(tool, 6, is_figure=True) for tool in TOOLS),
)
PROGRAMS = {CHURN: 5_000_000, **REAL_PROGRAMS}
# What follows the amount of work: for churn, the depth, the live blocks and the threads.
SHAPES = {CHURN: (16, 1000, 1)}
BUILDS = [
    *native_and_profiled(*PROGRAMS),
    *(Build(workload, LEAK_SANITIZER_FLAGS) for workload in PROGRAMS),
]


def compare_tools(bench: Bench, workload: Workload, amount: int) -> Comparison:
    """zprof's time includes its symbols and its summary; perf and gperftools leave those to a
    second command, which is not counted."""
    arguments = [amount, *SHAPES.get(workload, ())]
    native: Command = [workload.native(), *arguments]
    light: dict[str, Command] = {
        "native": native,
        "zprof": [workload.profiled(), *arguments],
        "zprof run": [ZPROF, "run", *native],
        "perf record -g": [*PERF, *native],
        "gperftools CPU": [*GPERFTOOLS_CPU, *native],
    }
    heavy: dict[str, Command] = {
        "LeakSanitizer": [workload.native(*LEAK_SANITIZER_FLAGS), *arguments],
        "heaptrack": ["heaptrack", "-o", "heaptrack", *native],
    }
    figures = bench.compare(light) | bench.compare(heavy, rounds=1 if bench.quick else 3)
    native_s = figures["native"].wall_s
    ratios = {tool: each.wall_s / native_s for tool, each in figures.items()}
    ratios[GPERFTOOLS_HEAP_TITLE] = gperftools_heap(bench, workload, amount)
    cells = [times(ratios[tool]) for tool in TOOLS]
    return Comparison([f"{workload.name} {amount:,}", f"{native_s:.2f} s", *cells])


def gperftools_heap(bench: Bench, workload: Workload, amount: int) -> float:
    """The whole work would take it minutes, so it and its native run get a thirtieth."""
    native = [workload.native(), amount // 30, *SHAPES.get(workload, ())]
    native_s = bench.compare({"native": native})["native"].wall_s
    return bench.run_once([*GPERFTOOLS_HEAP, *native]).wall_s / native_s


def measure(bench: Bench) -> Iterator[Comparison]:
    for workload, amount in PROGRAMS.items():
        yield compare_tools(bench, workload, amount)
