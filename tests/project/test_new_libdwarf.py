"""The symbolizer's tests again, with libdwarf's newer API, which conda-forge packages."""

import shutil

from harness import output_of
from harness.variant import VARIANTS, build_variant, run_pytest, run_to_the_end

PACKAGE = "libdwarf-dev=2.1"
SYMBOLIZER_TESTS = ["writer", "programs/core/inlined_frames.c"]


def fetch_libdwarf():
    prefix = VARIANTS / "conda"
    if not list(prefix.glob("include/**/libdwarf.h")):
        assert shutil.which("micromamba"), "this test needs micromamba on PATH, to fetch libdwarf"
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix]
        channel = ["--override-channels", "--channel", "conda-forge"]
        run_to_the_end([*create, "--root-prefix", VARIANTS / "mamba", *channel, PACKAGE])
    return prefix


def test_symbolizer():
    prefix = fetch_libdwarf()
    variant = build_variant("new-libdwarf", [f"-DZPROF_LIBDWARF_PREFIX={prefix}"])
    assert f"{prefix}/lib/libdwarf" in output_of(["ldd", variant / "bin/zprof"])
    run_pytest(variant, SYMBOLIZER_TESTS)
