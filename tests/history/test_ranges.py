"""--from and --to: each kind of work is in its own range, and ranges add up to the whole."""

import json
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from harness import ROOT, Profile, build, near, run, start, zprof
from harness.served import served

HERE = Path(__file__).parent
EARLY, LATE = ("--to", "0.9s"), ("--from", "0.9s")
SUMS = "cpu time samples wait calls allocs reallocs frees alloc-bytes temp-allocs copies".split()
SUMS += ["copy-bytes", "requests", "tasks"]


def total(profile, metric, name, *options):
    return profile.given(*options).total(metric, *name.split())


@pytest.fixture(scope="module")
def app(module_folder):
    return build(module_folder, HERE / "phases.cpp", "cc", options=["--profile-calls"])


@pytest.fixture(scope="module")
def phases(app):
    env = {"ZPROF_WAITS": "1", "ZPROF_TRACE": "requests", "ZPROF_TIMESTAMPS": "1"}
    env["ZPROF_HEAP"] = "1"
    assert app.run(env=env).returncode == 0
    return Profile((app.folder / "app.ecoprof").rename(app.folder / "phases.ecoprof"))


@pytest.mark.parametrize(
    "metric, name, early, late",
    [
        ("allocs", "serves", 300, 700),
        ("calls", "copies", 3000, 7000),
        ("constructor-copies", "copies", 3000, 7000),
        ("reallocs", "", 29, 69),
        ("requests", "", 30, 70),
        ("tasks", "", 0, 1),
        ("live-bytes", "hands_over", 3_000_000, 0),
        ("mapped-bytes", "maps", 1 << 20, 0),
    ],
)
def test_work_is_in_its_own_range(phases, metric, name, early, late):
    assert [total(phases, metric, name, *part) for part in (EARLY, LATE)] == [early, late]


def test_a_range_has_its_own_peak(phases):
    assert near(total(phases, "peak-bytes", "early", *EARLY), 9_000_000, 0.01)
    assert near(total(phases, "peak-bytes", "late", *LATE), 5_000_000, 0.01)
    idle = ("--from", "0.9s", "--to", "1s")
    assert total(phases, "peak-bytes", "hands_over", *idle) == 3_000_000
    assert total(phases, "allocs", "", *idle) == 0


@pytest.mark.parametrize("metric", ["wait", "time"])
def test_a_long_wait_is_in_each_range_that_it_spans(phases, metric):
    assert near(total(phases, metric, "sleeps_until", "--from", "0.9s", "--to", "1s"), 100_000, 0.1)


@pytest.mark.parametrize("metric", SUMS)
def test_ranges_add_up(phases, metric):
    bounds = ["0s", "0.01s", "0.9s", "1.21s", "1h"]
    parts = [total(phases, metric, "", "--from", a, "--to", b) for a, b in zip(bounds, bounds[1:])]
    # Folded stacks round each time to a microsecond.
    slack = 200 if metric in ("cpu", "time", "wait") else 0
    assert abs(sum(parts) - total(phases, metric, "")) <= slack


def test_routes_and_the_timeline_are_narrowed(phases):
    assert [phases.report(*part)["routes"][0]["answered"] for part in (EARLY, LATE)] == [30, 70]
    events = json.loads(phases.view("--chrome-trace", *LATE))["traceEvents"]
    times = [event["ts"] for event in events if event.get("name") == "GET /item"]
    assert len(times) in (70, 140) and min(times) > 900_000


def test_what_is_outside_the_range_says_so(phases):
    done = zprof("view", "--heap", *LATE, "--to", "1s", phases.path, cwd=phases.path.parent)
    assert done.returncode == 1 and "no heap snapshot was taken in this range" in done.stderr


def test_the_report_gives_its_rounded_bounds(phases):
    assert phases.report("--from", "3ms", "--to", "0.95s")["range"]["from_us"] == 0
    assert "Range: 0s to 0.95s of a run of 1." in phases.view("--from", "3ms", "--to", "0.95s")


