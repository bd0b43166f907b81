"""reading, comparing and merging large profiles"""

import shutil
from typing import Iterator

from harness import output_of

from ..figure import FEWEST_ROUNDS, Figure, exactly, median_of
from ..made_profiles import LARGE_PATHS, large_profile, ordinary_profiles
from ..measure import Bench, Usage
from ..table import Row, fraction, milliseconds, times


def megabytes(kilobytes: float) -> str:
    return f"{kilobytes * 1.024 / 1000:.0f} MB"


def once(bench: Bench, *arguments: object) -> Usage:
    return bench.run_once([bench.zprof, *arguments])


def summary(bench: Bench, work: str, is_bushy: bool) -> tuple[Row, Row]:
    profile = large_profile(bench, is_bushy=is_bushy)
    runs = bench.repeat([bench.zprof, "view", profile])
    size = f"a file of {profile.stat().st_size / 1e6:.0f} MB"
    peak = median_of(run.peak_kb for run in runs)
    return (
        Row(f"{work}: summary", median_of(run.wall_s for run in runs), 1, milliseconds, size),
        Row(f"{work}: summary's memory", peak, 300_000 / 1.024, megabytes),
    )


def beside_pprof(bench: Bench, work: str, ours: Figure) -> Row:
    """pprof can take minutes. Once it is stopped, the ratio is a bound that favours it."""
    exporting = [bench.zprof, "view", "--pprof", large_profile(bench), "-o", "large.pb.gz"]
    output_of(exporting, bench.folder)
    patience_s = bench.scaled(16)
    script = f"timeout {patience_s} go tool pprof -top large.pb.gz || test $? = 124"
    pprof_s = bench.run_once(["sh", "-c", script]).wall_s
    detail = f"pprof {'stopped after ' if pprof_s >= patience_s else ''}{pprof_s:.1f} s"
    share = ours / median_of([pprof_s])
    return Row(f"{work}: summary, of pprof -top", share, 1 / 5, fraction, detail, ours)


def other_views(bench: Bench, work: str) -> Iterator[Row]:
    profile = large_profile(bench)
    for name, arguments in (
        ("--json", ["view", "--json", profile]),
        ("--tree", ["view", "--tree", profile]),
        ("--flamegraph", ["view", "--flamegraph", "time", profile]),
        ("diff", ["diff", profile, large_profile(bench, seed=2)]),
    ):
        usage = once(bench, *arguments)
        detail = f"one run; {megabytes(usage.peak_kb)}"
        yield Row(f"{work}: {name}", median_of([usage.wall_s]), None, milliseconds, detail)


def merging(bench: Bench) -> Iterator[Row]:
    """Workers of one service meet mostly the same paths, so 50 runs are each copied many times."""
    count, runs = bench.scaled(1000), ordinary_profiles(bench, 50)
    files = [bench.folder / f"copy.{number}.ecoprof" for number in range(count)]
    for number, path in enumerate(files):
        shutil.copy(runs[number % len(runs)], path)
    few = once(bench, "merge", *runs, "-o", "sum.ecoprof")
    many = bench.repeat([bench.zprof, "merge", *files, "-o", "sum.ecoprof"], FEWEST_ROUNDS)
    work, size = f"merge of {count:,} profiles", f"{runs[0].stat().st_size // 1000} kB each"
    yield Row(work, median_of(run.wall_s for run in many), 10, milliseconds, size)
    growth = exactly(many[0].peak_kb / few.peak_kb)
    yield Row(f"{work}: memory, of {len(runs)}", growth, 1.2, times, megabytes(many[0].peak_kb))


def measure(bench: Bench) -> Iterator[Row]:
    work = f"{bench.scaled(LARGE_PATHS):,} paths"
    elapsed, memory = summary(bench, work, is_bushy=False)
    yield from (elapsed, memory)
    yield from summary(bench, f"{work}, bushy", is_bushy=True)
    yield beside_pprof(bench, work, elapsed.figure)
    yield from other_views(bench, work)
    yield from merging(bench)
