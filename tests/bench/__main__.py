"""./dev bench: runs the suites and prints each figure beside its target, in Markdown."""

import argparse
import contextlib
import dataclasses
import importlib
import os
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Iterable, Sequence

from harness import BUILD

from .machine import describe_machine
from .measure import Bench
from .publish import PERFORMANCE, README, publish_block, publish_headline
from .table import AGAINST_COLUMNS, ROW_COLUMNS, Headline, Result, Row, heading, line
from .workload import Build

SUITES = sorted(path.stem for path in Path(__file__).with_name("suites").glob("[a-z]*.py"))
OPENING_SUITE = "noise"  # every run begins with it
QUICK_NOTICE = "A quick run does less work in fewer rounds. Its figures are not for publishing."


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description="Measures zprof's cost.")
    option = parser.add_argument
    option("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    option("--quick", action="store_true", help="less work and fewer rounds; not for publishing")
    option("--against", type=Path, metavar="PREFIX", help="also measure the zprof installed there")
    option("--check", action="store_true", help="exit with 1 if a figure is missed or has slipped")
    option("--publish", action="store_true", help="rewrite the figures in the manual and README")
    option("--build-only", action="store_true", help="build the workloads and stop")
    options = parser.parse_args()
    for name in options.suites:
        if name not in SUITES:
            parser.error(f"there is no suite '{name}'; choose from {', '.join(SUITES)}")
    if options.publish and options.quick:
        parser.error("only a full run may be published; leave out --quick")
    if options.against and not (options.against / "bin/zprof").is_file():
        parser.error(f"there is no {options.against}/bin/zprof; name an install or a build folder")
    return options


def build_workloads(suites: Iterable[ModuleType], prefixes: Sequence[Path]) -> None:
    builds = {
        dataclasses.replace(build, prefix=prefix) if build.prefix else build
        for suite in suites
        for build in getattr(suite, "BUILDS", ())
        for prefix in prefixes
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(Build.binary, builds))


def run_suite(name: str, suite: ModuleType, benches: Sequence[Bench]) -> list[Sequence[Result]]:
    """Prints its table. Each item of the list has a result of this build, and then the same of
    the other if there is one. The builds take turns, a row at a time."""
    columns = getattr(suite, "COLUMNS", ROW_COLUMNS)
    if name == OPENING_SUITE or columns is not ROW_COLUMNS:
        benches = benches[:1]  # these have no rows of zprof's to compare
    label = " (quick: not for publishing)" if benches[0].quick else ""
    print(f"\n### {name}: {suite.__doc__}{label}\n\n{heading(columns)}", flush=True)
    results: list[Sequence[Result]] = []
    for each in zip(*map(suite.measure, benches)):
        results.append(each)
        if not isinstance(each[0], Headline):
            print(line(columns, each[0].cells), flush=True)
    return results


def report_changes(results: Sequence[Sequence[Result]]) -> bool:
    """Prints this build's rows beside the other's, and returns whether any has slipped."""
    rows = [[result for result in each if isinstance(result, Row)] for each in results]
    pairs = [pair for pair in rows if len(pair) == 2]
    if pairs:
        print(f"\n{heading(AGAINST_COLUMNS)}")
    for ours, theirs in pairs:
        print(line(AGAINST_COLUMNS, ours.cells_against(theirs)), flush=True)
    return any(ours.exceeds(theirs) for ours, theirs in pairs)


def publish(name: str, suite: ModuleType, results: Sequence[Result], machine: str) -> None:
    columns = getattr(suite, "COLUMNS", ROW_COLUMNS)
    lines = [f"`./dev bench {name}`{f' on {machine}.' if name == OPENING_SUITE else ''}\n"]
    lines.append(heading(columns))
    for result in results:
        if isinstance(result, Headline):
            publish_headline(README, result)
        else:
            lines.append(line(columns, result.cells))
    publish_block(PERFORMANCE, name, "\n".join(lines))


def measure_all(
    suites: dict[str, ModuleType], benches: Sequence[Bench], options: argparse.Namespace
) -> int:
    """Returns the exit status. A suite that fails does not stop the others."""
    machine, status = describe_machine(), 0
    print(f"`{' '.join(['./dev bench', *sys.argv[1:]])}` on {machine}.")
    if options.quick:
        print(QUICK_NOTICE)
    for name, suite in suites.items():
        started = time.monotonic()
        try:
            results = run_suite(name, suite, benches)
        except AssertionError:
            traceback.print_exc()
            status = 1
            continue
        ours = [each[0] for each in results]
        has_slipped = report_changes(results)
        is_missed = any(isinstance(result, Row) and result.is_missed for result in ours)
        if options.check and (has_slipped or is_missed):
            status = 1
        if options.publish:
            publish(name, suite, ours, machine)
        print(f"({name} took {time.monotonic() - started:.0f} s)", file=sys.stderr)
    return status


def main() -> int:
    options = parse_options()
    names = [OPENING_SUITE, *(options.suites or SUITES)]
    suites = {name: importlib.import_module(f"bench.suites.{name}") for name in names}
    prefixes = [BUILD, options.against.resolve()] if options.against else [BUILD]
    build_workloads(suites.values(), prefixes)
    if options.build_only:
        return 0
    with contextlib.ExitStack() as stack:
        benches = []
        for prefix in prefixes:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="zprof-bench-"))
            benches.append(Bench(prefix, Path(folder), options.quick))
        status = measure_all(suites, benches, options)
    return status


sys.exit(main())
