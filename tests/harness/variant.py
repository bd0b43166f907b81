"""Other builds of the zprof command and the unit tests, kept in build/variants between runs.

A variant borrows the plugins and the agent from the main build, so any test can run against it.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Sequence

from .layout import BUILD, ROOT, locked
from .process import Command, Environment, environment

VARIANTS = BUILD / "variants"

# Clang 14's sanitizers crash at start under the address randomization of newer kernels.
SANITIZING_CLANG = "clang-19"


def run_to_the_end(command: Command, env: Environment = None) -> None:
    """Runs what may take minutes and must succeed, with its output left to the caller's."""
    subprocess.run([str(word) for word in command], env=environment(env), check=True)


def configure_and_build(folder: Path, settings: Sequence[str], targets: Sequence[str]) -> None:
    configure = ["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "--log-level=WARNING"]
    run_to_the_end([*configure, "-DCMAKE_BUILD_TYPE=Debug", *settings])
    run_to_the_end(["ninja", "-C", folder, "--quiet", f"-j{os.cpu_count()}", *targets])


def build_variant(name: str, settings: Sequence[str]) -> Path:
    """Returns the variant's build folder, brought up to date."""
    folder = VARIANTS / name
    with locked(folder):
        targets = ["zprof", "unit_tests", "fuzzers"]
        configure_and_build(folder, ["-DZPROF_PLUGINS=OFF", *settings], targets)
        borrow(folder, "lib/zprof*.so", "lib/libzprof.*", "include/zprof.h")
    return folder


def borrow(variant: Path, *patterns: str) -> None:
    """Copies parts of the main build by rename, since another test may be using the last copy."""
    for original in (part for pattern in patterns for part in BUILD.glob(pattern)):
        copy = variant / original.relative_to(BUILD)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, copy.with_name("incoming")).replace(copy)


def build_sanitized() -> Path:
    """Under AddressSanitizer and UndefinedBehaviorSanitizer, with the fuzzers."""
    flags = "-O0 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
    settings = [f"-DCMAKE_C_COMPILER={SANITIZING_CLANG}", f"-DCMAKE_C_FLAGS={flags}"]
    return build_variant("sanitized", [*settings, "-DZPROF_FUZZERS=ON"])


def run_unit_tests(variant: Path, env: Environment = None) -> None:
    ctest = ["ctest", "--test-dir", variant, "--output-on-failure", "--no-tests=error"]
    run_to_the_end([*ctest, "-R", "^unit/"], env)


def run_pytest(variant: Path, paths: Sequence[str], env: Environment = None) -> None:
    """Runs the tests at these paths under tests/ against the variant."""
    pytest = [sys.executable, "-B", "-m", "pytest", "-q", *(ROOT / "tests" / p for p in paths)]
    run_to_the_end(pytest, {**(env or {}), "ZP_BUILD_DIR": variant})
