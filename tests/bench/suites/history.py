"""the history of a run, and its ranges"""

import json
from typing import Iterator

from harness import BUILD, ROOT, output_of, run

from ..figure import exactly, median_of
from ..made_profiles import LARGE_PATHS
from ..measure import Bench
from ..rivals import usual_arguments
from ..table import Row, milliseconds, times
from ..workload import DOCUMENTS, INTERPRETER, PIPELINE, PROFILE, Build, Workload

PROGRAMS = (INTERPRETER, DOCUMENTS, PIPELINE)
WEEK = Workload("week.c", ("-static",))
RISE = Workload("rise.c")
BUILDS = [*(Build(workload) for workload in (*PROGRAMS, WEEK)), Build(RISE, PROFILE, BUILD)]
BUSY_PATHS = 10_000


def megabytes(size_bytes: float) -> str:
    return f"{size_bytes / 1e6:.1f} MB"


def cost(bench: Bench, workload: Workload, *options: str) -> Row:
    command = [bench.zprof, "run", *options, workload.native(), *usual_arguments(bench, workload)]
    ratio = bench.duet(["env", "ZPROF_HISTORY=0", *command], ["env", *command]).ratio
    work = f"{workload.name}, {'light' if options else 'exact'}: CPU, of none"
    return Row(work, ratio, 1.01, times)


def run_week(bench: Bench, *arguments: int, history: int = 1) -> tuple[int, list[int]]:
    """The room that its recording takes, and the kilobytes of memory that the program prints."""
    settings = {"ZPROF_HZ": "0", "ZPROF_HISTORY": str(history), "ZPROF_OUTPUT": "week.ecoprof"}
    done = run([bench.profiled(WEEK), *arguments], bench.folder, settings)
    recording = max(bench.folder.glob("week.ecoprof.*.rec"), key=lambda path: path.stat().st_mtime)
    size_bytes = recording.stat().st_blocks * 512
    output_of([bench.zprof, "view", "week.ecoprof"], bench.folder)
    return size_bytes, [int(word) for word in done.stdout.split()]


def week(bench: Bench) -> Iterator[Row]:
    without_bytes, _ = run_week(bench, BUSY_PATHS, 2, 0, history=0)
    with_bytes, (halfway_kb, end_kb) = run_week(bench, BUSY_PATHS, bench.scaled(1000), 140)
    work = f"a week of {BUSY_PATHS:,} busy paths"
    yield Row(f"{work}: recording added", exactly(with_bytes - without_bytes), 64e6, megabytes)
    yield Row(f"{work}: memory, second half", exactly((end_kb - halfway_kb) * 1024), 5e5, megabytes)


def large_range(bench: Bench) -> Row:
    paths = bench.scaled(LARGE_PATHS)
    run_week(bench, paths, 2, 0)
    command = [bench.zprof, "view", "--from", "1d", "week.ecoprof"]
    report = json.loads(output_of([*command, "--json", "--rows", "1"], bench.folder))
    assert not any("stacks" in warning for warning in report["warnings"]), report["warnings"]
    wall_s = median_of(usage.wall_s for usage in bench.repeat(command))
    return Row(f"a range of {paths:,} paths", wall_s, 1.5, milliseconds)


def drags(bench: Bench) -> Iterator[Row]:
    program = [DOCUMENTS.native(), *usual_arguments(bench, DOCUMENTS)]
    page = bench.folder / "drag.html"
    bench.run_once([bench.zprof, "run", "-o", "drag.ecoprof", *program])
    bench.run_once([bench.zprof, "view", "--html", "-o", page, "drag.ecoprof"])
    for view in ("overview", "flame", "source"):
        took = output_of(["node", ROOT / "tests/consumers/page/drag_speed.js", page.as_uri(), view])
        work = f"a drag on the page of documents: {view}"
        yield Row(work, median_of(json.loads(took)), 0.1, milliseconds)


def peak_snapshots(bench: Bench, blocks: int, size_bytes: int) -> Row:
    """The signal is never sent. It has the run clear new blocks, as --heap does."""
    command = [bench.profiled(RISE), bench.scaled(blocks), size_bytes]
    planned = ["env", "ZPROF_QUIET=1", "ZPROF_SNAPSHOT_SIGNAL=USR2", *command]
    one = bench.duet([*planned, 0], [*planned, 1]).ratio
    every = bench.duet([*planned, 0], ["env", "ZPROF_QUIET=1", "ZPROF_HEAP=1", *command, 0]).ratio
    work = f"snapshots of a heap that rises to {blocks:,} blocks: CPU added, of one's"
    return Row(work, (every - 1) / (one - 1), 2, times)


def measure(bench: Bench) -> Iterator[Row]:
    for workload in PROGRAMS:
        yield cost(bench, workload)
        yield cost(bench, workload, "--light")
    yield from week(bench)
    yield large_range(bench)
    yield peak_snapshots(bench, 1_000_000, 64)
    yield peak_snapshots(bench, 200_000, 1000)
    yield from drags(bench)
