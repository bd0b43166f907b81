"""zprof diff, check and merge."""

import json
import re

import pytest

from harness import ZPROF, Profile, build, output_of, zprof
from harness.crafted import Crafted, Frame

BEFORE = """
static NOINLINE void steady(void) {
    for (int i = 0; i < 100; i++) sink_free(8);
    for (int i = 0; i < 70; i++) sink_free(16);
}
static NOINLINE void grows(int unused) {
    for (int i = 0; i < 200; i++) sink_free(8);
    for (int left = 30; left > 0; left--) { void *volatile gone = calloc(3, 5); free(gone); }
}
int main(void) { steady(); grows(0); return 0; }
"""
AFTER = """
// Everything moves down, the functions swap places, and so do the lines of one.

static NOINLINE void grows(void) {
    // A line goes, and another is edited.
    for (int i = 0; i < 250; i++) sink_free(8);
}
static NOINLINE void steady(void) {
    for (int i = 0; i < 70; i++) sink_free(16);

    for (int i = 0; i < 100; i++) sink_free(8);
}
int main(void) { steady(); grows(); return 0; }
"""
PRELUDE = """#include <stdlib.h>
#define NOINLINE __attribute__((noinline))
#define sink_free(size) do { void *volatile block = malloc(size); free(block); } while (0)
"""


@pytest.fixture(scope="module")
def rebuilt(module_folder):
    """Profiles of a program before and after an edit, built in other folders under other names."""
    paths = []
    for name, text in (("old", BEFORE), ("new", AFTER)):
        folder = module_folder / name
        folder.mkdir()
        (folder / "app.c").write_text(PRELUDE + text)
        output_of([ZPROF, "cc", "--profile", "-O2", "app.c", "-o", name], folder)
        output_of([folder / name], folder, {"ZPROF_HZ": 0})
        paths.append(folder / f"{name}.ecoprof")
    return paths


def crafted(folder, name, ms=0, allocs=0, function="work", **run):
    profile = Crafted(**run)
    if ms:
        profile.spend(["main", function], ms)
    if allocs:
        profile.measure("heap", ["main", function], allocs=allocs, alloc_bytes=allocs * 1000)
    return profile.save(folder, name).path


def diff(*arguments):
    return output_of([ZPROF, "diff", *arguments])


def changes(rows, key, metric="allocs"):
    return {row[key]: row[metric]["change"] for row in rows if row.get(metric, {}).get("change")}


def test_diff_follows_a_rebuild_a_rename_and_moved_lines(rebuilt):
    report = json.loads(diff("--json", *rebuilt))
    assert report["totals"]["allocs"] == {"before": 400, "after": 420, "change": 20}
    assert changes(report["functions"], "name") == {"grows": 20}
    lines = {(row["line"], row["removed"]): row["allocs"]["change"] for row in report["lines"]}
    assert {place: change for place, change in lines.items() if change} == {
        (9, False): 50,
        (11, True): -30,
    }
    text = diff(*rebuilt)
    assert re.search(r"\+50 .* app.c:9 .*i < 250", text) and re.search(r"-30 .* was app.c:11", text)
    assert "steady" not in text


def test_diff_folds_both_counts(rebuilt):
    lines = sorted(diff("--folded", "allocs", *rebuilt).splitlines())
    assert lines == ["main;grows 230 250", "main;steady 170 170"]
    assert "grows: 230 → 250" in diff("--flamegraph", "allocs", *rebuilt)


def test_diff_keeps_namesakes_apart_and_follows_lambdas(folder):
    for name, shift, counts in (("a", 0, (1, 2, 3)), ("b", 7, (1, 9, 3))):
        profile = Crafted()
        sort = Frame(f"sort<(lambda at app.cpp:{5 + shift}:3)>")
        frames = (Frame("helper", file=f"/{name}/x.c"), Frame("helper", file=f"/{name}/y.c"), sort)
        for frame, allocs in zip(frames, counts):
            profile.measure("heap", ["main", frame], allocs=allocs)
        profile.save(folder, name)
    report = json.loads(diff("--json", folder / "a", folder / "b"))
    assert changes(report["functions"], "file") == {"/b/y.c": 7}


