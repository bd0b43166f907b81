"""Where the checkout and the product under test are."""

import atexit
import contextlib
import fcntl
import functools
import os
import platform
import shutil
import tempfile
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests/programs"
BUILD = Path(os.environ.get("ZP_BUILD_DIR", ROOT / "build")).resolve()
ZPROF = BUILD / "bin/zprof"
IS_THOROUGH = "ZP_THOROUGH" in os.environ  # set by ./dev test thorough

PROCESSOR = platform.machine()
LOADER = {"x86_64": "/lib64/ld-linux-x86-64.so.2", "aarch64": "/lib/ld-linux-aarch64.so.1"}[
    PROCESSOR
]

# The default compiler comes first.
CLANGS = ("clang", "clang-19", "clang-22")


def plugin_for(clang: str, prefix: Path = BUILD) -> Path:
    """The plugin that was built for "clang" or "clang-N"."""
    return prefix / f"lib/zprof{clang.removeprefix('clang')}.so"


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other tests out of it for the length of the block."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@functools.cache
def public_prefix() -> Path:
    """A copy of the product that every user can run, wherever the checkout is."""
    prefix = Path(tempfile.mkdtemp(prefix="zprof-prefix-")).resolve()
    atexit.register(shutil.rmtree, prefix)
    for part in ("bin", "lib", "include"):
        if (BUILD / part).exists():
            shutil.copytree(BUILD / part, prefix / part)
    for path in (prefix, *prefix.rglob("*")):
        path.chmod(0o755)
    return prefix
