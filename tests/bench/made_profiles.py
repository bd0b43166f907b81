"""Made-up profiles of a large service, from workloads/make_profile.c."""

from pathlib import Path

from harness import BUILD, output_of

from .measure import Bench
from .workload import Workload

LIBRARY = (f"-I{BUILD}/include", f"-L{BUILD}/lib", "-lecoprof", "-lprotobuf-c", "-lz")
MAKER = Workload("make_profile.c", LIBRARY)
LARGE_PATHS = 1_000_000
ORDINARY_PATHS = 1_500  # as many as interpreter.c has after a second


def large_profile(bench: Bench, seed: int = 1) -> Path:
    path = bench.folder / f"large-{seed}.ecoprof"
    if not path.exists():
        output_of([MAKER.native(), path, bench.scaled(LARGE_PATHS), seed])
    return path


def ordinary_profiles(bench: Bench, count: int) -> list[Path]:
    """Runs of one program, each with paths of its own as well as the common ones."""
    maker = MAKER.native()
    paths = [bench.folder / f"worker.{seed}.ecoprof" for seed in range(count)]
    for seed, path in enumerate(paths):
        output_of([maker, path, ORDINARY_PATHS, seed])
    return paths
