"""proving copies needless"""

from typing import Iterator

from harness import Profile, cxx_of, output_of

from ..figure import median_of
from ..measure import Bench
from ..table import Row, times
from ..workload import DOCUMENTS, SOURCES, Build, Workload

BUILDS: list[Build] = []
ROUNDS = 3


def compile_time(bench: Bench, workload: Workload, level: str) -> Row:
    """The step cannot be turned off, so zprof profiles the compiler to find its share."""
    plugin = f"-fpass-plugin={bench.prefix}/lib/zprof.so"
    compiler = [cxx_of("clang"), level, "-g", plugin, "-c", SOURCES / workload.source]
    profile = Profile(bench.folder / "compiler.ecoprof")
    ratios = []
    for _ in range(bench.rounds(ROUNDS)):
        output_of([bench.zprof, "run", "-q", "-o", profile.path, *compiler], bench.folder)
        whole, proving = profile.total("cpu"), profile.total("cpu", "zp_copy_proofs_list")
        ratios.append(whole / (whole - proving))
    work = f"{workload.name}: compile at {level} with the proofs, of without"
    return Row(work, median_of(ratios), 1.05, times)


def measure(bench: Bench) -> Iterator[Row]:
    for workload in (DOCUMENTS, Workload("patterns.cpp")):
        for level in ("-O0", "-O2"):
            yield compile_time(bench, workload, level)
