"""A move is no copy, with either standard library and however the program is built."""

import re
from pathlib import Path

import pytest
from harness import build
from harness.debian import flags_for_libcxx

MOVES = Path(__file__).with_name("moves.cpp")
EXPECTED = {
    name: int(count) for name, count in re.findall(r"FRAME void (\w+_(\d+))\(", MOVES.read_text())
}


@pytest.mark.parametrize(
    "clang, libcxx, flags",
    [
        ("clang", None, "-O2 -std=c++17"),
        ("clang", None, "-O0 -std=c++20"),
        ("clang-19", None, "-O1 -g0 -std=c++20"),
        ("clang-22", None, "-O3 -std=c++20 -flto -fuse-ld=lld"),
        ("clang", 14, "-O2 -std=c++17"),
        ("clang-19", 19, "-O2 -g0 -std=c++20"),
        ("clang-22", 19, "-O0 -std=c++17"),
    ],
)
def test_only_copies_are_counted(folder, clang, libcxx, flags):
    library = flags_for_libcxx(libcxx) if libcxx else []
    app = build(folder, MOVES, clang=clang, flags=[*flags.split(), *library])
    profile = app.profile(baseline=app.run(env={"ZPROF": "off"}))
    rows = {name: profile.report("--focus", name)["copy_lines"] for name in EXPECTED}
    copied = {
        name: sum(row["bytes"] for row in found if row["kind"] == "bytewise")
        for name, found in rows.items()
    }
    assert copied == EXPECTED
    moves = [name for name in EXPECTED if EXPECTED[name] == 0]
    assert [name for name in moves if profile.total("copies", name)] == []
