"""./dev bench: runs the suites and prints each figure beside its target."""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from .measure import Bench
from .table import HEADING

SUITES = sorted(path.stem for path in Path(__file__).with_name("suites").glob("[a-z]*.py"))


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next(line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return f"{model}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description="Measures zprof's cost.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--quick", action="store_true", help="less work and fewer rounds")
    parser.add_argument("--check", action="store_true", help="exit with 1 if a target is missed")
    options = parser.parse_args()
    for name in options.suites:
        if name not in SUITES:
            parser.error(f"there is no suite '{name}'; choose from {', '.join(SUITES)}")

    print(describe_machine())
    missed = 0
    for name in options.suites or SUITES:
        suite = importlib.import_module(f"bench.suites.{name}")
        print(f"\n{name}: {suite.__doc__}\n{HEADING}", flush=True)
        with tempfile.TemporaryDirectory(prefix="zprof-bench-") as folder:
            for row in suite.measure(Bench(Path(folder), options.quick)):
                print(row, flush=True)
                missed += row.is_missed
    return 1 if missed and options.check else 0


sys.exit(main())
