"""The programs that are measured. A binary is rebuilt only when something that went into it has
changed, since the real programs take longer to compile than to measure."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

from harness import BUILD, cxx_of, output_of

SOURCES = Path(__file__).with_name("workloads")
CACHE = BUILD / "bench"
PROFILE = ("--profile",)


@dataclass(frozen=True)
class Workload:
    source: str
    flags: Sequence[str] = ()

    @property
    def name(self) -> str:
        return Path(self.source).stem

    @property
    def is_cxx(self) -> bool:
        return self.source.endswith(".cpp")

    def native(self, *flags: str) -> Path:
        """Built without zprof, with any flags that a peer needs."""
        return Build(self, flags).binary()


@dataclass(frozen=True)
class Build:
    workload: Workload
    flags: Sequence[str] = ()
    prefix: Optional[Path] = None  # the zprof that compiles it, if any

    def binary(self) -> Path:
        workload, source = self.workload, SOURCES / self.workload.source
        compiler = [cxx_of("clang") if workload.is_cxx else "clang"]
        inputs = [source, *(Path(flag) for flag in workload.flags if flag.endswith(".a"))]
        if self.prefix:
            compiler = [str(self.prefix / "bin/zprof"), "c++" if workload.is_cxx else "cc"]
            inputs += sorted(self.prefix.glob("lib/zprof*.so"))
        command = [*compiler, *self.flags, "-O2", "-g", "-pthread", str(source), *workload.flags]
        digest = hashlib.sha256(repr(command).encode() + b"".join(map(Path.read_bytes, inputs)))
        binary = CACHE / digest.hexdigest()[:16] / workload.name
        if not binary.exists():
            sys.stderr.write(f"(building {' '.join([workload.name, *self.flags])})\n")
            binary.parent.mkdir(parents=True, exist_ok=True)
            output_of([*command, "-o", binary])
        return binary


def native_and_profiled(*workloads: Workload, options: Sequence[str] = PROFILE) -> list[Build]:
    return [
        build
        for workload in workloads
        for build in (Build(workload), Build(workload, options, BUILD))
    ]


def fib_calls(depth: int) -> int:
    """How many calls `fib DEPTH` makes."""
    current, following = 0, 1
    for _ in range(depth):
        current, following = following, current + following
    return 2 * following - 1


CHURN = Workload("churn.c")
DEEP_LOOP = Workload("deep_loop.c")
DOCUMENTS = Workload("documents.cpp")
EMPTY = Workload("empty.c")
FIB = Workload("fib.c")
IMAGES = Workload("images.c", ("-lm",))
INTERPRETER = Workload(
    "interpreter.c", ("-I/usr/share/duktape", "/usr/share/duktape/duktape.c", "-lm")
)
MANY_PATHS = Workload("many_paths.c")
PATTERNS = Workload("patterns.cpp")
PIPELINE = Workload("pipeline.cpp")

# Each with an amount of work that takes about a second.
REAL_PROGRAMS = {INTERPRETER: 100, DOCUMENTS: 30, IMAGES: 30, PIPELINE: 400, PATTERNS: 500}
