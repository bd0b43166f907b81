"""./dev bench: runs the suites and prints each figure beside its target, in Markdown."""

import argparse
import importlib
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

from .machine import describe_machine
from .measure import Bench
from .table import ROW_COLUMNS, heading, line
from .workload import Build

SUITES = sorted(path.stem for path in Path(__file__).with_name("suites").glob("[a-z]*.py"))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description="Measures zprof's cost.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--quick", action="store_true", help="less work and fewer rounds")
    parser.add_argument("--check", action="store_true", help="exit with 1 if a target is missed")
    parser.add_argument("--build-only", action="store_true", help="build the workloads and stop")
    options = parser.parse_args()
    for name in options.suites:
        if name not in SUITES:
            parser.error(f"there is no suite '{name}'; choose from {', '.join(SUITES)}")
    return options


def run_suite(name: str, suite: ModuleType, quick: bool) -> int:
    """Prints its table, and returns the number of targets missed."""
    columns = getattr(suite, "COLUMNS", ROW_COLUMNS)
    print(f"\n### {name}: {suite.__doc__}\n\n{heading(columns)}", flush=True)
    missed, started = 0, time.monotonic()
    with tempfile.TemporaryDirectory(prefix="zprof-bench-") as folder:
        for row in suite.measure(Bench(Path(folder), quick)):
            print(line(columns, row.cells), flush=True)
            missed += row.is_missed
    print(f"({name} took {time.monotonic() - started:.0f} s)", file=sys.stderr)
    return missed


def main() -> int:
    options = parse_options()
    suites = {
        name: importlib.import_module(f"bench.suites.{name}") for name in options.suites or SUITES
    }
    builds = {build for suite in suites.values() for build in getattr(suite, "BUILDS", ())}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(Build.binary, builds))
    if options.build_only:
        return 0

    print(f"`{' '.join(['./dev bench', *sys.argv[1:]])}` on {describe_machine()}.")
    missed = sum(run_suite(name, suite, options.quick) for name, suite in suites.items())
    return 1 if missed and options.check else 0


sys.exit(main())
