"""./dev corpus: tries each program, prints the manual's table, and exits with 1 on any fault."""

import argparse
import sys
from pathlib import Path
from typing import Iterator

from bench.machine import describe_machine
from bench.publish import publish_block
from bench.table import heading, line
from harness import BUILD, ROOT

from . import patches
from .patched_projects import PROJECTS
from .programs import PROGRAMS
from .row import Row
from .trial import COLUMNS, try_program

NAMES = [program.name for program in PROGRAMS]
NAMES += [f"patch-{project.name}" for project in PROJECTS]
Result = tuple[str, Row]  # with the program's name


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev corpus", description="Tries zprof on programs that others wrote."
    )
    option = parser.add_argument
    option("names", nargs="*", metavar="PROGRAM", help=f"of {', '.join(NAMES)}")
    option("--no-cost", action="store_true", help="only check; do not measure the cost")
    option("--publish", action="store_true", help="rewrite the table in docs/corpus.md")
    option(
        "--output",
        type=Path,
        default=BUILD / "corpus",
        metavar="FOLDER",
        help="for first screens and profiles (default build/corpus)",
    )
    options = parser.parse_args()
    for name in options.names:
        if name not in NAMES:
            parser.error(f"there is no program '{name}'; choose from {', '.join(NAMES)}")
    if options.publish and (options.names or options.no_cost):
        parser.error("only a full run may be published; name no program and leave out --no-cost")
    return options


def try_programs(options: argparse.Namespace, folder: Path) -> Iterator[Result]:
    for program in PROGRAMS:
        if program.name in (options.names or NAMES):
            trial = try_program(program, folder, with_cost=not options.no_cost)
            yield program.name, trial


def try_patches(options: argparse.Namespace, folder: Path) -> Iterator[Result]:
    for project in PROJECTS:
        if (name := f"patch-{project.name}") in (options.names or NAMES):
            trial = patches.try_patch(project, folder, with_cost=not options.no_cost)
            yield name, trial


def main() -> int:
    options = parse_options()
    folder = options.output.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    faults, method = [], f"`./dev corpus` on {describe_machine()}.\n"
    print(method, end="")
    for block, page, columns, results in (
        ("corpus", "docs/corpus.md", COLUMNS, try_programs(options, folder)),
        ("patches", "docs/guides/advice.md", patches.COLUMNS, try_patches(options, folder)),
    ):
        lines = [method, heading(columns)]
        for name, row in results:
            if len(lines) == 2:
                print(f"\n{heading(columns)}")
            lines.append(line(columns, row.under(columns)))
            print(lines[-1], flush=True)
            faults += [f"{name}: {fault}" for fault in row.faults]
        if options.publish:
            publish_block(ROOT / page, block, "\n".join(lines))
    print("", *faults, f"The first screens and profiles are in {folder}", sep="\n", file=sys.stderr)
    return 1 if faults else 0


sys.exit(main())
