"""--sizes: the histograms, as JSON, as text and on the page."""

import pytest
from harness import ROOT, ZPROF, Profile, build, near, output_of, run

SOURCE = ROOT / "tests/sizes/sized.c"
OLD_PROFILE = next((ROOT / "tests/samples").glob("*.ecoprof"))
MIXED = {1: 600, 2: 300, 4: 300, 16: 300, 32: 600, 1024: 600, 2048: 300}


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    return build(tmp_path_factory.mktemp("sized"), SOURCE, "cc").profile()


def classes(histogram):
    return {row["up_to_bytes"]: row["allocs"] for row in histogram["classes"]}


def lines_of(profile, function, *options):
    rows = profile.report("--sizes", *options)["sizes"]
    return [row for row in rows if row["function"] == function]


def middle_of(profile):
    """A moment in the program's pause, in seconds."""
    return profile.report()["wall_us"] / 2e6


def assert_every_block_is_in_its_class(profile, *in_arena):
    assert [classes(row) for row in lines_of(profile, "mixed")] == [MIXED]
    rows = lines_of(profile, "every_way")
    assert sorted(row["max_bytes"] for row in rows) == [*in_arena, 100, 640, 5000]
    whole = profile.report("--sizes")["all_sizes"]
    totals = profile.report()["allocations"]
    assert (sum(classes(whole).values()), whole["bytes"]) == (totals["allocs"], totals["bytes"])


def test_each_block_is_in_its_class(sized):
    assert_every_block_is_in_its_class(sized, 40)


@pytest.mark.parametrize("env", [{}, {"ZPROF_CHECK_WALKS": 1}, {"ZPROF_HEAP": 1}])
def test_a_program_that_was_not_rebuilt_has_sizes(folder, env):
    build(folder, SOURCE, "preload").run(env=env)
    profile = Profile(folder / "app.ecoprof")
    assert_every_block_is_in_its_class(profile)
    assert not profile.warns("CHECK_WALKS")


def test_the_least_and_greatest_are_exact_or_called_bounds(sized):
    keys = ("min_bytes", "max_bytes", "class_bounds")
    assert [lines_of(sized, "mixed")[0][key] for key in keys] == [0, 1025, True]
    assert [lines_of(sized, "late")[0][key] for key in keys] == [65536, 65536, False]
    text = sized.view("--sizes")
    assert "a range gives the bounds of size classes" in text
    rows = [line.split()[:5] for line in text.splitlines()]
    assert ["600", "12.3", "kB", "17–32", "21"] in rows
    assert ["2,000", "131", "MB", "65,536", "65,536"] in rows


def test_filters_and_ranges_narrow_it(sized):
    for options in (["--focus", "late"], ["--thread", "late"]):
        assert classes(sized.report("--sizes", *options)["all_sizes"]) == {65536: 2000}
    middle = f"{middle_of(sized):.3f}s"
    assert not lines_of(sized, "late", "--to", middle)
    assert not lines_of(sized, "mixed", "--from", middle)
    assert classes(lines_of(sized, "mixed", "--to", middle)[0]) == MIXED


def test_light_mode_marks_its_estimates(folder):
    env = {"ZPROF": "light", "ZPROF_SEED": 1, "ZPROF_SAMPLE_BYTES": 16384}
    build(folder, SOURCE, "preload").run(env=env)
    profile = Profile(folder / "app.ecoprof")
    (row,) = lines_of(profile, "late")
    assert row["estimated"] and row["class_bounds"] and near(classes(row)[65536], 2000, 0.05)
    line = next(line for line in profile.view("--sizes").splitlines() if "sized.c:24" in line)
    assert line.split()[0].startswith("~")


def test_an_old_profile_says_that_it_has_none(folder, sized):
    old = Profile(OLD_PROFILE)
    assert "recorded no sizes; run the program again" in " ".join(old.view("--sizes").split())
    report = old.report("--sizes")
    assert report["sizes"] is None and "no sizes" in report["no_sizes"]

    output_of([ZPROF, "merge", "-o", "both.ecoprof", sized.path, old.path], folder)
    merged = classes(Profile(folder / "both.ecoprof").report("--sizes")["all_sizes"])
    assert (merged[None], merged[65536]) == (old.report()["allocations"]["allocs"], 2000)


def test_the_page(folder, sized):
    sized.view("--html", "-o", str(folder / "new.html"))
    Profile(OLD_PROFILE).view("--html", "-o", str(folder / "old.html"))
    env = {"FOLDER": folder.as_uri(), "MIDDLE": middle_of(sized)}
    done = run(["node", ROOT / "tests/consumers/page/sizes.test.js"], env=env)
    assert done.returncode == 0, done.stdout + done.stderr
