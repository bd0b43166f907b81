"""Made-up profiles of a large service, from workloads/make_profile.c."""

from pathlib import Path

from harness import output_of

from .measure import Bench
from .workload import Workload

LARGE_PATHS = 1_000_000
ORDINARY_PATHS = 1_500  # as many as interpreter.c has after a second


def maker(bench: Bench) -> Path:
    """It links the measured build's library, so that the build can read what it writes."""
    library = (f"-I{bench.prefix}/include", f"{bench.prefix}/lib/libecoprof.a")
    return Workload("make_profile.c", (*library, "-lprotobuf-c", "-lz")).native()


def large_profile(bench: Bench, seed: int = 1, is_bushy: bool = False) -> Path:
    shape = ["bushy"] if is_bushy else []
    path = bench.folder / f"large-{seed}{''.join(shape)}.ecoprof"
    if not path.exists():
        output_of([maker(bench), path, bench.scaled(LARGE_PATHS), seed, *shape])
    return path


def ordinary_profiles(bench: Bench, count: int) -> list[Path]:
    """Runs of one program, each with paths of its own as well as the common ones."""
    program = maker(bench)
    paths = [bench.folder / f"worker.{seed}.ecoprof" for seed in range(count)]
    for seed, path in enumerate(paths):
        output_of([program, path, ORDINARY_PATHS, seed])
    return paths
