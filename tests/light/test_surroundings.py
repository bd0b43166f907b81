"""Light mode under other allocators, by each way of asking for it, and after a kill."""

import json

import pytest
from harness import ROUTES, build, zprof
from harness.profile import Profile, near

SETTINGS = {"ZPROF": "light", "ZPROF_SEED": 1, "ZPROF_SAMPLE_BYTES": 16384}
WORK = """
FRAME void churns(void) { CHURN(200000, 8); CHURN(100000, 240); }
FRAME void keeps(void) { TIMES(100000) KEEP((char *)malloc(200)); }
"""


def assert_work_is_seen(profile, spare=0):
    totals = profile.report()["allocations"]
    assert totals["estimated"] and 0 <= totals["allocs"] - 400_000 <= spare
    assert near(profile.total("alloc-bytes", "churns"), 25_600_000)
    assert near(profile.total("live-bytes", "keeps"), 20_000_000)
    assert profile.total("live-bytes", "churns") == 0


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("flags", ["-ljemalloc", "-l:libjemalloc_pic.a -lm"])
def test_under_jemalloc(folder, route, flags):
    source = WORK + "int main(void) { churns(), keeps(); }"
    profile = build(folder, source, route, flags=flags.split()).profile(env=SETTINGS)
    if route == "preload" and ".a" in flags:
        assert profile.warns("its own allocator")
    else:
        assert_work_is_seen(profile, spare=2)


def test_in_a_static_program(folder):
    app = build(folder, WORK + "int main(void) { churns(), keeps(); }", "cc", flags=["-static"])
    assert_work_is_seen(app.profile(env=SETTINGS), spare=8)


@pytest.mark.parametrize("route", ROUTES)
def test_after_a_kill(folder, route):
    app = build(folder, WORK + "int main(void) { churns(), keeps(), raise(SIGKILL); }", route)
    app.run(env=SETTINGS)
    profile = Profile(folder / "app.ecoprof")
    assert not profile.report()["complete"]
    assert_work_is_seen(profile)


@pytest.mark.parametrize(
    "options, sample_bytes, hz",
    [
        ("--light", 524_288, 100),
        ("--sample-bytes 4096", 4096, 100),
        ("--light --hz 200", 524_288, 200),
    ],
)
def test_the_options_of_run(folder, options, sample_bytes, hz):
    build(folder, WORK + "int main(void) { keeps(); SPIN_MS(400); }", "preload")
    assert zprof("run", *options.split(), "./app", cwd=folder).returncode == 0
    report = Profile(folder / "app.ecoprof").report()
    assert report["light"]["sample_bytes"] == sample_bytes
    assert near(report["samples"], report["cpu_us"] * hz / 1e6, 0.4)


def test_a_run_too_short_for_a_sample_still_has_totals(folder):
    app = build(folder, "int main(void) { CHURN(3, 1); }")
    text = app.profile(env={"ZPROF": "light", "ZPROF_SEED": 1}).view()
    assert "Allocations: 3 allocs" in text and "lower --sample-bytes" in text


def test_a_leak_check_in_the_environment_overrides_light_mode(folder):
    app = build(folder, "int main(void) { CHURN(3, 1); }")
    done = app.run(env={"ZPROF": "light", "ZPROF_HEAP": 1})
    assert "every block" in done.stderr
    assert not Profile(folder / "app.ecoprof").report()["allocations"]["estimated"]


def test_the_timeline_has_an_estimate_of_the_heap(folder):
    source = WORK + "int main(void) { keeps(); }"
    app = build(folder, source, "cc", options=["--profile-calls"])
    profile = app.profile(env={**SETTINGS, "ZPROF_TRACE": "all", "ZPROF_TIMESTAMPS": 1})
    events = json.loads(profile.view("--chrome-trace"))["traceEvents"]
    sizes = [event["args"]["bytes"] for event in events if event.get("name") == "heap (estimated)"]
    assert near(max(sizes), 20_000_000)
    assert profile.total("calls", "keeps") == 1
