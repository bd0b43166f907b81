"""locks that no other thread wants"""

from typing import Iterator

from ..measure import Bench
from ..table import Row, times
from ..workload import Build, Workload

LOCKS = Workload("locks.c")
BUILDS = [Build(LOCKS)]
KINDS = {
    "a mutex": ("mutex", 40_000_000),
    "a mutex, one thread": ("alone", 100_000_000),
    "a read lock": ("read", 30_000_000),
    "a write lock": ("write", 30_000_000),
}


def measure(bench: Bench) -> Iterator[Row]:
    for work, (kind, count) in KINDS.items():
        native = [LOCKS.native(), kind, bench.scaled(count)]
        unsampled = [bench.zprof, "run", "--hz", 0]
        with_waits = bench.duet(native, [*unsampled, "--waits", *native], 3).ratio
        yield Row(f"{work}, --waits: CPU, of native", with_waits, 1.3, times)
        if kind == "alone":  # the worst case, so it is shown with the samples' cost too
            sampled = bench.duet(native, [bench.zprof, "run", "--waits", *native], 3).ratio
            yield Row(f"{work}, --waits, sampling too: CPU, of native", sampled, 1.3, times)
        without = bench.duet(native, [*unsampled, *native], 3).ratio
        yield Row(f"{work}: CPU, of native", without, None, times)
