"""Needless copies get advice that saves what it says, and needed ones get none."""

import re
from pathlib import Path

import pytest
from harness import Profile, build
from harness.debian import flags_for_libcxx

SOURCES = Path(__file__).with_name("copies")
BUILDS = [
    ("clang", "-O1 -std=c++17"),
    ("clang-22", "-O0 -std=c++20 -flto -fuse-ld=lld"),
    ("clang", "-O0 -std=c++17 -stdlib=libc++"),
]
UNSAMPLED = {"ZPROF_HZ": 0}  # a chance sample could give a shared saving to other advice


def cases_in(source):
    pattern = r"\b((?:needed|likely|reference|move)_\w+)\("
    return sorted(set(re.findall(pattern, (SOURCES / source).read_text())))


def profile_of(folder, source, clang, flags):
    folder.mkdir(exist_ok=True)
    library = flags_for_libcxx(14) if "libc++" in flags else []
    flags = [*flags.split(), *library, SOURCES / "elsewhere.cpp"]
    outcome = build(folder, SOURCES / source, clang=clang, flags=flags).run(env=UNSAMPLED)
    assert outcome.returncode == 0, outcome.stderr
    return Profile(folder / "app.ecoprof"), outcome.stdout


def advice_in(profile, case):
    """Beside the whole program, a case's saving would be too small to be listed."""
    found = profile.report("--advice", "--focus", case)["advice"]
    return [advice for advice in found if advice["kind"] in ("reference", "move")]


@pytest.mark.parametrize(
    "source, clang, flags",
    [*(("needed.cpp", *each) for each in BUILDS), ("lent_buffers.cpp", *BUILDS[0])],
)
def test_a_needed_copy_gets_no_advice(folder, source, clang, flags):
    profile, _ = profile_of(folder, source, clang, flags)
    cases = cases_in(source)
    copiers = {name for frames, _ in profile.stacks("constructor-copies") for name in frames}
    assert [case for case in cases if not any(case in name for name in copiers)] == []
    advised = {case: advice["text"] for case in cases for advice in advice_in(profile, case)}
    assert advised == {}


@pytest.mark.parametrize("clang, flags", BUILDS)
def test_a_needless_copy_gets_advice_that_saves_what_it_says(folder, clang, flags):
    before, output = profile_of(folder / "before", "needless.cpp", clang, flags)
    after, mended_output = profile_of(folder / "after", "needless.cpp", clang, f"{flags} -DMENDED")
    assert mended_output == output
    allocations = before.stacks("allocs"), after.stacks("allocs")
    found, expected = {}, {}
    for case in cases_in("needless.cpp"):
        was, now = (
            sum(count for frames, count in stacks if any(case in name for name in frames))
            for stacks in allocations
        )
        kind = case.removeprefix("likely_").split("_")[0]
        expected[case] = [(kind, not case.startswith("likely_"), was - now)]
        found[case] = [
            (advice["kind"], advice["proven"], advice["saves"]["allocs"])
            for advice in advice_in(before, case)
        ]
    assert found == expected