@pytest.mark.parametrize(
    "options, message",
    [
        (("--from", "1s", "--to", "1s"), "is empty; the run lasted 1."),
        (("--from", "1s", "--to", "0.5s"), "ends before it starts; the run lasted 1."),
        (("--from", "1h"), "is outside the run; the run lasted 1."),
        (("--to", "-1h"), "is outside the run; the run lasted 1."),
        (("--from", "soon"), "a time such as 2.5s"),
    ],
)
def test_a_bad_range_is_refused(phases, options, message):
    done = zprof("view", *options, phases.path, cwd=phases.path.parent)
    assert done.returncode and message in done.stderr and not done.stdout


def test_diff_compares_two_ranges(phases):
    options = ("--base-to", "0.9s", *LATE, "--folded", "requests")
    lines = zprof("diff", *options, phases.path, cwd=phases.path.parent).stdout.splitlines()
    assert sorted(line.split()[-2:] for line in lines) == [["0", "70"], ["30", "0"]]


def test_a_snapshot_of_the_peak_is_only_in_its_own_range(phases):
    assert phases.report("--snapshot", "peak", *EARLY)["heap"]["bytes"] > 7_200_000
    done = zprof("view", "--snapshot", "peak", *LATE, phases.path, cwd=phases.path.parent)
    assert "near the peak" not in done.stdout


def test_check_judges_a_range(phases):
    def check(*options):
        return zprof("check", phases.path, *options, cwd=phases.path.parent)

    assert [check("--max", "requests=30", *part).returncode for part in (EARLY, LATE)] == [0, 1]
    done = check("--base", phases.path, "--max", "requests=+0", *LATE)
    assert done.returncode == 0 and "this is 0.9s to 1." in done.stderr


def test_a_run_reports_a_range_and_keeps_the_whole(folder):
    source = """FRAME void early(void) { CHURN(5, 8); }
        FRAME void late(void) { CHURN(7, 8); }
        int main(void) { early(), usleep(600000), late(); }"""
    command = build(folder, source, route="cc").command
    done = zprof("run", "--from", "0.5s", "--folded", "allocs", *command, cwd=folder)
    assert "late 7" in done.stdout and "early" not in done.stdout
    done = zprof("run", "--from", "1h", *command, cwd=folder)
    assert done.returncode == 1 and "is outside the run" in done.stderr
    assert total(Profile(folder / "app.ecoprof"), "allocs", "early") == 5


def test_ui_refuses_a_bad_range(phases):
    done = zprof("ui", "--port", 0, "--from", "1h", phases.path, cwd=phases.path.parent)
    assert done.returncode == 1 and "is outside the run" in done.stderr


@pytest.mark.parametrize("later_bytes", [5_000_000, 9_000_000])
def test_a_peak_just_before_a_kill_is_known(folder, later_bytes):
    source = f"""int main(void) {{
        free(KEEP(malloc(9000000))), usleep(600000), free(KEEP(malloc({later_bytes})));
        raise(SIGKILL); }}"""
    report = build(folder, source, route="cc").profile().report("--from", "0.5s")
    assert near(report["allocations"]["peak_bytes"], later_bytes, 0.02)


def test_an_old_profile_says_that_it_has_no_history(folder):
    old = next((ROOT / "tests/samples").glob("*.ecoprof"))
    assert Profile(old).report()["has_history"] is False
    assert "has no history" in zprof("view", "--to", "1s", old, cwd=folder).stderr


def test_light_totals_are_exact_in_a_range(app):
    app.run(env={"ZPROF_LIGHT": "1"})
    profile = Profile(app.folder / "app.ecoprof")
    early, late, whole = (profile.report(*part)["allocations"] for part in (EARLY, LATE, ()))
    assert 3300 < early["allocs"] < 3400 and early["allocs"] + late["allocs"] == whole["allocs"]
    assert near(total(profile, "peak-bytes", "late", *LATE), 5_000_000, 0.5)


