"""zprof run --repeat, and the confidence intervals that zprof diff makes of it."""

import json
import os
import signal

import pytest

from harness import ZPROF, Profile, build, output_of, start, zprof
from harness.crafted import Crafted

# It counts its runs in a file, allocates as often, and misbehaves in the run that it is told.
SOURCE = r"""
static void leave(int number) { _exit(!number); }

int main(int argc, char **argv) {
    int tally = open("runs", O_WRONLY | O_CREAT | O_APPEND, 0666);
    REQUIRE(write(tally, "x", 1) == 1);
    long run = lseek(tally, 0, SEEK_CUR), size = 0;
    CHURN(run * 100, 8);
    const char *order = argc > 1 ? argv[1] : "";
    char bytes[4096];
    if (strcmp(order, "read") == 0) {
        for (long got; (got = read(0, bytes, sizeof bytes)) > 0;) size += got;
        printf("%ld\n", size);
    }
    if (argc < 3 || run != atol(argv[2])) return 0;
    if (strcmp(order, "fail") == 0) return 3;
    signal(SIGINT, leave);
    puts("waiting"), fflush(stdout);
    for (;;) pause();
}
"""


@pytest.fixture(scope="module")
def built(module_folder):
    return build(module_folder, SOURCE, "preload")


def repeat(app, count, *arguments, **options):
    return zprof("run", "--repeat", count, "./app", *arguments, cwd=app.folder, **options)


def runs_made(app):
    return len((app.folder / "runs").read_text())


def kept(app):
    return Profile(app.folder / "app.ecoprof")


def test_the_profile_is_the_last_run_with_the_totals_of_all(app):
    done = repeat(app, 3)
    assert done.returncode == 0 and done.stderr.count("[profile]") == 1
    assert "This is the last of 3 runs" in done.stderr
    assert kept(app).total("allocs", "main") == 300
    runs = kept(app).report()["runs"]
    assert runs["count"] == 3 and runs["totals"]["elapsed"]["min"] > 0
    assert runs["totals"]["allocs"] == {"mean": 200, "deviation": 100, "min": 100, "max": 300}
    assert {path.name for path in app.folder.glob("*.ecoprof*")} == {"app.ecoprof"}


def test_the_variable_does_the_same(app):
    assert zprof("run", "./app", cwd=app.folder, env={"ZPROF_REPEAT": 2}).returncode == 0
    wrong = zprof("run", "./app", cwd=app.folder, env={"ZPROF_REPEAT": "2x"})
    assert wrong.returncode == 2 and "ZPROF_REPEAT takes a whole number" in wrong.stderr
    assert runs_made(app) == 2


def test_each_run_gets_all_of_a_pipe_or_a_file(app):
    assert repeat(app, 3, "read", input="x" * 300_000).stdout.split() == ["300000"] * 3
    (app.folder / "input").write_text("skip:the rest")
    with open(app.folder / "input", "rb", buffering=0) as file:
        file.seek(5)
        assert repeat(app, 2, "read", stdin=file).stdout.split() == ["8", "8"]


def test_a_pipe_that_stays_open_holds_nothing_up(app):
    with start([ZPROF, "run", "-q", "--repeat", 2, "./app"], app.folder) as process:
        assert process.wait(60) == 0
    assert runs_made(app) == 2


def test_a_failure_ends_the_series_and_keeps_both_profiles(app):
    done = repeat(app, 5, "fail", 3)
    assert (done.returncode, runs_made(app)) == (3, 3)
    assert "run 3 of 5 failed (exit status 3)" in done.stderr
    assert kept(app).report()["runs"]["count"] == 2
    (failed,) = kept(app).children()
    assert failed.path.name in done.stderr
    assert (kept(app).total("allocs", "main"), failed.total("allocs", "main")) == (200, 300)


def test_a_first_run_that_fails_is_an_ordinary_profile(app):
    assert (repeat(app, 5, "fail", 1).returncode, runs_made(app)) == (3, 1)
    assert (kept(app).report()["runs"], kept(app).report()["ending"]) == (None, "exit status 3")


