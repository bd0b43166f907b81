"""Keeps what is slow to make: packages, builds, inputs and Valgrind's answers.

An entry is named after everything that went into it, so checkouts can share one cache through
ZP_CORPUS_CACHE, even while they run at the same time."""

import hashlib
import os
import shutil
import sys
from pathlib import Path
from typing import Callable

from harness import BUILD
from harness.debian import Suite
from harness.layout import locked

CACHE = Path(os.environ.get("ZP_CORPUS_CACHE") or BUILD / "corpus-cache").resolve()
DEBIAN = Suite("bookworm", CACHE / "debian")


def cached(name: str, ingredients: object, fill: Callable[[Path], object]) -> Path:
    """Returns a folder that `fill` has filled. It is filled where it stays, because debug
    information holds the paths of sources."""
    entry = CACHE / f"{name}-{hashlib.sha256(repr(ingredients).encode()).hexdigest()[:8]}"
    folder, stamp = entry / name, entry / "complete"
    with locked(entry):
        if not stamp.exists():
            sys.stderr.write(f"(making {entry.name})\n")
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            stamp.touch()
    return folder


def workload(name: str) -> Path:
    """A copy of a file of workloads/, at a path that is the same for every checkout."""
    text = (Path(__file__).with_name("workloads") / name).read_text()
    return cached("workload", (name, text), lambda folder: (folder / name).write_text(text)) / name
