"""light mode, for production"""

from typing import Iterator

from ..figure import exactly
from ..measure import Bench
from ..rivals import jemalloc_profiler_cost, usual_arguments, zprof_run_cost
from ..table import Headline, Result, Row, times
from ..workload import DOCUMENTS, INTERPRETER, PIPELINE, Build, Workload, native_and_profiled
from .servers import EPOLL, LIBRARY, throughput

PROGRAMS = (INTERPRETER, DOCUMENTS, PIPELINE)
LARGE_HEAP = Workload("large_heap.c")
BUILDS = [*native_and_profiled(*PROGRAMS, EPOLL, LIBRARY), Build(LARGE_HEAP)]


def megabytes(size_kb: float) -> str:
    return f"{size_kb * 1024 / 1e6:.1f} MB"


def not_rebuilt(bench: Bench, workload: Workload) -> Row:
    cost, peer = zprof_run_cost(bench, workload, "--light"), jemalloc_profiler_cost(bench, workload)
    detail = f"native {cost.baseline_s:.2f} s; jemalloc's profiler {times(peer.ratio.value)}"
    return Row(f"{workload.name}, not rebuilt: CPU, of native", cost.ratio, 1.03, times, detail)


def rebuilt(bench: Bench, workload: Workload) -> Row:
    arguments = usual_arguments(bench, workload)
    light = ["env", "ZPROF=light", bench.profiled(workload), *arguments]
    cost = bench.duet([workload.native(), *arguments], light)
    work = f"{workload.name}, built with --profile: CPU, of native"
    return Row(work, cost.ratio, 1.05, times, f"native {cost.baseline_s:.2f} s")


def memory(bench: Bench) -> Row:
    size_mb = bench.scaled(1000)
    native = [LARGE_HEAP.native(), size_mb]
    native_kb = bench.run_once(native).peak_kb
    added_kb = bench.run_once([bench.zprof, "run", "--light", *native]).peak_kb - native_kb
    work = f"a heap of {size_mb:,} MB: resident memory added"
    return Row(work, exactly(added_kb), 10e6 / 1024, megabytes, f"native {megabytes(native_kb)}")


def measure(bench: Bench) -> Iterator[Result]:
    rows = [not_rebuilt(bench, workload) for workload in PROGRAMS]
    yield from rows
    least, *_, most = sorted(row.figure.value for row in rows)
    yield Headline("light mode, in those three programs", f"{times(least)} to {times(most)}")
    for workload in PROGRAMS:
        yield rebuilt(bench, workload)
    yield throughput(bench, "epoll, a query", EPOLL, "/users/7", light=True)
    yield throughput(bench, "libmicrohttpd, a query", LIBRARY, "/users/7", "pool", light=True)
    yield memory(bench)
