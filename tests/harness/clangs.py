"""Runs the known-answer programs with any supported clang. As a program it is ./dev clangs.

A clang that the machine lacks is unpacked under build/, and its plugin is built in a variant.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from .case import Case
from .debian import Suite, loader_in
from .layout import BUILD, CLANGS, PROCESSOR, PROGRAMS, locked
from .variant import VARIANTS, borrow, configure_and_build, run_pytest, run_to_the_end

MAJORS = range(14, 23)

# Where each comes from, if packages/test.txt does not list it. No Debian suite has clang 20.
SUITES = {15: "bookworm", 16: "bookworm", 17: "trixie", 18: "trixie", 21: "sid"}

# The groups of programs that test what the pass adds.
PASS_GROUPS = ("allocators", "calls", "copies", "stacks", "types")


@dataclass
class Compiler:
    """What starts clang and clang++, as shell commands, and where LLVM's headers are."""

    c: str
    cxx: str
    headers: Path


def from_debian(major: int, suite: Suite) -> Compiler:
    """It may need a newer glibc than the machine's, so it runs under its own suite's loader."""
    libraries = suite.unpack(f"libclang-cpp{major}", with_dependencies=True)
    root = suite.unpack(f"clang-{major}", f"libclang-common-{major}-dev", f"llvm-{major}-dev")
    llvm = root / f"usr/lib/llvm-{major}"
    (resources,) = {path.resolve().parent for path in llvm.glob("lib/clang/*/include")}
    loader = shlex.join(map(str, loader_in(libraries, libraries / f"usr/lib/llvm-{major}/lib")))
    # Clang would take the loader for its own file. With this option it takes the script, which it
    # then runs again for each -cc1 step.
    options = shlex.join(["-no-canonical-prefixes", f"-resource-dir={resources}"])
    script = (
        f'[ "$1" = -cc1 ] || [ "$1" = -cc1as ] || set -- {options} "$@"\n'
        f'exec {loader} --argv0 "$0" {shlex.quote(str(llvm / "bin/clang"))} "$@"'
    )
    return Compiler(script, script, llvm / "include")


def from_conda_forge(major: int) -> Compiler:
    prefix = VARIANTS / f"conda-{major}"
    if not (prefix / "bin/clang").exists():
        if not shutil.which("micromamba"):
            raise LookupError("Debian has none; put micromamba on PATH, to get conda-forge's")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix]
        channel = ["--override-channels", "--channel", "conda-forge"]
        run_to_the_end([*create, *channel, f"clang-{major}", f"clang={major}", f"llvmdev={major}"])
    # The programs are to use the machine's headers and libraries.
    options = ["--no-default-config", f"--target={PROCESSOR}-linux-gnu", "--gcc-toolchain=/usr"]
    quiet = ["--start-no-unused-arguments", *options, "--end-no-unused-arguments"]
    clang = "exec " + shlex.join([str(prefix / "bin/clang"), *quiet])
    return Compiler(f'{clang} "$@"', f'{clang} --driver-mode=g++ "$@"', prefix / "include")


def build_product_for(major: int) -> Path:
    """Returns a copy of the product that has that plugin, and clang-MAJOR in its bin/."""
    folder = VARIANTS / f"clang-{major}"
    with locked(folder):
        suite = SUITES.get(major)
        compiler = from_debian(major, Suite(suite)) if suite else from_conda_forge(major)
        settings = [f"-DZPROF_CLANG_VERSIONS={major}", "-DZPROF_TESTS=OFF", "-DZPROF_WERROR=ON"]
        headers = f"-DZPROF_LLVM_{major}_HEADERS={compiler.headers}"
        configure_and_build(folder, [*settings, headers], ["zprof_plugin"])
        borrow(folder, "bin/*", "lib/zprof/*", "lib/libzprof.*", "include/zprof.h")
        for name, script in (("clang", compiler.c), ("clang++", compiler.cxx)):
            (folder / f"bin/{name}-{major}").write_text(f"#!/bin/sh\n{script}\n")
            (folder / f"bin/{name}-{major}").chmod(0o755)
    return folder


def programs(groups: Sequence[str] = ()) -> list[str]:
    """The programs that ask for further clangs in their headers, and all of those groups."""
    sources = [path for path in sorted(PROGRAMS.glob("*/*")) if path.suffix in (".c", ".cpp")]
    return [str(p) for p in sources if p.parent.name in groups or Case(p).header["clangs"]]


def run_programs(major: int, paths: Sequence[str]) -> None:
    """Runs each by its first route, and raises if one fails."""
    clang = "clang" if major == MAJORS[0] else f"clang-{major}"
    product = BUILD if clang in CLANGS else build_product_for(major)
    search_path = f"{product}/bin:{os.environ['PATH']}"
    run_pytest(product, paths, {"PATH": search_path, "ZP_ONLY_CLANG": f"clang-{major}"})


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev clangs", description="Tests with each clang.")
    parser.add_argument("majors", nargs="*", type=int, metavar="MAJOR", help="by default, all")
    parser.add_argument("--all", action="store_true", help="also programs that test only the agent")
    options = parser.parse_args()
    if not set(options.majors) <= set(MAJORS):
        parser.error(f"zprof supports clang {MAJORS[0]} to {MAJORS[-1]}")
    results = {}
    for major in options.majors or MAJORS:
        try:
            run_programs(major, [str(PROGRAMS)] if options.all else programs(PASS_GROUPS))
            results[major] = "passed"
        except subprocess.CalledProcessError:
            results[major] = "FAILED; see above"
        except LookupError as reason:
            results[major] = f"NOT RUN: {reason}"
    for major, result in results.items():
        print(f"clang {major}: {result}")
    sys.exit(set(results.values()) != {"passed"})


if __name__ == "__main__":
    main()
