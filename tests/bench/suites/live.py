"""looking inside a running program"""

import contextlib
import functools
import os
import pty
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterator

from harness import BUILD, start
from harness.served import fetch

from ..duet import cpu_cost
from ..figure import FEWEST_ROUNDS, median_of
from ..measure import Bench
from ..table import Row, milliseconds, times
from ..workload import DOCUMENTS, INTERPRETER, PROFILE, REAL_PROGRAMS, Build, Workload

WORKLOADS = (INTERPRETER, DOCUMENTS)
ENDPOINTS = ("allocs", "block", "profile?seconds=1")
BUILDS = [Build(workload, PROFILE, BUILD) for workload in WORKLOADS]


def drain(terminal: int) -> None:
    with contextlib.suppress(OSError):
        while os.read(terminal, 1 << 16):
            pass
    os.close(terminal)


def await_recording(folder: Path, pid: int) -> None:
    while not list(folder.glob(f"*.{pid}.rec")):
        time.sleep(0.005)


@contextlib.contextmanager
def top_on_a_terminal(bench: Bench, folder: Path, pid: int, interval_s: float) -> Iterator[Any]:
    await_recording(folder, pid)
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


@contextlib.contextmanager
def server_of(bench: Bench, folder: Path, pid: int) -> Iterator[tuple[int, str]]:
    """Gives the pid and the address of `zprof ui --pid`."""
    await_recording(folder, pid)
    with start([bench.zprof, "ui", "--port", 0, "--pid", pid]) as server:
        assert server.stdout
        yield server.pid, server.stdout.readline().strip()


@contextlib.contextmanager
def collector(bench: Bench, folder: Path, pid: int) -> Iterator[None]:
    """Scrapes every endpoint each second, until the program ends."""

    def scrape(url: str) -> None:
        while all(fetch(url, f"/debug/pprof/{name}")[0] == 200 for name in ENDPOINTS):
            rounds.append(url)

    rounds: list[str] = []
    with server_of(bench, folder, pid) as (_, url), ThreadPoolExecutor(1) as pool:
        scraping = pool.submit(scrape, url)
        yield
        scraping.result()
    assert rounds, "the program ended before it had been scraped"


def cost_of_scraping(bench: Bench, workload: Workload, amount: int) -> Row:
    """Fifteen times as often as collectors scrape, so that each short run has several."""
    command = [bench.profiled(workload), 3 * amount]
    scraped = functools.partial(collector, bench)
    cost = cpu_cost(command, command, bench.rounds(), companions=(None, scraped))
    work = f"{workload.name} scraped each second: CPU, of unwatched"
    return Row(work, cost.ratio, 1.01, "{:.3f}x".format, f"{cost.baseline_s:.2f} s")


def private_kb(pid: int) -> int:
    return int(re.findall(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def server_over_many_scrapes(bench: Bench, workload: Workload, amount: int) -> Iterator[Row]:
    """The program is stopped, or its profile would grow, and with it the reading in the server."""
    each_s, sizes_kb = [], []
    with start([bench.profiled(workload), 500 * amount], bench.folder) as program:
        with server_of(bench, bench.folder, program.pid) as (server, url):
            time.sleep(3)
            program.send_signal(signal.SIGSTOP)
            for _ in range(1000):
                before_s = cpu_s(server)
                assert fetch(url, "/debug/pprof/allocs")[0] == 200
                each_s.append(cpu_s(server) - before_s)
                sizes_kb.append(private_kb(server))
    work = f"{workload.name}: the server's CPU for a scrape"
    yield Row(work, median_of(each_s), 0.15, milliseconds)
    growth = median_of(late / early for early, late in zip(sizes_kb[100:200], sizes_kb[900:]))
    work = f"{workload.name}: server's memory at scrape 1,000, of 200"
    yield Row(work, growth, 1.1, times, f"{sizes_kb[-1]:,} kB")


def measure(bench: Bench) -> Iterator[Row]:
    for row_of in (cost_of_watching, refresh_time, cost_of_scraping):
        for workload in WORKLOADS:
            yield row_of(bench, workload, REAL_PROGRAMS[workload])
    yield from server_over_many_scrapes(bench, DOCUMENTS, REAL_PROGRAMS[DOCUMENTS])
