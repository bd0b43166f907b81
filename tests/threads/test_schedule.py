"""--threads on real processes: finished, killed and still running."""

import json
import os
import signal

import pytest

from harness import ZPROF, Profile, build, near, output_of, run, start

SOURCE = r"""
static pthread_barrier_t together;

static void *spins(void *unused) {
    pthread_setname_np(pthread_self(), "spins");
    pthread_barrier_wait(&together);
    SPIN_MS(150);
    return unused;
}

static void *naps(void *unused) {
    pthread_setname_np(pthread_self(), "naps");
    usleep(200000);
    return unused;
}

static void *idles(void *unused) {
    for (;;) pause();
    return unused;
}

static void *ends(void *unused) { return unused; }

int main(int argc, char **argv) {
    pthread_t idler, threads[3];
    if (argc > 1 && strcmp(argv[1], "many") == 0) {
        TIMES(300) IN_THREAD(ends);
        return 0;
    }
    pthread_create(&idler, NULL, idles, NULL);
    pthread_barrier_init(&together, NULL, 2);
    TIMES(3) pthread_create(&threads[i], NULL, i ? spins : naps, NULL);
    TIMES(3) pthread_join(threads[i], NULL);
    if (argc > 1) printf("%d\n", getpid()), fflush(stdout), pause();
}
"""
ONE_CORE = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
STATES = ("running_us", "ready_us", "blocked_us", "unknown_us")


@pytest.fixture(scope="module")
def built(module_folder):
    return build(module_folder, SOURCE, "preload")


@pytest.fixture(scope="module")
def finished(built):
    assert built.run(via=ONE_CORE).returncode == 0
    return Profile(built.folder / "app.ecoprof")


def threads_of(report, name=None):
    rows = sorted(report["schedule"]["threads"], key=lambda row: row["start_us"] or 0)
    return [row for row in rows if name in (None, row["name"])]


def life_us(row):
    return sum(row[state] for state in STATES)


def test_two_threads_on_one_core_wait_for_each_other(finished):
    report = finished.report("--threads")
    spinners, (napper,) = threads_of(report, "spins"), threads_of(report, "naps")
    assert [near(row["running_us"], 155_000, 0.1) for row in spinners] == [True, True]
    assert sum(row["ready_us"] for row in spinners) >= 140_000
    assert napper["blocked_us"] >= 190_000 > 10 * napper["running_us"]
    assert report["schedule"]["cores"] == 1
    assert report["scaling"]["short_of"] in ("cores", "quota")
    assert "Cores are short: 2 busy threads" in finished.view()
    assert len(finished.view().splitlines()) <= 40


def test_the_parts_add_up_to_each_life_and_to_the_run(finished):
    report = finished.report("--threads")
    main, idler, *_ = rows = threads_of(report)
    assert [row["unknown_us"] for row in rows] == [0] * 5
    for row in (main, idler):
        assert near(row["start_us"] + life_us(row), report["wall_us"], 0.25)
    at_once = report["schedule"]["at_once"]
    assert {row["threads"] for row in at_once} <= {0, 1}
    assert near(sum(row["time_us"] for row in at_once), report["wall_us"], 0.001)


def test_a_range_knows_only_the_running_time(finished):
    part = finished.given("--from", "50ms")
    rows = threads_of(part.report("--threads"), "spins")
    assert [row["ready_us"] for row in rows] == [None, None]
    assert sum(row["running_us"] for row in rows) > 100_000
    assert "known only for the whole run" in part.view("--threads")


def test_a_merge_adds_threads_up_and_claims_no_cores(finished, folder):
    copy = folder / "copy.ecoprof"
    copy.write_bytes(finished.path.read_bytes())
    output_of([ZPROF, "merge", finished.path, copy, "-o", "sum.ecoprof"], folder)
    report = Profile(folder / "sum.ecoprof").report("--threads")
    (spins,) = threads_of(report, "spins")
    assert spins["count"] == 4 and near(spins["running_us"], 620_000, 0.1)
    assert (report["schedule"]["cores"], report["scaling"]["short_of"]) == (None, None)


def test_a_live_process_is_asked_and_a_killed_one_says_what_is_unknown(app):
    with start([*app.command, "stay"], app.folder) as process:
        pid = int(process.stdout.readline())
        live = json.loads(output_of([ZPROF, "view", "--threads", "--json", "--pid", pid]))
        os.kill(pid, signal.SIGKILL)
        process.wait()
    idler = threads_of(live)[1]
    assert idler["unknown_us"] == 0 and idler["ready_us"] + idler["blocked_us"] >= 190_000

    killed = Profile(app.folder / "app.ecoprof")
    idler, (napper,) = threads_of(killed.report("--threads"))[1], threads_of(
        killed.report("--threads"), "naps"
    )
    assert idler["unknown_us"] >= 190_000 > idler["blocked_us"]
    assert napper["unknown_us"] == 0 and napper["blocked_us"] >= 190_000
    assert "the process died" in killed.view("--threads")


def test_threads_past_those_listed_share_a_row(app):
    assert run([ZPROF, "run", "--hz", 0, "./app", "many"], app.folder).returncode == 0
    rows = Profile(app.folder / "app.ecoprof").report("--threads")["schedule"]["threads"]
    assert sorted(row["count"] for row in rows) == [1] * 256 + [45]
    assert all(row["running_us"] > 0 for row in rows)
