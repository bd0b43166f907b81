"""Where a program's executable comes from: a binary package, or a build of a source package."""

import enum
import functools
import hashlib
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Union

from harness import BUILD, PROCESSOR, ZPROF, output_of, run

from .cache import DEBIAN, cached, workload

# Valgrind 3.19 cannot read the DWARF 5 that clang writes.
CLANG = ("clang -fdebug-default-version=4", "clang++ -fdebug-default-version=4")
GCC = ("gcc", "g++")
ZPROF_CC = (f"{ZPROF} cc --profile", f"{ZPROF} c++ --profile")


class Use(enum.Enum):
    NATIVE = enum.auto()
    ZPROF = enum.auto()
    VALGRIND = enum.auto()


@functools.cache
def plugin_digest() -> str:
    """Of the plugins' code alone, without the debug information that names their checkout."""
    digest = hashlib.sha256()
    for plugin in sorted(BUILD.glob("lib/zprof*.so")):
        with tempfile.NamedTemporaryFile() as code:
            output_of(["objcopy", "-Obinary", "-j.text", "-j.rodata", plugin, code.name])
            digest.update(Path(code.name).read_bytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class Packaged:
    """Debian's own stripped binary. Libraries that are not listed come from the machine."""

    path: str
    packages: tuple[str, ...]
    description = "Debian's binary"

    def executable(self, use: Use) -> Path:
        return DEBIAN.unpack(*self.packages) / self.path

    def settings(self) -> list[str]:
        libraries = DEBIAN.unpack(*self.packages) / f"usr/lib/{PROCESSOR}-linux-gnu"
        return [f"LD_LIBRARY_PATH={libraries}"] if libraries.exists() else []


@dataclass(frozen=True)
class Built:
    """`script` builds `path` in a copy of the source package, with $CC and $CXX."""

    path: str
    package: str
    script: str
    has_probes: bool  # whether the profiled build is made with `zprof cc --profile`
    # A file of workloads/, and a script that links it in as $SHIM to make `path`-valgrind.
    valgrind_shim: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        return "`zprof cc --profile`" if self.has_probes else "`gcc -O2 -g`"

    def executable(self, use: Use) -> Path:
        source, script = DEBIAN.source(self.package), self.script
        compilers = CLANG if self.has_probes else GCC
        made_by: object = compilers
        if use is Use.ZPROF and self.has_probes:
            compilers, made_by = ZPROF_CC, plugin_digest()
        elif self.valgrind_shim:
            script += f"\nSHIM={workload(self.valgrind_shim[0])}\n{self.valgrind_shim[1]}"

        def build(folder: Path) -> None:
            shutil.copytree(source, folder, symlinks=True, dirs_exist_ok=True)
            jobs = f"-j{len(os.sched_getaffinity(0))}"
            tools = {"CC": compilers[0], "CXX": compilers[1], "MAKEFLAGS": jobs, "ZPROF": "off"}
            done = run(["sh", "-ec", script], folder, tools, limit_s=1800)
            assert done.returncode == 0, f"building in {folder}:\n{done.stderr[-4000:]}"
            for compiled in folder.rglob("*.[oa]"):
                compiled.unlink()

        suffix = "-valgrind" if use is Use.VALGRIND and self.valgrind_shim else ""
        return cached(self.package, (source, script, made_by), build) / f"{self.path}{suffix}"

    def settings(self) -> list[str]:
        return []


Origin = Union[Packaged, Built]
