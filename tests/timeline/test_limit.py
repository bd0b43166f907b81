"""A full timeline keeps the newest events and counts the others."""

import pytest
from timeline.events import CALLS, checked_events, outline

from harness import build

SOURCE = """
static pthread_barrier_t all_started;
FRAME void step(void) { __asm__ volatile(""); }
FRAME void last(void) { __asm__ volatile(""); }
FRAME void nests(int left, int dies) {
    if (left) return nests(left - 1, dies);
    TIMES(20000) step();
    last();
    if (dies) raise(SIGKILL);
}
FRAME void *works(void *unused) {
    pthread_barrier_wait(&all_started);
    TIMES(2000) step();
    return unused;
}
int main(int count, char **words) {
    if (strcmp(words[1], "threads") != 0) return nests(atoi(words[1]), count > 2), 0;
    pthread_t threads[8];
    pthread_barrier_init(&all_started, NULL, 8);
    TIMES(8) pthread_create(&threads[i], NULL, works, NULL);
    TIMES(8) pthread_join(threads[i], NULL);
}
"""


@pytest.fixture(scope="module")
def built(module_folder):
    return build(module_folder, SOURCE, options=["--profile-calls"])


def limited(size):
    return {**CALLS, "ZPROF_TRACE_LIMIT": size}


def test_the_newest_stay_and_every_event_is_accounted_for(app):
    profile = app.profile(49, env=limited("16K"))
    events, dropped = checked_events(profile), profile.report("--timeline")["dropped"]
    assert 2900 < len(events) <= 16 * 1024 / 4
    assert len(events) + dropped == 2 * (1 + 50 + 20000 + 1)
    assert events[0]["seq"] == dropped
    assert outline(profile).startswith("^main(" + "^nests(" * 50)
    assert outline(profile).endswith("step()last()" + ")" * 51)
    assert profile.warns(f"dropped {dropped} events")
    assert f"{dropped} events were dropped" in profile.view("--timeline")


def test_after_a_kill_the_outer_calls_still_have_names(app):
    text = outline(app.profile(2, "dies", env=limited("16K")))
    assert text.startswith("^main(^nests(^nests(^nests(") and text.endswith("last()!)!)!)!)")


@pytest.mark.parametrize("size", ["8K", "64K"])
def test_threads_share_it(app, size):
    profile = app.profile("threads", env=limited(size))
    dropped = profile.report("--timeline")["dropped"]
    real = [event for event in checked_events(profile) if not event.get("unfinished")]
    assert dropped > 0 and len(real) + dropped == 2 + 8 * 2 * 2001


def test_none_keeps_everything(app):
    profile = app.profile(0, env=limited("none"))
    assert profile.report("--timeline")["dropped"] == 0
    assert len(checked_events(profile)) == 2 * 20003


def test_a_limit_on_file_size_shrinks_it(app):
    profile = app.profile(0, env=limited("none"), via=["prlimit", "--fsize=262144"])
    assert profile.report("--timeline")["dropped"] > 0
    assert outline(profile).endswith("last()))")


def test_wrong_settings_are_named(app):
    assert (
        "ZPROF_TRACE=call is not a list of calls" in app.run(0, env={"ZPROF_TRACE": "call"}).stderr
    )
    assert "ZPROF_TRACE_LIMIT=big is not a size" in app.run(0, env=limited("big")).stderr
