"""looking inside a running program"""

import contextlib
import os
import pty
import threading
import time
from pathlib import Path
from typing import Any, Iterator

from harness import BUILD, start

from ..duet import cpu_cost
from ..figure import FEWEST_ROUNDS, median_of
from ..measure import Bench
from ..table import Row, milliseconds
from ..workload import DOCUMENTS, INTERPRETER, PROFILE, REAL_PROGRAMS, Build, Workload

WORKLOADS = (INTERPRETER, DOCUMENTS)
BUILDS = [Build(workload, PROFILE, BUILD) for workload in WORKLOADS]


def drain(terminal: int) -> None:
    with contextlib.suppress(OSError):
        while os.read(terminal, 1 << 16):
            pass
    os.close(terminal)


@contextlib.contextmanager
def top_on_a_terminal(bench: Bench, folder: Path, pid: int, interval_s: float) -> Iterator[Any]:
    while not list(folder.glob(f"*.{pid}.rec")):
        time.sleep(0.005)
    ours, theirs = pty.openpty()
    threading.Thread(target=drain, args=[ours], daemon=True).start()
    command = [bench.zprof, "top", pid, "--interval", interval_s]
    with start(command, env={"TERM": "xterm"}, stdin=theirs, stdout=theirs) as top:
        os.close(theirs)
        yield top


def cpu_s(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def cost_of_watching(bench: Bench, workload: Workload, amount: int) -> Row:
    """What the program itself pays while top reads it from another core, once a second."""
    command = [bench.profiled(workload), amount]
    cost = cpu_cost(
        command,
        command,
        bench.rounds(),
        companions=(None, lambda folder, pid: top_on_a_terminal(bench, folder, pid, 1)),
    )
    work, detail = f"{workload.name} under top: CPU, of unwatched", f"{cost.baseline_s:.2f} s"
    return Row(work, cost.ratio, 1.01, "{:.3f}x".format, detail)


def refresh_time(bench: Bench, workload: Workload, amount: int) -> Row:
    """top rests for an interval after each refresh, so its share of the time tells their length."""
    interval_s, span_s, refreshes_s = 0.1, 0.7, []
    with start([bench.profiled(workload), 50 * amount], bench.folder) as program:
        time.sleep(1)
        with top_on_a_terminal(bench, bench.folder, program.pid, interval_s) as top:
            time.sleep(1.5)
            for _ in range(FEWEST_ROUNDS):
                before_s = cpu_s(top.pid)
                time.sleep(span_s)
                busy_s = cpu_s(top.pid) - before_s
                refreshes_s.append(interval_s * busy_s / max(span_s - busy_s, interval_s))
            assert top.poll() is None, top.stderr.read()
    return Row(f"{workload.name}: a refresh of top", median_of(refreshes_s), 0.1, milliseconds)


def measure(bench: Bench) -> Iterator[Row]:
    for row_of in (cost_of_watching, refresh_time):
        for workload in WORKLOADS:
            yield row_of(bench, workload, REAL_PROGRAMS[workload])
