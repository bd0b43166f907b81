"""servers under load from wrk on loopback, and the hooks that are always there"""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from harness import output_of, start
from harness.layout import PROGRAMS
from harness.process import Command

from ..figure import median_of
from ..measure import Bench
from ..table import Headline, Result, Row, times
from ..workload import Build, Workload, native_and_profiled

FLAGS = (f"-I{PROGRAMS}", "-D_GNU_SOURCE", "-lsqlite3")
EPOLL = Workload("../../servers/epoll_server.c", FLAGS)
LIBRARY = Workload("../../servers/library_server.c", (*FLAGS, "-lmicrohttpd"))
HOOKS_OFF = Workload("hooks_off.c", FLAGS)
IDLE_PATH = "/hello"
BUILDS = [*native_and_profiled(EPOLL, LIBRARY), Build(HOOKS_OFF)]


def share_lost(share: float) -> str:
    return f"{share:.1%}"


@dataclass(frozen=True)
class Server:
    url: str
    process: Path  # its folder in /proc

    def cpu_ns(self) -> int:
        return sum(
            int(task.read_text().split()[0]) for task in self.process.glob("task/*/schedstat")
        )


@dataclass(frozen=True)
class Served:
    requests_per_second: float
    cpu_ns_each: float


@contextmanager
def serving(bench: Bench, command: Command, path: str) -> Iterator[Server]:
    """On the last core."""
    with start(["taskset", "-c", max(os.sched_getaffinity(0)), *command], bench.folder) as first:
        assert first.stdout
        url = f"http://127.0.0.1:{int(first.stdout.readline())}{path}"
        pid = output_of(["pgrep", "-P", first.pid]) if command[0] == bench.zprof else first.pid
        yield Server(url, Path(f"/proc/{int(pid)}"))
        first.send_signal(signal.SIGINT)
        first.communicate()


def load(server: Server) -> Served:
    """For a second, from the first core."""
    before_ns = server.cpu_ns()
    core = min(os.sched_getaffinity(0))
    printed = output_of(["taskset", "-c", core, "wrk", "-t1", "-c32", "-d1s", server.url])
    count = re.search(r"(\d+) requests in", printed)
    rate = re.search(r"Requests/sec: +([\d.]+)", printed)
    assert count and rate and "Non-2xx" not in printed, printed
    return Served(float(rate[1]), (server.cpu_ns() - before_ns) / int(count[1]))


def throughput(
    bench: Bench, work: str, server: Workload, path: str, *arguments: str, light: bool = False
) -> Row:
    """A duet: both servers are loaded at once, and a core serves as many requests as their CPU
    time allows. What wrk sees of each alone is noisier, and is given beside it."""
    options, limit = (["--light"], 0.05) if light else ([], 0.15 if path != IDLE_PATH else 0.1)
    served = [bench.zprof, "serve", *options, bench.profiled(server), *arguments]
    with (
        serving(bench, [server.native(), *arguments], path) as native,
        serving(bench, served, path) as profiled,
        ThreadPoolExecutor(2) as pool,
    ):
        duets = [list(pool.map(load, (native, profiled))) for _ in range(bench.rounds())]
        turns = [
            (load(native).requests_per_second, load(profiled).requests_per_second)
            for _ in range(bench.rounds())
        ]
    lost = median_of(1 - plain.cpu_ns_each / other.cpu_ns_each for plain, other in duets)
    in_turns = share_lost(median_of(1 - other / plain for plain, other in turns).value)
    detail = (
        f"in turns {in_turns} of {median_of(plain for plain, _ in turns).value:,.0f} requests/s"
    )
    return Row(f"throughput lost: {work}", lost, limit, share_lost, detail)


def hook_cost(bench: Bench, work: str, kind: str, count: int) -> Row:
    count = bench.scaled(count)
    loop = [HOOKS_OFF.native(), kind, count]
    cost = bench.duet(loop, [bench.zprof, "run", "--hz=0", *loop])
    detail = f"native {cost.baseline_s * 1e9 / count:.1f} ns"
    return Row(f"{work}: CPU, of native", cost.ratio, None, times, detail)


def measure(bench: Bench) -> Iterator[Result]:
    yield throughput(bench, "epoll, no work", EPOLL, IDLE_PATH)
    queries = (
        throughput(bench, "epoll, a query", EPOLL, "/users/7"),
        throughput(bench, "libmicrohttpd, a query", LIBRARY, "/users/7", "pool"),
    )
    yield from queries
    least, most = sorted(row.figure.value for row in queries)
    work = "throughput lost by servers that run one SQLite query a request"
    yield Headline(work, f"{least:.0%} to {most:.0%}")
    yield hook_cost(bench, "lock and unlock, without --waits", "lock", 40_000_000)
    yield hook_cost(bench, "read, without --waits", "read", 600_000)
    yield hook_cost(bench, "a prepared SQLite insert, counted", "query", 400_000)
