"""The symbolizer's tests again, with libdwarf's newer API, which Debian has from trixie on."""

from harness import output_of
from harness.debian import Suite
from harness.variant import build_variant, run_pytest

SYMBOLIZER_TESTS = ["writer", "programs/core/inlined_frames.c"]


def test_symbolizer():
    prefix = Suite("trixie").unpack("libdwarf-dev", "libdwarf1") / "usr"
    variant = build_variant("new-libdwarf", [f"-DZPROF_LIBDWARF_PREFIX={prefix}"])
    (libdwarf,) = prefix.glob("lib/*/libdwarf.so.1")
    assert str(libdwarf) in output_of(["ldd", variant / "bin/zprof"])
    run_pytest(variant, SYMBOLIZER_TESTS)
