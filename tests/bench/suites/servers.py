"""servers under load from wrk on loopback, and the hooks that are always there"""

import re
import signal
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


def requests_per_second(bench: Bench, command: Command, path: str) -> float:
    with start(command, bench.folder) as server:
        assert server.stdout
        url = f"http://127.0.0.1:{int(server.stdout.readline())}{path}"
        printed = output_of(["wrk", "-t1", "-c32", "-d1s", url])
        server.send_signal(signal.SIGINT)
        server.communicate()
    rate = re.search(r"Requests/sec: +([\d.]+)", printed)
    assert rate and "Non-2xx" not in printed, printed
    return float(rate[1])


def throughput(
    bench: Bench, work: str, server: Workload, path: str, *arguments: str, light: bool = False
) -> Row:
    native = [server.native(), *arguments]
    options, limit = (["--light"], 0.05) if light else ([], 0.15 if path != IDLE_PATH else 0.1)
    served = [bench.zprof, "serve", *options, bench.profiled(server), *arguments]
    pairs = [
        (requests_per_second(bench, native, path), requests_per_second(bench, served, path))
        for _ in range(bench.rounds())
    ]
    lost = median_of(1 - profiled / plain for plain, profiled in pairs)
    detail = f"native {median_of(plain for plain, _ in pairs).value:,.0f} requests/s"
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
