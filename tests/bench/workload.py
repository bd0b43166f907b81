"""The programs that are measured. A binary is rebuilt only when something that went into it has
changed, since the real programs take longer to compile than to measure."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from harness import BUILD, ZPROF, cxx_of, output_of

SOURCES = Path(__file__).with_name("workloads")
CACHE = BUILD / "bench"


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
        return self._build([cxx_of("clang") if self.is_cxx else "clang"], flags, b"")

    def profiled(self, *options: str) -> Path:
        """Built by `zprof cc`, by default with --profile."""
        compiler = [str(ZPROF), "c++" if self.is_cxx else "cc"]
        plugins = b"".join(path.read_bytes() for path in sorted(BUILD.glob("lib/zprof*.so")))
        return self._build(compiler, options or ["--profile"], plugins)

    def _build(self, compiler: list[str], flags: Sequence[str], plugins: bytes) -> Path:
        source = SOURCES / self.source
        command = [*compiler, *flags, "-O2", "-g", "-pthread", str(source), *self.flags]
        digest = hashlib.sha256(repr(command).encode() + source.read_bytes() + plugins)
        binary = CACHE / digest.hexdigest()[:16] / self.name
        if not binary.exists():
            print(f"  (building {' '.join([self.name, *flags])})", file=sys.stderr, flush=True)
            binary.parent.mkdir(parents=True, exist_ok=True)
            output_of([*command, "-o", binary])
        return binary


CHURN = Workload("churn.c")
DEEP_LOOP = Workload("deep_loop.c")
DOCUMENTS = Workload("documents.cpp")
EMPTY = Workload("empty.c")
FIB = Workload("fib.c")
INTERPRETER = Workload(
    "interpreter.c", ("-I/usr/share/duktape", "/usr/share/duktape/duktape.c", "-lm")
)
