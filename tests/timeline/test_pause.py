"""zprof_pause, zprof_resume, zprof_dump and ZPROF=paused."""

import pytest

from harness import Profile, build, near

PHASES = """
#include <zprof.h>
static char *kept, *moved;
FRAME void before(void) { kept = KEEP((char *)malloc(1000)), moved = KEEP((char *)malloc(50)); }
static char from[200], to[200];
#define COPY() memcpy(KEEP(to), KEEP(from), sizeof to)
FRAME void hidden(void) { CHURN(500, 8); COPY(); SPIN_MS(150); }
FRAME void shown(void) { CHURN(70, 8); COPY(); SPIN_MS(120); }
int main(void) {
    before();
    zprof_pause(), zprof_pause();
    hidden();
    free(kept);
    KEEP((char *)realloc(moved, 5000));
    char *unknown = KEEP((char *)malloc(300));
    zprof_resume();
    free(unknown);
    shown();
}
"""


def test_a_pause_hides_new_work_but_not_frees(folder):
    profile = build(folder, PHASES).profile()
    assert profile.total("allocs", "before") == 2
    assert profile.total("allocs", "shown") == 70
    assert profile.total("allocs") == 72
    assert profile.total("live-bytes") == 0
    assert profile.total("time", "hidden") == 0
    assert near(profile.total("time", "shown"), 120_000)
    assert near(profile.report()["cpu_us"], 120_000)
    assert profile.warns("while recording was paused")


@pytest.mark.parametrize("route", ["plugin", "cc"])
def test_a_dormant_program_counts_from_its_first_resume(folder, route):
    app = build(folder, PHASES, route, flags=["-static"] if route == "cc" else [])
    profile = app.profile(env={"ZPROF": "paused"})
    assert profile.total("allocs") == profile.report()["allocations"]["frees"] == 70
    assert near(profile.report()["cpu_us"], 120_000)
    assert profile.total("copies") == profile.total("copies", "shown") == 1
    assert profile.warns("blocks allocated before it was resumed are unknown")


def test_a_program_that_stays_dormant_records_nothing(folder):
    source = """
    #include <string>
    int main() { CHURN(100, 8); delete KEEP(new std::string(100, 'x')); SPIN_MS(30); }
    """
    profile = build(folder, source, "preload", cxx=True).profile(env={"ZPROF": "paused"})
    assert profile.report()["allocations"]["allocs"] == profile.report()["samples"] == 0
    assert profile.warns("has not been resumed")


def test_one_thread_pauses_and_resumes_all(folder):
    source = """
    #include <zprof.h>
    static pthread_barrier_t turn;
    FRAME void hidden(void) { CHURN(9, 8); SPIN_MS(150); }
    FRAME void shown(void) { CHURN(7, 8); SPIN_MS(90); }
    FRAME void *works(void *unused) {
        hidden();
        pthread_barrier_wait(&turn), pthread_barrier_wait(&turn);
        shown();
        pthread_barrier_wait(&turn), pthread_barrier_wait(&turn);
        hidden();
        return unused;
    }
    int main(void) {
        pthread_t worker;
        pthread_barrier_init(&turn, NULL, 2);
        zprof_pause();
        pthread_create(&worker, NULL, works, NULL);
        pthread_barrier_wait(&turn), zprof_resume(), pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn), zprof_pause(), pthread_barrier_wait(&turn);
        pthread_join(worker, NULL);
    }
    """
    profile = build(folder, source).profile()
    assert profile.total("allocs", "works") == 7
    assert profile.total("time", "hidden") == 0
    assert near(profile.total("time", "works"), 90_000)
    assert profile.report()["samples"] >= 15


@pytest.mark.parametrize("call_time", ["measured", "sampled"])
def test_calls_keep_their_paths_across_a_pause(folder, call_time):
    source = """
    #include <zprof.h>
    static volatile int sink;
    static void step(void) { sink++; }
    static void sleeps(void) { usleep(400000); }
    static void wakes(void) { TIMES(50) step(); zprof_resume(); TIMES(3) step(); }
    int main(void) {
        TIMES(2) step();
        zprof_pause();
        TIMES(100) step();
        sleeps();
        wakes();
        TIMES(5) step();
    }
    """
    app = build(folder, source, options=["--profile-calls"])
    profile = app.profile(env={"ZPROF_CALL_TIME": call_time})
    calls = {";".join(frames): count for frames, count in profile.stacks("calls")}
    assert calls == {"main": 1, "main;step": 7, "main;wakes;step": 3}
    assert profile.total("time", "sleeps") == 0


def test_a_dump_is_the_profile_so_far(folder):
    source = """
    #include <zprof.h>
    int main(void) {
        CHURN(11, 8);
        errno = 77;
        REQUIRE(zprof_dump("early.ecoprof") == 0 && errno == 77);
        CHURN(20, 8);
        fprintf(stderr, "result %d\\n", zprof_dump("missing/folder.ecoprof"));
    }
    """
    app = build(folder, source)
    stderr = app.run_unchanged().stderr
    assert "result -1" in stderr and "missing" in stderr
    early = Profile(folder / "early.ecoprof")
    assert early.total("allocs", "main") == 11
    assert not early.report()["complete"]
    assert Profile(folder / "app.ecoprof").total("allocs", "main") == 31