@pytest.mark.parametrize("after_ms, is_noise", [(1050, True), (1300, False), (700, False)])
def test_diff_says_what_is_within_sampling_noise(folder, after_ms, is_noise):
    paths = crafted(folder, "a", ms=1000), crafted(folder, "b", ms=after_ms)
    time = json.loads(diff("--json", *paths))["totals"]["time"]
    assert (time["change"], time["within_noise"]) == ((after_ms - 1000) * 1000, is_noise)
    text = diff(*paths)
    assert ("within sampling noise" in text, "work" in text) == (is_noise, not is_noise)


@pytest.mark.parametrize(
    "samples, other_samples, other_period_ms, is_noise",
    [
        # Each comment is the chance that the same work leaves the other run so few samples.
        (9, 0, 1, True),  # 1 in 512
        (10, 0, 1, False),  # 1 in 1,024
        (10, 0, 10, True),  # 2 in 5
        (100, 3, 10, True),  # 1 in 75
        (100, 0, 10, False),  # 1 in 14,000
    ],
)
def test_few_samples_are_judged_by_their_runs_rate(
    folder, samples, other_samples, other_period_ms, is_noise
):
    paths = []
    for count, period_ms in ((samples, 1), (other_samples, other_period_ms)):
        profile = Crafted()
        for function, each in (("steady", 1000 // period_ms), ("rare", count)):
            time_ns = each * period_ms * 10**6
            profile.measure("samples", ["main", function], samples=each, cpu_ns=time_ns)
        paths.append(profile.save(folder, str(len(paths))).path)
    for pair in (paths, paths[::-1]):
        assert ("rare" not in diff(*pair)) == is_noise
        total = json.loads(diff("--json", "--focus", "rare", *pair))["totals"]["time"]
        assert total["within_noise"] == is_noise


def test_diff_says_why_it_cannot_compare(folder):
    base = crafted(folder, "a", ms=10, allocs=5)
    other = crafted(folder, "b", ms=10, function="unrelated", program="other")
    timed, counted = crafted(folder, "c", ms=10), crafted(folder, "d", allocs=10)
    for arguments, reason in (
        ((base, other), "different programs"),
        ((timed, counted), "no metric was recorded in both"),
        ((base, timed, "--folded", "allocs"), "not recorded in the later run"),
        ((base, folder / "absent"), "does not exist"),
    ):
        done = zprof("diff", *arguments)
        assert (done.returncode, done.stdout) == (1, "") and reason in done.stderr
    assert "only the earlier run recorded allocs" in diff(base, timed)
    assert zprof("diff", base, timed, "-o", base).returncode == 2


def test_diff_never_sets_elapsed_time_against_cpu_time(folder):
    timed = Crafted()
    timed.spend(["main", "work"], 10)
    timed.measure("calls", ["main", "work"], calls=1, self_ns=10**10)
    report = json.loads(diff("--json", timed.save(folder).path, crafted(folder, "b", ms=10)))
    assert (report["time"], report["totals"]["time"]["change"]) == ("cpu", 0)


@pytest.mark.parametrize(
    "budget, status",
    [
        ("allocs=420", 0),
        ("allocs=419", 1),
        ("allocs=5%", 0),
        ("allocs=4.99%", 1),
        ("allocs=+20", 0),
        ("allocs=+19", 1),
        ("alloc-bytes=3.92kB", 0),
        ("alloc-bytes=3,919", 1),
        ("queries=0", 0),
        ("leaked-bytes=0", 1),
        ("allocs", 2),
        ("allocs=-1", 2),
        ("allocs=5MB", 2),
        ("allocs=" + "9" * 40, 2),
        ("alocs=5", 2),
    ],
)
def test_check_is_exact_at_the_limit(rebuilt, budget, status):
    assert zprof("check", rebuilt[1], "--base", rebuilt[0], "--max", budget).returncode == status


def test_check_names_the_line_to_blame(rebuilt):
    budgets = ("--max", "allocs=1%", "--max", "live-bytes=0")
    done = zprof("check", rebuilt[1], "--base", rebuilt[0], *budgets)
    assert re.search(r"OVER +allocs=1% +420 +404 +\+5.0% from 400\n ok +live-bytes=0", done.stdout)
    assert re.search(r"\+50 +app.c:9", done.stdout)
    report = json.loads(zprof("check", rebuilt[1], "--json", "--max", "allocs=1").stdout)
    assert (report["passed"], report["budgets"][0]["value"]) == (False, 420)
    assert zprof("check", rebuilt[1], "--focus", "steady", "--max", "allocs=170").returncode == 0


def test_check_allows_for_noise_in_sampled_time(folder):
    base = crafted(folder, "a", ms=1000)
    for ms, status in ((1100, 0), (1400, 1)):
        path = crafted(folder, "b", ms=ms)
        assert zprof("check", path, "--base", base, "--max", "time=5%").returncode == status
        assert zprof("check", path, "--max", "time=1.05s").returncode == status


def test_check_passes_nothing_that_it_cannot_judge(folder):
    whole, killed = crafted(folder, "a", allocs=1), crafted(folder, "b", allocs=1, complete=0)
    done = zprof("check", killed, "--max", "allocs=5")
    assert done.returncode == 1 and "cut short" in done.stderr
    assert zprof("check", whole).returncode == 2
    assert zprof("check", whole, "--max", "allocs=5%").returncode == 2


def merge(folder, *paths, name="all.ecoprof"):
    output_of([ZPROF, "merge", *paths, "-o", folder / name])
    return Profile(folder / name)


def test_merge_sums_forked_workers(folder):
    text = """
        #include <sys/wait.h>
        int main(void) {
            for (int worker = 1; worker <= 3; worker++) {
                if (fork() == 0) { CHURN(100 * worker, 8); exit(0); }
                wait(NULL);
            }
            CHURN(7, 8);
        }"""
    parent = build(folder, text).profile(env={"ZPROF_HEAP": 1, "ZPROF_TRACE": "all"})
    merged = merge(folder, parent.path, *(child.path for child in parent.children()))
    assert merged.total("allocs", "main") == 607
    assert "4 processes" in merged.view()
    assert merged.warns("peak is the sum") and merged.warns("snapshots cannot be summed")
    assert merged.report()["heap"] is None
    twice = merge(folder, merged.path, merged.path, name="twice.ecoprof")
    assert twice.total("allocs", "main") == 1214 and "8 processes" in twice.view()


def test_merge_does_not_grow_with_the_number_of_files(folder):
    paths = [crafted(folder, f"{pid}", ms=1, allocs=1, pid=pid) for pid in range(1, 201)]
    few, many = merge(folder, *paths[:2], name="few"), merge(folder, *paths, name="many")
    assert many.total("allocs", "work") == 200
    assert many.path.stat().st_size < few.path.stat().st_size + 16


def test_merge_says_what_it_left_out_or_has_only_in_part(folder):
    rich = Crafted(complete=0)
    rich.spend(["main", "work"], 10)
    rich.measure("calls", ["main", "work"], calls=4, self_ns=10**10)
    rich.measure("heap", ["main", "work"], allocs=2, type="node")
    rich.add("timeline", event=1, delta_ns=2)
    rich.add("memory", time_ns=1, heap_bytes=2, rss_bytes=3)
    merged = merge(folder, rich.save(folder).path, crafted(folder, "b", ms=5, allocs=3))
    assert [merged.total(name, "work") for name in ("time", "calls", "allocs")] == [15_000, 4, 5]
    for warning in ("timelines", "memory over time", "1 of 2 merged runs", "timed their calls"):
        assert merged.warns(warning)
    assert not merged.report()["complete"]


def test_merge_writes_nothing_after_bad_input(folder):
    good, huge = crafted(folder, "a", ms=1), crafted(folder, "b", allocs=2**51)
    (folder / "cut").write_bytes(good.read_bytes()[:-9])
    for inputs, reason in (((good, folder / "cut"), "cut"), ((huge, huge), "too large")):
        done = zprof("merge", *inputs, "-o", folder / "out")
        assert done.returncode == 1 and reason in done.stderr and not (folder / "out").exists()
    assert zprof("merge", good, huge, "-o", good).returncode == 2
    assert zprof("merge", good).returncode == 2
