"""What only aarch64's probes can get wrong."""

from pathlib import Path

import pytest
from harness.arm64.emulated import BOARDS, Board, EmulatedCase

FAST_SIGNING = "max,pauth-impdef=on"


@pytest.mark.parametrize(
    "name, board, clang",
    [
        ("scalable.c", Board(f"{FAST_SIGNING},sve-default-vector-length=64"), "clang"),
        ("streaming.c", Board(f"{FAST_SIGNING},sme_fa64=off"), "clang-22"),
        ("split_additions.c", BOARDS["plain"], "clang"),
    ],
)
def test_program(folder, name, board, clang):
    EmulatedCase(Path(__file__).with_name("probes") / name, board).check(folder, "plugin", clang)
