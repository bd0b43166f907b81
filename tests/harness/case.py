"""A program with a known answer. Its opening comment says how to run it and what must be true:

    profile   zprof's build options; by default --profile
    cflags    more flags for the compiler and the linker
    routes    some of plugin, cc and preload; by default one of the first two, or both if thorough
    clangs    further compilers, such as 19 22, each tried by the first route
    env       NAME=VALUE words for the run
    library   names: each is built from this file as ./libNAME.so, by gcc, with -DLIBRARY=NAME
    perf      denied: perf_event_open fails
    user      nobody: the program runs without privileges
    limits    options for prlimit, such as --nofile=16
    expect    a Python expression over near, measured and the members of Profile

A value goes on in the following lines if they are indented. Whatever the case expects, its output
and status must be those of an unprofiled run. `measured(NAME)` is the elapsed time in microseconds
that the program itself saw around MEASURE(NAME, ...).

Each case is run once more with ZPROF_CHECK_WALKS, and fails if a fast walk of the stack differs
from a full one. That is a separate run because the check bypasses the agent's fast paths, which the
expectations are there to test. A case that sets the variable itself judges the result itself.
"""

import ast
import os
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Optional

from .layout import BUILD, IS_THOROUGH, PROGRAMS, public_prefix
from .process import AS_NOBODY, Outcome, output_of
from .profile import Profile, near
from .program import BASE_FLAGS, Program, cxx_of

KEYS = "profile cflags routes clangs env library perf user limits expect".split()
WARNINGS = ("-Wall", "-Werror")
CHECK_WALKS = "ZPROF_CHECK_WALKS"


class Case:
    checks_walks = True

    def __init__(self, source: Path):
        self.source = source
        self.gcc = ["gcc"]  # what builds its libraries and helpers
        self.baseline: Optional[Outcome] = None  # one unprofiled run serves every variant
        self.header: dict[str, list[str]] = {key: [] for key in KEYS}
        comment = re.sub(r"\n \*  +", " ", source.read_text().partition("*/")[0])
        for key, value in re.findall(r"^ \* ([a-z]+): (.+)", comment, re.MULTILINE):
            assert key in KEYS, f"{source}: '{key}' is not one of {KEYS}"
            self.header[key].append(value.strip())
        assert self.header["expect"], f"{source} expects nothing"

    def words(self, key: str) -> list[str]:
        return [word for value in self.header[key] for word in shlex.split(value)]

    def variants(self) -> list[tuple[str, str]]:
        """Each route and compiler to try."""
        routes = self.words("routes") or ["plugin", "cc"]
        if not self.words("routes") and not IS_THOROUGH:
            routes = [routes[len(self.source.name) % 2]]  # the programs share the two between them
        if only := os.environ.get("ZP_ONLY_CLANG"):  # set by ./dev clangs
            return [(routes[0], only)]
        others = [(routes[0], f"clang-{major}") for major in self.words("clangs")]
        return [(route, "clang") for route in routes] + others

    def build_libraries(self, folder: Path) -> None:
        gcc = [cxx_of(self.gcc[0]), *self.gcc[1:]] if self.source.suffix == ".cpp" else self.gcc
        for name in self.words("library"):
            flags = [*BASE_FLAGS, f"-I{BUILD}/include", "-shared", "-fPIC", f"-DLIBRARY={name}"]
            output_of([*gcc, *flags, self.source, "-o", f"lib{name}.so"], folder)

    def restrictions(self, folder: Path) -> list[object]:
        """The command prefix that takes away what the program must do without."""
        prefix: list[object] = [*AS_NOBODY] if self.header["user"] else []
        if self.header["perf"]:
            output_of([*self.gcc, PROGRAMS / "deny_perf.c", "-o", "deny_perf"], folder)
            prefix.append("./deny_perf")
        return [*prefix, "prlimit", "--core=0", *self.words("limits")]

    def compiler_flags(self) -> list[str]:
        return [*WARNINGS, *self.words("cflags")]

    def program(self, folder: Path, route: str, clang: str) -> Program:
        return Program(
            folder,
            self.source,
            route,
            clang=clang,
            flags=self.compiler_flags(),
            options=self.words("profile"),
            prefix=public_prefix() if self.header["user"] and AS_NOBODY else BUILD,
        )

    def check(self, folder: Path, route: str, clang: str) -> None:
        self.build_libraries(folder)
        program = self.program(folder, route, clang)
        env = dict(word.split("=", 1) for word in self.words("env"))
        via = self.restrictions(folder)
        self.baseline = self.baseline or program.run_plain(env=env, via=via)
        # Second, because up to clang 16 both builds write the same .dwo file.
        program.compile("app", route)
        untouched = copy_of(program, folder / "checked")
        profile = program.profile(env=env, via=via, baseline=self.baseline)
        failures = [failure for text in self.header["expect"] if (failure := unmet(text, profile))]
        assert not failures, "\n".join([*failures, profile.view()])
        if self.checks_walks and CHECK_WALKS not in env:
            untouched.profile(env={**env, CHECK_WALKS: 1}, via=via, baseline=self.baseline)
            for path in untouched.folder.glob("*.ecoprof"):
                assert not Profile(path).warns(CHECK_WALKS), Profile(path).view()


def copy_of(program: Program, folder: Path) -> Program:
    """The program and its libraries in a subfolder, since a run may leave or delete files."""
    shutil.copytree(program.folder, folder, ignore=shutil.ignore_patterns(folder.name))
    return replace(program, folder=folder)


def unmet(expectation: str, profile: Profile) -> str:
    """Nothing if the expectation holds; otherwise it, and the values that it was judged on."""
    words = {name: getattr(profile, name) for name in dir(profile) if not name.startswith("_")}
    words["near"] = near
    words["measured"] = lambda name: int((profile.path.parent / f"{name}.measured").read_text())
    if eval(expectation, words):
        return ""
    tree = ast.parse(expectation, mode="eval").body
    parts = [tree.left, *tree.comparators] if isinstance(tree, ast.Compare) else []
    if isinstance(tree, ast.Call) and ast.unparse(tree.func) == "near":
        parts = tree.args
    values = [f"{eval(ast.unparse(part), words)!r:.300}" for part in parts]
    return f"{expectation}\n    with {', '.join(values) or 'False'}"
