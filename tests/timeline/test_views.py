"""The timeline as text, as JSON and as a Chrome trace, and the commands that give them."""

import json

import pytest
from timeline.events import ALL, CALLS, checked_events, outline, speedscope_outlines

from harness import Profile, build, zprof

SOURCE = r"""
#include <zprof.h>
static void *kept;
FRAME void grows(void) { kept = KEEP((char *)malloc(3000000)); }
FRAME void shrinks(void) { free(kept); }
FRAME void Profile(void) { ZPROF_SPAN(ZPROF_JOB, "a \"b\"\n\033[2J\xff"); }
FRAME void *works(void *unused) {
    pthread_setname_np(pthread_self(), "worker");
    grows(), Profile();
    return unused;
}
FRAME void starts(void) { IN_THREAD(works); }
int main(void) { starts(), shrinks(); }
"""
ODD_NAME = 'a "b"\n\033[2J\ufffd'


@pytest.fixture(scope="module")
def built(module_folder):
    return build(module_folder, SOURCE, options=["--profile-calls"])


def test_text_is_indented_and_plain(app):
    lines = app.profile(env=ALL).view("--timeline").splitlines()
    assert lines[:8] == [
        "Timeline: 16 events",
        "",
        "thread 0: app",
        "       seq  depth",
        "         0      0  > main",
        "         1      1    > starts",
        "         2      1    < starts",
        "         3      1    > shrinks",
    ]
    assert "thread 1: worker" in lines
    assert '         5      3        > [job] a "b"\ufffd\ufffd[2J\ufffd' in lines


def test_filters_keep_it_balanced(app):
    profile = app.profile(env=ALL)
    assert outline(profile, "--focus", "^Prof", thread=1) == f"Profile(job:{ODD_NAME}())"
    assert outline(profile, "--ignore", "starts") == "main(shrinks())"
    assert {event["thread"] for event in checked_events(profile, "--thread", "worker")} == {1}
    assert outline(profile, "--rows", "2") == "main(starts())"


@pytest.mark.parametrize("timestamps", ["0", "1"])
def test_chrome_trace(app, timestamps):
    trace = app.folder / "trace.json"
    app.profile(env={**ALL, "ZPROF_TIMESTAMPS": timestamps}).view(
        "--chrome-trace", "-o", str(trace)
    )
    assert speedscope_outlines(trace) == {
        "app (pid 1), app (tid 1)": "main(starts()shrinks())",
        "app (pid 1), worker (tid 2)": f"works(works(grows()Profile ({ODD_NAME}())))",
    }
    events = json.loads(trace.read_text())["traceEvents"]

    def first(phase, name):
        return next(event for event in events if (event["ph"], event["name"]) == (phase, name))

    source, target = first("s", "creates"), first("f", "creates")
    assert (source["tid"], target["tid"], source["id"]) == (1, 2, target["id"])
    assert first("B", "starts")["ts"] < source["ts"] < first("E", "starts")["ts"]
    assert source["ts"] < target["ts"] == first("B", "works")["ts"]

    sizes = [(event["ts"], event["args"]["bytes"]) for event in events if event["ph"] == "C"]
    assert sizes == sorted(sizes) and sizes[-1][1] < 10_000
    if timestamps == "1":
        grown_at, size = next(each for each in sizes if each[1] > 10_000)
        assert grown_at == first("E", "grows")["ts"] and 3_000_000 <= size < 3_010_000


def test_requests_of_a_program_that_was_not_rebuilt(folder):
    source = """
    #include "loopback.h"
    int main(void) {
        ends first = connect_to_self(), second = connect_to_self();
        ASK(first, GET("/users/7"));
        ASK(second, GET("/"));
        ANSWER(second, OK);
        ANSWER(first, OK);
    }
    """
    profile = build(folder, source, "preload").profile(env={"ZPROF_TRACE": "requests"})
    events = checked_events(profile)
    begun = [each["name"] for each in events if each["kind"] == "enter" and "resumed" not in each]
    assert begun == ["GET /users/:id", "GET /"]
    assert [each["name"] for each in events if each.get("status") == 200] == begun[::-1]


def test_the_timeline_command_builds_sources_with_probes(folder):
    (folder / "a.c").write_text("static void leaf(void) {}\nint main(void) { leaf(); }")
    assert "1    > leaf" in zprof("timeline", "a.c", cwd=folder).stderr
    zprof("timeline", "--timestamps", "--output", "run.timeline.json", "a.c", cwd=folder)
    saved = json.loads((folder / "run.timeline.json").read_text())
    assert [each["name"] for each in saved["events"]] == ["main", "leaf", "leaf", "main"]
    assert saved["dropped"] == 0 and saved["events"][-1]["time_us"] > 0


def test_asking_for_calls_without_probes_names_the_flag(folder):
    app = build(folder, "int main(void) {}")
    assert "--profile-calls" in app.run(env=CALLS).stderr
    profile = Profile(folder / "app.ecoprof")
    assert "--profile-calls" in profile.view("--timeline")
    assert "--profile-calls" in profile.report("--timeline")["warnings"][0]
    assert "--profile-calls" in zprof("timeline", "--trace", "calls", "./app", cwd=folder).stderr


def test_a_profile_without_a_timeline_names_the_option(app):
    app.run()
    for view in ("--timeline", "--chrome-trace"):
        outcome = zprof("view", view, "app.ecoprof", cwd=app.folder)
        assert outcome.returncode == 1 and "--trace" in outcome.stderr and not outcome.stdout


@pytest.mark.parametrize("words", [("--trace", "calls,"), ("--trace-limit", "1x")])
def test_a_wrong_value_is_wrong_usage(folder, words):
    outcome = zprof("timeline", *words, "/bin/true", cwd=folder)
    assert outcome.returncode == 2 and f"{words[0]} takes" in outcome.stderr
