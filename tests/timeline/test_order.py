"""The timeline has every call in order, whichever way the calls end."""

import pytest
from timeline.events import ALL, CALLS, checked_events, outline

from harness import Profile, build

PROBES = ["--profile-calls"]
STAMPED = {**CALLS, "ZPROF_TIMESTAMPS": "1"}


def traced(folder, source, env=CALLS, **options):
    return build(folder, source, options=PROBES, **options).profile(env=env)


@pytest.mark.parametrize("env", [CALLS, STAMPED, {**CALLS, "ZPROF_CALL_TIME": "measured"}])
def test_calls_are_in_order_and_still_counted(folder, env):
    source = """
    static volatile double sink;
    static double token(double value) { return value * 2; }
    static void parse(void) { double kept = sink + 1.5; TIMES(3) sink += token(kept) + kept; }
    static void emit(void) { printf("%f\\n", sink); }
    int main(void) { parse(), emit(), parse(); }
    """
    profile = traced(folder, source, env)
    parse = "parse(token()token()token())"
    assert outline(profile) == f"main({parse}emit(){parse})"
    assert profile.own("calls", "parse", "token") == 6
    first = checked_events(profile)[0]
    assert first["seq"] == 0 and ("time_us" in first) == (env is STAMPED)


def test_recursion_deeper_than_the_call_tree_keeps_its_depth(folder):
    source = """
    FRAME int down(int left) { return left ? 1 + down(left - 1) : 0; }
    int main(void) { return down(3000) != 3000; }
    """
    assert outline(traced(folder, source)) == "main(" + "down(" * 3001 + ")" * 3002


def test_exceptions(folder):
    source = """
    struct Guard { ~Guard() { __asm__ volatile(""); } };
    void throws() { throw 1; }
    void passes() { throws(); }
    void guards() { Guard guard; passes(); }
    void after() { __asm__ volatile(""); }
    int main() { TIMES(2) try { guards(); } catch (int) { after(); } }
    """
    turn = "guards(passes(throws())Guard::~Guard())after()"
    assert outline(traced(folder, source, cxx=True)) == f"main({turn * 2})"


def test_longjmp_and_exit(folder):
    source = """
    #include <setjmp.h>
    static jmp_buf back;
    FRAME void jumps(void) { longjmp(back, 1); }
    FRAME void passes(void) { jumps(); }
    FRAME void leaves(void) { exit(0); }
    int main(void) {
        if (!setjmp(back)) passes();
        leaves();
    }
    """
    assert outline(traced(folder, source)) == "main(passes(jumps())leaves(!)!)"


def test_a_kill_loses_no_event(folder):
    source = """
    FRAME void step(void) { __asm__ volatile(""); }
    FRAME void dies(void) { step(); raise(SIGKILL); }
    int main(void) { TIMES(5000) step(); dies(); }
    """
    assert outline(traced(folder, source, STAMPED)) == "main(" + "step()" * 5000 + "dies(step()!)!)"


def test_signal_handlers_that_call_and_jump_leave_it_balanced(folder):
    source = """
    #include <setjmp.h>
    #include <sys/time.h>
    #include <zprof.h>
    static sigjmp_buf back;
    static volatile int signals;
    FRAME void step(void) { __asm__ volatile(""); }
    FRAME void last(void) { step(); }
    static void on_alarm(int number) {
        zprof_span_begin(ZPROF_JOB, "handler"), step(), zprof_span_end();
        if (++signals % 3 == 0) siglongjmp(back, number);
    }
    FRAME void works(void) { while (signals < 300) step(); }
    int main(void) {
        signal(SIGALRM, on_alarm);
        if (!sigsetjmp(back, 1)) ualarm(200, 200);
        works();
        signal(SIGALRM, SIG_IGN);
        last();
    }
    """
    profile = traced(folder, source, {**ALL, "ZPROF_TRACE_LIMIT": "128K"})
    assert outline(profile).endswith("last(step()))")
    assert checked_events(profile)[-2]["depth"] == 1


def test_a_forked_child_has_a_timeline_of_its_own(folder):
    source = """
    FRAME void early(void) { __asm__ volatile(""); }
    FRAME void in_child(void) { __asm__ volatile(""); }
    FRAME int forks(void) { int pid = fork(); if (!pid) in_child(); return pid; }
    int main(void) { early(); if (forks()) REAP(); }
    """
    profile = traced(folder, source)
    assert outline(profile) == "main(early()forks())"
    assert [outline(child) for child in profile.children()] == ["~main(~forks(in_child()))"]


def test_a_pause_leaves_out_what_began_and_ended_in_it(folder):
    source = """
    #include <zprof.h>
    FRAME void step(void) { __asm__ volatile(""); }
    FRAME void pauses(void) { step(); zprof_pause(); step(); }
    FRAME void resumes(void) { step(); zprof_resume(); step(); }
    int main(void) { pauses(); step(); resumes(); step(); }
    """
    assert outline(traced(folder, source)) == "main(pauses(step())~resumes(step())step())"


def test_timestamps_are_elapsed_time_even_over_a_long_gap(folder):
    source = """
    static double now_us(void) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
    }
    FRAME void sleeps(void) { usleep(2200000); }
    int main(void) {
        double start_us = now_us();
        sleeps();
        printf("%f", now_us() - start_us);
    }
    """
    around_us = float(build(folder, source, options=PROBES).run(env=STAMPED).stdout)
    events = checked_events(Profile(folder / "app.ecoprof"))
    start_us, end_us = (event["time_us"] for event in events if event["name"] == "sleeps")
    assert 2_199_000 <= end_us - start_us <= around_us + 1000


def test_two_runs_with_threads_print_the_same_bytes(folder):
    source = """
    FRAME void step(void) { CHURN(1, 100); }
    FRAME void *works(void *count) { TIMES((long)count) step(); return NULL; }
    int main(void) {
        pthread_t threads[300];
        TIMES(300) pthread_create(&threads[i], NULL, works, (void *)(i % 7));
        TIMES(300) pthread_join(threads[i], NULL);
    }
    """
    app = build(folder, source, options=PROBES)
    views = []
    for _ in range(2):
        profile = app.profile(env=ALL)
        views.append([profile.view("--timeline"), profile.view("--timeline", "--json")])
    assert views[0] == views[1]
    assert outline(profile, thread=290) == "task:works(works(step()step()))"


def test_a_std_thread_is_a_task(folder):
    source = """
    #include <thread>
    void works() { __asm__ volatile(""); }
    int main() { std::thread(works).join(); }
    """
    assert outline(traced(folder, source, ALL, cxx=True), thread=1) == "task:thread(works())"
