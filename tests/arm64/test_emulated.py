"""Every known-answer program that qemu-user can run, on Debian's arm64 libraries."""

import pytest
from harness import PROGRAMS
from harness.arm64.emulated import BOARDS, EmulatedCase
from harness.arm64.places import emulated_programs
from harness.arm64.product import debian_root


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("name", emulated_programs())
def test_program(folder, name, board):
    case = EmulatedCase(PROGRAMS / name, BOARDS[board].with_root(debian_root()))
    case.check(folder, case.route(board), "clang")
