"""Every view tells light mode's estimates from its exact totals."""

import gzip
import json
import re

import pytest
from harness import zprof
from harness.profile import Profile, near

ALLOCS = 200_000 + 30 + 3 + 2000 + 1 + 80 + 10_000


@pytest.fixture
def light(profile_of):
    return profile_of(1)


def test_the_summary_marks_all_but_the_totals(light):
    text = light.view()
    assert "Light mode: ~ is an estimate, from a stack in every 524 kB" in text
    assert re.search(rf"Allocations: {ALLOCS:,} allocs .* \d+ MB in all, peak ~4\d\.\d MB\n", text)
    assert re.search(r"~[\d,]+000 +~[\d.]+ MB ±\d\d% +main:\d+ > small", text)
    assert re.search(r"Live at exit: ~[\d.]+ MB ±\d\d% in ~[\d,]+ blocks", text)
    assert len(text.splitlines()) <= 40


@pytest.mark.parametrize(
    "view",
    ["--text", "--allocations", "--allocation-stacks", "--tree", "--gc-stats"]
    + ["--callers=small", "--source=small", "--flamegraph=alloc-bytes"],
)
def test_a_view_marks_estimates_only_in_light_mode(profile_of, view):
    assert re.search(r"~[\d.]+ MB ±\d+%", profile_of(1).view(view))
    assert not re.search(r"~\d|±|Light mode", profile_of(None).view(view))


def test_json_says_what_is_estimated(profile_of, light):
    totals = light.report()["allocations"]
    assert totals["estimated"] and totals["allocs"] == ALLOCS
    estimated = {"temp_allocs", "peak_bytes", "live_blocks", "live_bytes"}
    assert set(totals["standard_errors"]) == estimated
    assert {"allocs", "live-bytes"} < set(light.report()["light"]["estimated_metrics"])
    exact = profile_of(None).report()
    assert exact["light"] is None and exact["allocations"]["estimated"] is False


def test_a_total_under_a_filter_of_stacks_is_an_estimate(light):
    assert "allocs" in light.report("--focus", "small")["allocations"]["standard_errors"]
    assert "Allocations: ~" in light.view("--focus", "small")
    assert "Allocations: none sampled" in light.view("--focus", "^nothing$")


def test_exports_say_that_they_hold_estimates(light, folder):
    assert "desc: light mode" in light.view("--callgrind")
    names = [profile["name"] for profile in json.loads(light.view("--speedscope"))["profiles"]]
    assert "alloc-bytes (estimated)" in names
    assert "are estimates" in zprof("view", "--folded", "allocs", light.path).stderr
    assert zprof("view", "--folded", "cpu", light.path).stderr == ""
    light.view("--pprof", "-o", folder / "heap.pb.gz")
    assert b"light mode" in gzip.decompress((folder / "heap.pb.gz").read_bytes())


@pytest.mark.parametrize("view", ["--heap", "--folded=leaked-bytes", "--folded=copies"])
def test_what_needs_every_block_names_the_option(light, view):
    done = zprof("view", view, light.path)
    assert done.returncode == 1 and "--light" in done.stderr
    assert light.report()["copies"] is None


@pytest.mark.parametrize(
    "words",
    [
        "heap --light",
        "run --light --heap",
        "run --sample-bytes=4096 --heap",
        "serve --light --snapshot-signal=USR2",
    ],
)
def test_options_that_need_every_block_are_refused(folder, words):
    done = zprof(*words.split(), "true", cwd=folder)
    assert done.returncode == 2 and re.search("leave out --(light|sample-bytes)", done.stderr)


def test_a_merge_adds_up_exact_totals(profile_of, folder):
    merged = folder / "merged.ecoprof"
    zprof("merge", "-o", merged, *(profile_of(seed).path for seed in (1, None, 2)))
    totals = Profile(merged).report()["allocations"]
    assert totals["allocs"] == 3 * ALLOCS and totals["estimated"]
    assert Profile(merged).report()["light"]["sample_bytes"] == 524_288


@pytest.mark.parametrize("seed", [2, 3, None])
def test_a_diff_of_the_same_work_finds_only_noise(profile_of, seed):
    """Time is left out, since an exact run does take longer."""
    paths = [profile_of(each, has_time=False).path for each in (seed, 1)]
    diff = json.loads(zprof("diff", "--json", *paths).stdout)
    assert diff["totals"]["allocs"] == {"before": ALLOCS, "after": ALLOCS, "change": 0}
    small = next(row for row in diff["functions"] if row["name"] == "small")["allocs"]
    assert small["change"] and small["estimated"] and small["within_noise"]
    assert not re.search("small|rare", zprof("diff", *paths).stdout)


def test_a_path_with_no_sample_has_not_gone_since_an_exact_run(profile_of, light):
    done = zprof("diff", "--json", "--focus", "rare", profile_of(None).path, light.path)
    allocs = json.loads(done.stdout)["totals"]["allocs"]
    assert (allocs["before"], allocs["after"], allocs["within_noise"]) == (1, 0, True)


def test_a_diff_finds_real_growth(profile_of, light):
    text = zprof("diff", light.path, profile_of(2, times=5).path).stdout
    assert re.search(r"allocs +[\d,]+ +[\d,]+ +\+40,000 ", text)
    assert re.search(r"\+~[\d,]+ +\+~1\d\d MB .*grows", text)


@pytest.mark.parametrize(
    "options, verdict",
    [
        (f"--max allocs={ALLOCS}", "ok"),
        (f"--max allocs={ALLOCS - 1}", "OVER"),
        ("--max live-bytes=10MB", "ok"),
        ("--max live-bytes=1MB", "OVER"),
        ("--max allocs=0 --focus small", "OVER"),
        ("--max allocs=0 --focus rare", "UNSURE"),
    ],
)
def test_a_check_allows_for_the_error_of_estimates(light, options, verdict):
    done = zprof("check", light.path, *options.split())
    assert done.stdout.splitlines()[1].split()[0] == verdict
    assert done.returncode == (verdict != "ok")


def test_a_check_of_growth_is_not_over_by_chance(profile_of, light):
    budgets = ["--max", "live-bytes=0%", "--max", "allocs=0%", "--max", "peak-bytes=0%"]
    for seed in range(2, 8):
        verdicts = zprof("check", profile_of(seed).path, "--base", light.path, *budgets).stdout
        assert "live-bytes=0%" in verdicts and "OVER" not in verdicts
    more = profile_of(2, times=5)
    assert near(more.total("allocs", "grows"), 50_000)
    done = zprof("check", more.path, "--base", light.path, "--focus=grows", "--max", "allocs=50%")
    assert done.returncode == 1 and "OVER" in done.stdout
