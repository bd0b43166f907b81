"""The programs of the corpus that are quick to fetch, build and run under Valgrind."""

import dataclasses

import pytest
from corpus.programs import PROGRAMS
from corpus.trial import try_program

QUICK = {program.name: program for program in PROGRAMS if program.is_quick}


@pytest.mark.parametrize("name", QUICK)
def test_program(folder, name):
    assert try_program(QUICK[name], folder, with_cost=False).faults == []
    assert "[profile]" in (folder / f"{name}.txt").read_text()


def test_a_program_that_notices_zprof_is_a_fault(folder):
    script = """
        local is_profiled = io.open("/proc/self/maps"):read("a"):find("libzprof") ~= nil
        for _ = 1, is_profiled and 1000000 or 0 do local garbage = {} end
        print(is_profiled)"""
    noticing = dataclasses.replace(QUICK["lua"], arguments=lambda size: ["-e", script])
    *changes, miscount = try_program(noticing, folder, with_cost=False).faults
    assert changes == 2 * ["its output changed"] and "where the peer counts" in miscount
