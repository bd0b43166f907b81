"""The part of ./dev test arm64 that needs only the cross compiler, and so runs with every test."""

import pytest
from harness import PROGRAMS
from harness.arm64.emulated import BOARDS, EmulatedCase


@pytest.mark.parametrize(
    "name, board",
    [
        ("core/alloc_entry_points.c", "plain"),
        ("core/inlined_frames.c", "protected"),
    ],
)
def test_program(folder, name, board):
    case = EmulatedCase(PROGRAMS / name, BOARDS[board])
    case.check(folder, case.route(board), "clang")
