"""reading, comparing and merging large profiles"""

import shutil
from typing import Iterator

from harness import ZPROF, output_of

from ..made_profiles import LARGE_PATHS, MAKER, large_profile, ordinary_profiles
from ..measure import Bench, Figures
from ..table import Row, fraction, milliseconds, times
from ..workload import Build

BUILDS = [Build(MAKER)]


def megabytes(kilobytes: float) -> str:
    return f"{kilobytes * 1.024 / 1000:.0f} MB"


def once(bench: Bench, *arguments: object) -> Figures:
    return bench.run_once([ZPROF, *arguments])


def summary(bench: Bench) -> Iterator[Row]:
    profile, work = large_profile(bench), f"{bench.scaled(LARGE_PATHS):,} paths"
    ours = bench.compare({"zprof": [ZPROF, "view", profile]})["zprof"]
    size = f"a file of {profile.stat().st_size / 1e6:.0f} MB"
    yield Row(f"{work}: summary", ours.wall_s, 1, milliseconds, size)
    yield Row(f"{work}: summary's memory", ours.peak_kb, 300_000 / 1.024, megabytes)

    output_of([ZPROF, "view", "--pprof", profile, "-o", "large.pb.gz"], bench.folder)
    # pprof can take minutes. Once it is stopped, the ratio is a bound that favours it.
    patience_s = bench.scaled(60)
    script = f"timeout {patience_s} go tool pprof -top large.pb.gz || test $? = 124"
    pprof = bench.run_once(["sh", "-c", script])
    detail = f"pprof {'stopped after ' if pprof.wall_s >= patience_s else ''}{pprof.wall_s:.1f} s"
    yield Row(
        f"{work}: summary, of pprof -top", ours.wall_s / pprof.wall_s, 1 / 5, fraction, detail
    )

    for name, arguments in (
        ("--json", ["view", "--json", profile]),
        ("--tree", ["view", "--tree", profile]),
        ("--flamegraph", ["view", "--flamegraph", "time", profile]),
        ("diff", ["diff", profile, large_profile(bench, seed=2)]),
    ):
        figures = once(bench, *arguments)
        yield Row(f"{work}: {name}", figures.wall_s, None, milliseconds, megabytes(figures.peak_kb))


def merging(bench: Bench) -> Iterator[Row]:
    """Workers of one service meet mostly the same paths, so 50 runs are each copied many times."""
    count, runs = bench.scaled(1000), ordinary_profiles(bench, 50)
    files = [bench.folder / f"copy.{number}.ecoprof" for number in range(count)]
    for number, path in enumerate(files):
        shutil.copy(runs[number % len(runs)], path)
    few, many = (once(bench, "merge", *paths, "-o", "sum.ecoprof") for paths in (runs, files))
    work = f"merge of {count:,} profiles"
    yield Row(work, many.wall_s, 10, milliseconds, f"{runs[0].stat().st_size // 1000} kB each")
    growth = many.peak_kb / few.peak_kb
    yield Row(f"{work}: memory, of {len(runs)}", growth, 1.2, times, megabytes(many.peak_kb))


def measure(bench: Bench) -> Iterator[Row]:
    yield from summary(bench)
    yield from merging(bench)
