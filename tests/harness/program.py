"""Builds a program by one of the ways into zprof, and checks that profiling does not change it."""

import functools
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Optional, Sequence, Union

from .layout import BUILD, PROGRAMS, plugin_for
from .process import Command, Outcome, output_of, run
from .profile import Profile

# The bare plugin flag, `zprof cc`, and `zprof run` on a binary that was built without zprof.
ROUTES = ("plugin", "cc", "preload")

BASE_FLAGS = ("-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{PROGRAMS}")

# The exit status of a failed REQUIRE in case.h.
REQUIRE_FAILED = 9


def cxx_of(compiler: str) -> str:
    return compiler.replace("clang", "clang++").replace("gcc", "g++")


@dataclass
class Program:
    """A program named app in its folder."""

    folder: Path
    source: Path
    route: str
    clang: str
    flags: Sequence[object]
    options: Sequence[str]
    prefix: Path

    def compile(self, output: str, route: str) -> Path:
        is_cxx = self.source.suffix == ".cpp"
        compiler: list[object] = [cxx_of(self.clang) if is_cxx else self.clang]
        env = {}
        if route == "plugin":
            compiler.append(f"-fpass-plugin={plugin_for(self.clang, self.prefix)}")
            env = {"ZPROF_FLAGS": shlex.join(self.options)} if self.options else {}
        elif route == "cc":
            compiler = [self.prefix / "bin/zprof", "c++" if is_cxx else "cc"]
            compiler += self.options or ["--profile"]
            env = {"ZPROF_CC": self.clang, "ZPROF_CXX": cxx_of(self.clang)}
        flags = [*BASE_FLAGS, f"-I{self.prefix}/include", self.source, *self.flags]
        output_of([*compiler, *flags, "-o", output], self.folder, env)
        return self.folder / output

    @functools.cached_property
    def plain(self) -> Path:
        """The same program, built without zprof."""
        return self.compile("plain", "preload")

    def copy_to(self, folder: Path) -> "Program":
        """The program in another folder, which saves compiling it for each test."""
        for binary in (self.folder / "app", self.plain):
            shutil.copy(binary, folder)
        copy = replace(self, folder=folder)
        copy.plain = folder / self.plain.name
        return copy

    @property
    def command(self) -> list[object]:
        """What starts a profiled run from the program's folder."""
        return [self.prefix / "bin/zprof", "run", "./app"] if self.route == "preload" else ["./app"]

    def execute(self, command: Command, **options: Any) -> Outcome:
        return run(command, self.folder, **options)

    def run(self, *arguments: object, via: Command = (), **options: Any) -> Outcome:
        """Runs it profiled, with process.run's options. `via` is a prefix, such as AS_NOBODY."""
        return self.execute([*via, *self.command, *arguments], **options)

    def run_plain(self, *arguments: object, via: Command = (), **options: Any) -> Outcome:
        plain = self.execute([*via, f"./{self.plain.name}", *arguments], **options)
        assert plain.returncode != REQUIRE_FAILED, f"it fails without zprof: {plain.stdout}"
        return plain

    def run_unchanged(
        self, *arguments: object, baseline: Optional[Outcome] = None, **options: Any
    ) -> Outcome:
        """Runs it profiled, and requires the output and status of an unprofiled run."""
        plain = baseline or self.run_plain(*arguments, **options)
        profiled = self.run(*arguments, **options)
        statuses = [plain.returncode]
        if self.route == "preload" and plain.returncode < 0:
            statuses.append(128 - plain.returncode)  # how a shell reports a signal
        assert profiled.stdout == plain.stdout, profiled.stderr
        assert profiled.returncode in statuses, profiled.stderr
        return profiled

    def profile(self, *arguments: object, **options: Any) -> Profile:
        """The profile that run_unchanged leaves."""
        self.run_unchanged(*arguments, **options)
        return Profile(self.folder / "app.ecoprof")


def build(
    folder: Path,
    source: Union[Path, str],
    route: str = "plugin",
    *,
    clang: str = "clang",
    flags: Sequence[object] = (),
    options: Sequence[str] = (),
    cxx: bool = False,
    prefix: Path = BUILD,
) -> Program:
    """Builds folder/app at -O2 -g, with compiler `flags` and zprof's build `options`.

    The source is a file, or text in C (or C++, with `cxx`) that may use all of case.h. On the
    preload route `clang` may be "gcc". A program that runs AS_NOBODY needs the public_prefix().
    """
    if isinstance(source, str):
        text, source = source, folder / ("app.cpp" if cxx else "app.c")
        source.write_text(f'#include "case.h"\n{text}\n')
    program = Program(folder, source, route, clang, flags, options, prefix)
    program.compile("app", route)
    return program
