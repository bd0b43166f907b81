"""Known-answer programs on Debian sid's glibc, which puts a thread's guard inside its stack."""

import pytest
from harness import PROGRAMS
from harness.case import Case
from harness.debian import Suite, loader_in

CASES = [
    "heap/neighbour_of_a_stack.c",
    "heap/live_threads.c",
    "heap/roots.c",
    "process/locks_memory_with_threads.c",
]


@pytest.mark.parametrize("name", CASES)
def test_on_the_newest_glibc(folder, name):
    loader, _, libraries = loader_in(Suite("sid").unpack("libc6", with_dependencies=True))
    case = Case(PROGRAMS / name)
    case.header["cflags"].append(
        f"-Wl,--dynamic-linker={loader},--disable-new-dtags,-rpath={libraries}"
    )
    case.check(folder, "plugin", "clang")
