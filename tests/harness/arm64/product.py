"""Debian's arm64 files, and zprof built for them. Both are kept under build/ between runs."""

import functools
import re
from pathlib import Path
from typing import Sequence

from ..debian import Suite
from ..layout import BUILD, ROOT, locked
from ..process import output_of
from ..variant import VARIANTS, configure_and_build

TRIPLE = "aarch64-linux-gnu"
DEBIAN = Suite("bookworm", architecture="arm64")

# The libc and libstdc++ that come with the cross compiler.
COMPILERS_ROOT = Path("/usr", TRIPLE)

# What the known-answer programs link or run, beyond the libraries that zprof is built with.
PROGRAMS_NEED = """
    libc6-dbg libstdc++-12-dev libgcrypt20-dev libgmp-dev libjemalloc-dev libsqlite3-dev libssl-dev
    libuv1-dev libx264-dev coreutils dash util-linux
""".split()


@functools.cache
def debian_root() -> Path:
    listed = (ROOT / "packages/build.txt").read_text()
    libraries = re.findall(r"^z?lib(?!clang).*-dev$", listed, re.MULTILINE)
    return DEBIAN.unpack(*PROGRAMS_NEED, *libraries, with_dependencies=True)


def cross_build(name: str, settings: Sequence[str], targets: Sequence[str] = ()) -> Path:
    folder = VARIANTS / name
    common = [f"--toolchain={ROOT}/cmake/toolchains/{TRIPLE}.cmake", "-DZPROF_WERROR=ON"]
    with locked(folder):
        configure_and_build(folder, [*common, "-DCMAKE_BUILD_TYPE=Release", *settings], targets)
    return folder


@functools.cache
def agent() -> Path:
    """Adds the agent for aarch64 to the main build, as a user adds it to an installation."""
    folder = cross_build("arm64-agent", ["-DZPROF_AGENT_ONLY=ON"])
    with locked(folder):
        output_of(["cmake", "--install", folder, "--prefix", BUILD])
    return BUILD / "lib" / TRIPLE / "libzprof.so"


@functools.cache
def whole_product() -> Path:
    """The prefix of a zprof that runs on aarch64."""
    llvm = DEBIAN.unpack("llvm-14-dev")
    settings = [f"-DCMAKE_SYSROOT={debian_root()}", f"-DCMAKE_FIND_ROOT_PATH={llvm}"]
    return cross_build("arm64", [*settings, "-DZPROF_TESTS=OFF", "-DZPROF_CLANG_VERSIONS=14"])
