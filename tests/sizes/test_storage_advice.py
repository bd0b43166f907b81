"""Advice of the kinds reserve, reuse and shrink: each piece is followed, and must save what it
promised."""

import re
from pathlib import Path

import pytest
from harness import Profile, build, near

HERE = Path(__file__).parent
UNSAMPLED = {"ZPROF_HZ": 0}  # a chance sample could lift trifling advice into the list

# For each function that can be helped: the kind, the name in the text, and `elements`.
CONTAINERS = {
    "one_size": ("reserve", "ids.reserve(128)", 128),
    "many_sizes": ("reserve", "values.reserve(128)", 128),
    "two_lines": ("reserve", "pairs.reserve(32)", 32),
    "by_algorithm": ("reserve", "copied.reserve(64)", 64),
    "text": ("reserve", "page.reserve(1920)", 1920),
    "table": ("reserve", "seen.reserve(127)", 127),
    "copied_elements": ("reserve", "labels.reserve(16)", 16),
    "row_in_loop": ("reuse", "`row`", None),
    "scratch_in_call": ("reuse", "`scratch`", None),
}
BLOCKS = {
    "small_steps": ("reserve", "`items`", 256),
    "doubling": ("reserve", "`bytes`", 1024),
    "grow_by_copy": ("reserve", "A block", 1024),
    "line_in_loop": ("reuse", "`line`", None),
}
CALLERS = {"grow_by_copy": "own_array"}


def advice_of(profile):
    pieces = profile.report("--advice")["advice"]
    pieces = [piece for piece in pieces if piece["kind"] in ("reserve", "reuse", "shrink")]
    by_function = {piece["function"]: piece for piece in pieces}
    assert len(by_function) == len(pieces)
    return by_function


def fixed(source, advice):
    """The source with each line that follows a "fix:" replaced by it."""
    elements = {CALLERS.get(name, name): piece.get("elements") for name, piece in advice.items()}
    parts = re.split(r"(?m)^(?=FRAME)", source.read_text())
    for i, part in enumerate(parts[1:], 1):
        part = re.sub(r"// fix:(.*)\n.*", r"\1", part)
        parts[i] = re.sub(r"\bN\b", str(elements.get(re.search(r"(\w+)\(", part)[1])), part)
    return "".join(parts)


def assert_found(advice, expected):
    assert sorted(advice) == sorted(expected)
    for function, (kind, words, elements) in expected.items():
        piece = advice[function]
        assert (piece["kind"], piece.get("elements")) == (kind, elements), piece
        assert words in piece["text"] and piece["rests_on_run"] and not piece["patched"], piece


@pytest.mark.parametrize("name, expected", [("containers.cpp", CONTAINERS), ("blocks.c", BLOCKS)])
def test_following_the_advice_saves_what_it_promised(folder, name, expected):
    before = build(folder, HERE / name, "cc").profile(env=UNSAMPLED)
    advice = advice_of(before)
    assert_found(advice, expected)

    mended = folder / "mended" / name
    mended.parent.mkdir()
    mended.write_text(fixed(HERE / name, advice))
    program = build(mended.parent, mended, "preload")
    program.run(env=UNSAMPLED)
    after = Profile(mended.parent / "app.ecoprof")
    for function, piece in advice.items():
        saved = before.total("allocs", function) - after.total("allocs", function)
        assert near(piece["saves"]["allocs"], saved, 0.1), piece


def test_a_program_that_gcc_built_gets_the_same_advice(folder):
    program = build(folder, HERE / "containers.cpp", "preload", clang="gcc")
    program.run(env=UNSAMPLED)
    assert_found(advice_of(Profile(folder / "app.ecoprof")), CONTAINERS)


def test_sizes_alone_show_a_vector_that_grows(folder):
    source = """#include <vector>
    volatile int count = 100;
    FRAME void fill() { std::vector<int> all; TIMES(count) all.push_back(i); KEEP(all.data()); }
    int main() { TIMES(300) fill(); }"""
    build(folder, source, "preload", cxx=True, flags=["-g0"]).run(env=UNSAMPLED)
    piece = advice_of(Profile(folder / "app.ecoprof"))["fill"]
    assert (piece["kind"], piece["saves"]["allocs"]) == ("reserve", 7 * 300)
    assert "512 bytes" in piece["text"]


def test_threads_are_not_told_to_share_a_buffer(folder):
    source = """
FRAME void *work(void *unused) {
    TIMES(1000) {
        char *line = malloc(100);
        KEEP(line);
        free(line);
    }
    return unused;
}
int main(void) { TIMES(2) IN_THREAD(work); }"""
    build(folder, source, "preload").run(env=UNSAMPLED)
    piece = advice_of(Profile(folder / "app.ecoprof"))["work"]
    assert piece["kind"] == "reuse" and piece["text"].endswith("Each thread needs its own.")


def test_a_snapshot_shows_spare_room(folder):
    program = build(folder, HERE / "spare_room.cpp", "cc")
    profile = Profile(folder / "app.ecoprof")
    program.run(env=UNSAMPLED)
    assert "unused room, run with --heap" in profile.view()
    assert advice_of(profile) == {}

    program.run(env={**UNSAMPLED, "ZPROF_HEAP": 1})
    profile = Profile(profile.path)
    assert "unused room" not in profile.view()
    piece = advice_of(profile)["main"]
    assert (piece["kind"], piece["code"]) == ("shrink", "row.reserve(1000)")
    assert "1000 elements but holds 10," in piece["text"]
    peak_bytes = profile.report()["allocations"]["peak_bytes"]

    build(folder, HERE / "spare_room.cpp", "preload", flags=["-DSHRINK"]).run(env=UNSAMPLED)
    saved = peak_bytes - Profile(profile.path).report()["allocations"]["peak_bytes"]
    assert near(piece["saves"]["held_bytes"], saved, 0.1)