@pytest.mark.parametrize(
    "wait",
    [
        "usleep(600000)",
        "poll(NULL, 0, 600)",
        'read(fileno(popen("sleep 0.6", "r")), line, 1)',
        'fgets(line, 9, popen("sleep 0.6", "r"))',
        'system("sleep 0.6")',
        "syscall(SYS_futex, line, 0, 0, &(struct timespec){0, 600000000})",
        # No hook sees this one end, but the heap then grows.
        "syscall(SYS_nanosleep, &(struct timespec){0, 600000000}, NULL)",
    ],
)
def test_brief_work_after_a_wait_has_its_own_moment(folder, wait):
    source = f"""#include <poll.h>
        #include <sys/syscall.h>
        _Alignas(4) char line[9];
        FRAME void wakes(void) {{ KEEP(malloc(1000000)); CHURN(10, 8); }}
        int main(void) {{ if ({wait}) line[8] = 1; wakes(); }}"""
    profile = build(folder, source, route="cc").profile()
    assert total(profile, "allocs", "wakes", "--from", "0.5s") == 11


def test_a_live_process_can_look_back(folder):
    source = """FRAME void early(void) { CHURN(5, 8); }
        FRAME void late(void) { CHURN(7, 8); }
        int main(void) { early(), usleep(600000), late(), puts(""), fflush(stdout), pause(); }"""
    with start(build(folder, source, route="cc").command, folder, stdout=subprocess.PIPE) as app:
        app.stdout.readline()
        time.sleep(0.05)
        done = zprof("view", "--pid", app.pid, "--from", "0.5s", "--folded", "allocs", cwd=folder)
        with served("--pid", app.pid, "--from", "0.5s", cwd=folder) as url:
            with urllib.request.urlopen(f"{url}/data/index") as response:
                assert b'"range":"--from 0.5s --to ' in response.read()
        app.kill()
    assert "late 7" in done.stdout and "early" not in done.stdout


@pytest.mark.parametrize(
    "body, kind",
    [
        ("usleep(400000); void *p = takes(30000000); usleep(50000); free(p); sleep(1);", "spike"),
        ("TIMES(4) { usleep(200000); free(takes(30000000)); }", "repeated"),
        ("TIMES(40) { takes(100000); usleep(20000); }", "growth"),
        ("takes(30000000); TIMES(20) { free(takes(100000)); usleep(20000); }", None),
    ],
)
def test_the_summary_names_a_spike_or_a_growth(folder, body, kind):
    source = f"""FRAME void *takes(size_t size) {{ return KEEP(malloc(size)); }}
        int main(void) {{ {body} }}"""
    profile = build(folder, source, route="cc").profile()
    episode = profile.report()["episode"]
    assert (episode and episode["kind"]) == kind
    if kind:
        options = profile.view().partition("; see ")[2].split()[:4]
        assert total(profile, "peak-bytes", "takes", *options) >= 3_900_000
        assert episode["line"] and episode["line_bytes"] >= 3_000_000


def test_a_spike_counts_every_instance_of_its_line(folder):
    profile = build(folder, ROOT / "tests/web/spike.cpp", "preload").profile()
    episode = profile.report()["episode"]
    # The instances hold 2.08 and 4.08 MB. A spike's range may begin a twentieth of the way up.
    assert episode["line"] == 8 and 5_700_000 < episode["line_bytes"] <= 6_160_000
    assert f"{episode['line_bytes'] / 1e6:.2f} MB of it at spike.cpp:8" in profile.view()


@pytest.mark.parametrize("view", [(), ("--allocations",)])
def test_a_range_does_not_end_at_exit(phases, view):
    assert "Live at exit" in phases.view(*view)
    text = phases.view(*view, *EARLY)
    assert "Live at the range's end" in text and "Live at exit" not in text


def test_the_page_narrows_as_the_reports_do(phases):
    page = phases.path.with_suffix(".html")
    phases.view("--html", "-o", page)
    expected = {
        "metric=frees&from=0.9": f"{total(phases, 'frees', '', *LATE):,}",
        "metric=live-blocks&to=0.9": f"{total(phases, 'live-blocks', '', *EARLY):,}",
        "metric=peak-bytes&from=0.9": f"{total(phases, 'peak-bytes', '', *LATE) / 1e6:.2f} MB",
        "metric=wait&from=0.9&to=1": "100 ms",
    }
    env = {"PAGE": page.as_uri(), "EXPECTED": json.dumps(expected)}
    with served(phases.path, *LATE, cwd=phases.path.parent) as url:
        script = ROOT / "tests/consumers/page/history.test.js"
        done = run(["node", script], env={**env, "SERVED": url})
    assert done.returncode == 0, done.stdout + done.stderr
