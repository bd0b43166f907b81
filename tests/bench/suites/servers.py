"""servers under load from wrk on loopback, and the hooks that are always there"""

import re
import signal
import statistics
from typing import Iterator

from harness import ZPROF, output_of, start
from harness.layout import PROGRAMS
from harness.process import Command

from ..measure import Bench
from ..table import Row, times
from ..workload import Build, Workload, native_and_profiled

FLAGS = (f"-I{PROGRAMS}", "-D_GNU_SOURCE", "-lsqlite3")
EPOLL = Workload("../../servers/epoll_server.c", FLAGS)
LIBRARY = Workload("../../servers/library_server.c", (*FLAGS, "-lmicrohttpd"))
HOOKS_OFF = Workload("hooks_off.c", FLAGS)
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


def throughput(bench: Bench, work: str, server: Workload, path: str, *arguments: str) -> Row:
    native = [server.native(), *arguments]
    served = [ZPROF, "serve", server.profiled(), *arguments]
    pairs = [
        (requests_per_second(bench, native, path), requests_per_second(bench, served, path))
        for _ in range(3 if bench.quick else 7)
    ]
    lost = 1 - statistics.median(profiled / plain for plain, profiled in pairs)
    detail = f"native {statistics.median(plain for plain, _ in pairs):,.0f} requests/s"
    return Row(f"throughput lost: {work}", lost, 0.1, share_lost, detail)


def hook_cost(bench: Bench, work: str, kind: str, count: int) -> Row:
    loop = [HOOKS_OFF.native(), kind, bench.scaled(count)]
    figures = bench.compare({"native": loop, "zprof": [ZPROF, "run", "--hz=0", *loop]})
    native, hooked = figures["native"].ns_each, figures["zprof"].ns_each
    return Row(work, hooked / native, None, times, f"{hooked:.1f} ns, native {native:.1f}")


def measure(bench: Bench) -> Iterator[Row]:
    yield throughput(bench, "epoll, no work", EPOLL, "/hello")
    yield throughput(bench, "epoll, a query", EPOLL, "/users/7")
    yield throughput(bench, "libmicrohttpd, a query", LIBRARY, "/users/7", "pool")
    yield hook_cost(bench, "lock and unlock, without --waits", "lock", 10_000_000)
    yield hook_cost(bench, "read, without --waits", "read", 1_000_000)
    yield hook_cost(bench, "a prepared SQLite insert, counted", "query", 400_000)
