"""Clang 18 is Ubuntu 24.04's default, and its IR differs from that of both 14 and 19."""

from harness.clangs import programs, run_programs


def test_the_programs_that_depend_on_the_compiler():
    run_programs(18, programs())
