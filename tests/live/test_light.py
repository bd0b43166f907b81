"""A process in light mode can be watched, and switched to exact and back."""

import re

import pytest
from harness.profile import near
from live.support import allocs_of, running


@pytest.fixture
def light(app):
    with running(app, {"ZPROF": "light", "ZPROF_SEED": 1, "ZPROF_SAMPLE_BYTES": 16384}) as started:
        yield started


def test_totals_stay_exact_across_switches(light):
    before = light.report()["allocations"]
    light.tell("temp 200000")
    assert "is recording in exact mode" in light.console("exact")
    light.tell("keep 7")
    light.tell("temp 11")
    assert "is recording in light mode" in light.console("light")
    light.tell("temp 200000")
    report = light.report()
    assert report["allocations"]["allocs"] - before["allocs"] == 400_018
    assert report["allocations"]["frees"] - before["frees"] == 400_011
    assert allocs_of(report, "keep_widget") == 7
    assert near(allocs_of(report, "use_scratch"), 400_000)
    light.end()


def test_a_window_has_exact_totals_and_is_exact_throughout_in_an_exact_spell(light):
    light.tell("temp 200000")
    light.tell("work")
    window = light.report("--last", "200ms")
    assert 0 < window["allocations"]["allocs"] < 1000
    assert "allocs" in window["light"]["estimated_metrics"]
    light.console("exact")
    window = light.report("--last", "200ms")
    assert window["allocations"]["allocs"] == allocs_of(window, "use_scratch") > 0
    assert "allocs" not in window["light"]["estimated_metrics"]


def test_a_snapshot_needs_an_exact_spell(light):
    refused = light.zprof("snapshot", light.pid)
    assert refused.returncode == 1 and "echo exact | zprof console" in refused.stderr
    light.console("exact")
    light.tell("keep 50")
    assert re.search(r"\b50\b.*widget", light.output("view", "--pid", light.pid, "--heap"))
    assert any("allocated in light mode" in warning for warning in light.report()["warnings"])
    light.end()


def test_top_marks_estimates(light):
    light.tell("keep 1000")
    frame = light.output("top", "--once", light.pid)
    assert "recording in light mode" in frame
    assert re.search(r"~[\d.]+ [kM]B ±\d+% live", frame), frame
    assert re.search(r"~[\d.]+ [kM]B ±\d+% +keep_widget", frame), frame


def test_an_exact_process_cannot_switch(subject):
    done = subject.zprof("console", subject.pid, input="light")
    assert done.returncode == 1 and "start it with --light" in done.stderr
    subject.end()


def test_a_dormant_process_resumes_in_light_mode(app):
    with running(app, {"ZPROF": "paused", "ZPROF_LIGHT": 1}) as subject:
        subject.tell("temp 100")
        assert "is recording in light mode" in subject.console("start")
        subject.tell("temp 30")
        totals = subject.report()["allocations"]
        assert (totals["allocs"], totals["frees"], totals["estimated"]) == (30, 30, True)
