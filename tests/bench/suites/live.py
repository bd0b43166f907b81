"""looking inside a running program"""

import contextlib
import os
import pty
import statistics
import threading
import time
from pathlib import Path
from typing import Any, Iterator

from harness import ZPROF, start
from harness.process import Command

from ..measure import Bench
from ..table import Row, milliseconds, times
from ..workload import DOCUMENTS, INTERPRETER, PROFILE, REAL_PROGRAMS, Build, Workload

WORKLOADS = (INTERPRETER, DOCUMENTS)
BUILDS = [Build(workload, PROFILE, is_profiled=True) for workload in WORKLOADS]


def drain(terminal: int) -> None:
    with contextlib.suppress(OSError):
        while os.read(terminal, 1 << 16):
            pass
    os.close(terminal)


@contextlib.contextmanager
def top_on_a_terminal(bench: Bench, pid: int, interval_s: float) -> Iterator[Any]:
    while not list(bench.folder.glob(f"*.{pid}.rec")):
        time.sleep(0.005)
    ours, theirs = pty.openpty()
    threading.Thread(target=drain, args=[ours], daemon=True).start()
    command = [ZPROF, "top", pid, "--interval", interval_s]
    with start(command, env={"TERM": "xterm"}, stdin=theirs, stdout=theirs) as top:
        os.close(theirs)
        yield top


def cpu_s(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def run_s(bench: Bench, command: Command, is_watched: bool) -> float:
    started = time.perf_counter()
    with start(command, bench.folder) as program, contextlib.ExitStack() as watchers:
        if is_watched:
            watchers.enter_context(top_on_a_terminal(bench, program.pid, 1))
        program.communicate()
        elapsed_s = time.perf_counter() - started
    return elapsed_s


def cost_of_watching(bench: Bench, workload: Workload, amount: int) -> Row:
    command = [workload.profiled(), 2 * amount]
    pairs = [
        (run_s(bench, command, True), run_s(bench, command, False))
        for _ in range(3 if bench.quick else 7)
    ]
    watched, alone = (statistics.median(side) for side in zip(*pairs))
    detail = f"{watched:.2f} s and {alone:.2f} s"
    return Row(f"{workload.name}: under top, of unwatched", watched / alone, 1.01, times, detail)


def refresh_time(bench: Bench, workload: Workload, amount: int) -> Row:
    """top rests for an interval after each refresh, so its share of the time tells their length."""
    interval_s, span_s = 0.1, 2
    with start([workload.profiled(), 50 * amount], bench.folder) as program:
        time.sleep(1)
        with top_on_a_terminal(bench, program.pid, interval_s) as top:
            time.sleep(1.5)
            before_s = cpu_s(top.pid)
            time.sleep(span_s)
            busy_s = cpu_s(top.pid) - before_s
            assert top.poll() is None, top.stderr.read()
    refresh_s = interval_s * busy_s / max(span_s - busy_s, interval_s)
    return Row(f"{workload.name}: a refresh of top", refresh_s, 0.1, milliseconds)


def measure(bench: Bench) -> Iterator[Row]:
    for row_of in (cost_of_watching, refresh_time):
        for workload in WORKLOADS:
            yield row_of(bench, workload, REAL_PROGRAMS[workload])