def test_an_interrupted_run_is_left_out_though_it_exits_cleanly(app):
    with start([ZPROF, "run", "--repeat", 5, "./app", "hang", 3], app.folder) as process:
        assert process.stdout.readline() == "waiting\n"
        os.kill(process.pid, signal.SIGINT)
        assert "run 3 of 5 was interrupted, and is left out" in process.communicate()[1]
    assert (runs_made(app), kept(app).report()["runs"]["count"]) == (3, 2)


def series(folder, name, times_ms):
    profile = Crafted(wall_ns=times_ms[-1] * 10**6)
    profile.spend(["main", "work"], times_ms[-1])
    for run, ms in enumerate(times_ms if len(times_ms) > 1 else [], 1):
        for total in ("elapsed", "time", "cpu"):
            profile.add("runs", run=run, name=total, value=ms * 10**6)
    return profile.save(folder, name).path


def compare(folder, before, after, *options):
    paths = series(folder, "a.ecoprof", before), series(folder, "b.ecoprof", after)
    return output_of([ZPROF, "diff", *options, *paths])


SLOW, FAST = [98, 102, 100, 97, 103], [80, 82, 79, 83, 81]


# Each margin is Student's t, from a printed table, times the standard error.
@pytest.mark.parametrize(
    "before, after, change_ms, margin_ms",
    [
        ([99, 100, 101], [89, 90, 91], -10, 2.776 * (2 / 3) ** 0.5),
        ([90, 110], [100, 100], 0, 12.706 * 10),
        ([99, 101] * 8, [104, 106] * 8, 5, 2.042 * (2 / 15) ** 0.5),
        ([90, 100, 110, 100, 100, 90, 110], [70] * 4, -30, 2.447 * (400 / 6 / 7) ** 0.5),
        ([100], [79, 80, 81], -20, 4.303 * (4 / 3) ** 0.5),
    ],
)
def test_the_interval_is_welchs(folder, before, after, change_ms, margin_ms):
    report = json.loads(compare(folder, before, after, "--json"))
    assert (report["runs"]["before"], report["runs"]["after"]) == (len(before), len(after))
    for total in (report["totals"]["time"], report["runs"]["elapsed"]):
        assert total["change"] == pytest.approx(change_ms * 1000, abs=1)
        assert total["noise"] == pytest.approx(margin_ms * 1000, rel=0.005)
        assert total["interval"]["high"] == pytest.approx(total["change"] + total["noise"], abs=2)
        assert total["within_noise"] == (abs(change_ms) < margin_ms)


def test_a_gain_that_one_run_cannot_show_is_clear_from_five(folder):
    single = compare(folder, SLOW[-1:], FAST[-1:])
    assert "within sampling noise" in single and "--repeat" in single
    repeated = compare(folder, SLOW, FAST)
    assert "faster: -22.2% to -15.8%" in repeated and "means of 5 and 5 runs" in repeated
    assert "sampling noise" not in repeated and "--repeat" not in repeated
    assert "no clear change: -3.7% to +3.7%" in compare(folder, SLOW, SLOW[::-1])
    assert "slower: +" in compare(folder, FAST, SLOW)


def test_a_filter_falls_back_on_the_last_runs(folder):
    text = compare(folder, SLOW, FAST, "--focus", "work")
    assert "cannot be filtered" in text and "faster" not in text


def test_a_budget_of_time_goes_by_the_means(folder):
    base, later = series(folder, "a.ecoprof", FAST), series(folder, "b.ecoprof", SLOW)
    verdicts = [zprof("check", later, "--base", base, "--max", f"time={n}%") for n in (10, 22)]
    assert [done.returncode for done in verdicts] == [1, 0]


def test_a_merge_has_no_runs(folder):
    paths = series(folder, "a.ecoprof", SLOW), series(folder, "b.ecoprof", FAST)
    output_of([ZPROF, "merge", *paths, "-o", "sum.ecoprof"], folder)
    assert Profile(folder / "sum.ecoprof").report()["runs"] is None
