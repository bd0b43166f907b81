"""The checks that every known-answer program gets are able to fail."""

import pytest
from harness import PROGRAMS
from harness.case import Case


def test_a_wrong_walk_fails_a_case_that_does_not_ask_about_walks(folder):
    case = Case(PROGRAMS / "stacks/forged_mark.c")
    case.header["env"] = []
    case.header["expect"] = ['total("allocs", "forges") == 20']
    with pytest.raises(AssertionError, match="ZPROF_CHECK_WALKS found"):
        case.check(folder, "preload", "clang")
