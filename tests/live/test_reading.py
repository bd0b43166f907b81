"""Reports of a process that is still running."""

import json
import re

import pytest
from harness import ROUTES, ZPROF, build, start
from live.support import HERE, allocs_of, running


@pytest.mark.parametrize("route", [*ROUTES, "static"])
def test_every_route_can_be_read_and_controlled(folder, route):
    flags = ["-static"] if route == "static" else []
    app = build(folder, HERE / "subject.c", "cc" if flags else route, flags=flags)
    with running(app) as subject:
        subject.tell("keep 7")
        assert allocs_of(subject.report(), "keep_widget") == 7
        subject.console("stop")
        subject.tell("keep 100")
        subject.console("start")
        subject.tell("keep 4")
        assert allocs_of(subject.report(), "keep_widget") == 11
        assert "Snapshot 1 is in" in subject.output("snapshot", subject.pid)
        subject.end()


def test_the_pid_of_zprof_run_stands_for_its_program(app):
    with running(app, command=[ZPROF, "run", "./app"]) as subject:
        report = json.loads(subject.output("view", "--pid", subject.process.pid, "--json"))
        assert report["pid"] == subject.pid != subject.process.pid


def test_top_lists_the_profiled_processes(subject):
    assert re.search(rf"^ +{subject.pid} .* recording +app +/", subject.output("top"), re.M)


def test_exports_work_too(subject):
    subject.tell("temp 12")
    folded = subject.output("view", "--pid", subject.pid, "--folded", "allocs")
    assert re.search(r";use_scratch 12$", folded, re.M)


def test_a_window_leaves_out_what_came_before(subject):
    subject.tell("keep 5")
    subject.tell("spin")
    report = subject.report("--last", "100ms")
    assert report["allocations"]["allocs"] == 0
    assert report["allocations"]["live_bytes"] == 5000
    assert report["cpu_us"] < 50_000 < subject.report()["cpu_us"]
    assert 100_000 <= report["wall_us"] < subject.report()["wall_us"]


def test_reset_counts_from_then_and_only_for_its_console(subject):
    subject.tell("keep 5")
    subject.tell("temp 9")
    with start([ZPROF, "console", subject.pid]) as console:
        console.stdin.write("reset\n")
        console.stdin.flush()
        assert "count from here" in console.stdout.readline()
        subject.tell("keep 3")
        subject.tell("spin")
        report = json.loads(console.communicate("view --json\n")[0])
    assert (allocs_of(report, "keep_widget"), report["allocations"]["frees"]) == (3, 0)
    assert max(report["functions"], key=lambda row: row["self_us"])["name"] == "spin"
    assert allocs_of(subject.report(), "keep_widget") == 8


def test_one_frame_has_every_list(subject):
    subject.tell("keep 40")
    frame = subject.output("top", subject.pid, "--once", "--sort", "live", "--interval", "10ms")
    assert re.search(r"▼live +function +where\n.* 40.0 kB +keep_widget +subject.c:\d+", frame)
    assert re.search(r"40.0 kB +main:\d+ > obey:\d+ > keep_widget:\d+$", frame, re.M)
    assert re.search(r"40.0 kB +widget$", frame, re.M)
    assert re.search(rf"40.0 kB +app +tid {subject.pid}$", frame, re.M)


def test_a_dormant_program_is_switched_on_from_outside(app):
    with running(app, {"ZPROF": "paused"}) as subject:
        subject.tell("keep 50")
        assert "not recording" in subject.output("top", subject.pid, "--interval", "1ms")
        subject.console("start")
        subject.tell("keep 2")
        subject.tell("spin")
        report = subject.report()
        assert allocs_of(report, "keep_widget") == 2
        assert report["samples"] > 10
        assert any(re.search("blocks allocated .* unknown", text) for text in report["warnings"])
        subject.end()


def test_so_is_its_forked_child_that_has_no_recording_yet(app):
    with running(app, {"ZPROF": "paused"}) as subject:
        subject.tell("fork")
        subject.console("start")
        subject.tell("keep 6")
        report = subject.report()
        assert (report["pid"], allocs_of(report, "keep_widget")) == (subject.pid, 6)
