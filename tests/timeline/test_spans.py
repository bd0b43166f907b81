"""The spans of zprof.h and of --tap."""

import pytest
from timeline.events import ALL, outline

from harness import BUILD, ZPROF, build, output_of, run


def test_spans_nest_and_are_counted(folder):
    source = """
    #include <zprof.h>
    FRAME int serves(int id) {
        ZPROF_SPAN(ZPROF_REQUEST, "GET /items");
        if (id) return 1;
        char name[] = "select 1 from users where pin = 'hunter2'";
        zprof_span_begin(ZPROF_QUERY, name);
        name[0] = 0;
        zprof_span_end();
        return 0;
    }
    int main(void) {
        zprof_span_end();
        zprof_span_begin(ZPROF_JOB, "batch");
        serves(0), serves(1);
        zprof_span_begin((zprof_category)99, "wrong"), zprof_span_end();
        zprof_span_begin(ZPROF_MESSAGE, NULL), zprof_span_end();
        zprof_span_end();
        ZPROF_SPAN(ZPROF_TASK, "a");
        ZPROF_SPAN(ZPROF_TASK, "b");
    }
    """
    app = build(folder, source)
    profile = app.profile(env=ALL)
    assert outline(profile) == (
        "job:batch(request:GET /items(query:select ? from users where pin = ?())"
        "request:GET /items()message:[unknown]())task:a(task:b())"
    )
    counts = {"tasks": 2, "jobs": 1, "messages": 1, "queries": 1, "requests": 2}
    assert profile.report()["subsystems"] == counts
    assert profile.warns("1 spans had no valid category")
    assert outline(app.profile(env={"ZPROF_TRACE": "jobs,tasks"})) == "job:batch()task:a(task:b())"
    assert app.profile().report()["subsystems"] == counts


def test_a_request_span_loses_its_ids_and_query_string(folder):
    source = """
    #include <zprof.h>
    char *names[] = {"GET /users/42?key=1", "/users/7#key", "http://me:key@host", "GET user 1"};
    int main(void) { TIMES(4) { ZPROF_SPAN(ZPROF_REQUEST, names[i]); } }
    """
    assert outline(build(folder, source).profile(env=ALL)) == (
        "request:GET /users/:id()request:/users/:id()request:/()request:GET user 1()"
    )


def test_a_scoped_span_ends_with_an_exception_or_a_longjmp(folder):
    source = """
    #include <setjmp.h>
    #include <zprof.h>
    static jmp_buf back;
    FRAME void throws() { ZPROF_SPAN(ZPROF_JOB, "throws"); throw 1; }
    FRAME void jumps() { ZPROF_SPAN(ZPROF_JOB, "jumps"); longjmp(back, 1); }
    int main() {
        ZPROF_SPAN(ZPROF_JOB, "outer");
        try { throws(); } catch (int) {}
        if (!setjmp(back)) jumps();
        ZPROF_SPAN(ZPROF_JOB, "after");
    }
    """
    profile = build(folder, source, cxx=True).profile(env=ALL)
    assert outline(profile) == "job:outer(job:throws()job:jumps()job:after())"


def test_a_span_that_crosses_calls_is_split_to_nest(folder):
    source = """
    #include <zprof.h>
    FRAME void opens(void) { zprof_span_begin(ZPROF_JOB, "work"); }
    FRAME void closes(void) { zprof_span_end(); }
    FRAME void step(void) { __asm__ volatile(""); }
    int main(void) { opens(), step(), closes(), step(); }
    """
    profile = build(folder, source, options=["--profile-calls"]).profile(env=ALL)
    assert outline(profile) == "main(opens(job:work())~job:work(step()closes())step())"
    assert profile.report()["subsystems"]["jobs"] == 1


TAPPED = """
namespace db {
template <class T> T run(T value) { if (value < 0) throw 1; return value; }
}
void handle_get(int id) { db::run(id); CHURN(3, 10); }
void other() { handle_get(1); }
int main() {
    other();
    try { handle_get(-1); } catch (int) {}
    db::run(2.0);
}
"""
TAPS = ["--tap", "handle_*=request", "--tap=db::run=queries"]


@pytest.mark.parametrize("route", ["plugin", "cc"])
def test_tap_makes_spans_of_calls_and_changes_no_other_metric(folder, route):
    profile = build(folder, TAPPED, route, cxx=True, options=TAPS).profile(env=ALL)
    request = "request:handle_get(query:db::run())"
    assert outline(profile) == f"{request}{request}query:db::run()"
    assert profile.report()["subsystems"]["requests"] == 2
    assert profile.report()["subsystems"]["queries"] == 3
    assert all(row["calls"] is None for row in profile.report()["functions"])
    assert (
        profile.report("--route", "handle_get", "--ignore", "throw|exception")["allocations"][
            "allocs"
        ]
        == 3
    )


def test_tap_beside_call_probes(folder):
    options = ["--profile-calls", "--tap", "other=job", "--tap", "typo=job"]
    profile = build(folder, TAPPED, cxx=True, options=options).profile(env=ALL)
    assert outline(profile).startswith("main(other(job:other(handle_get(db::run<")
    assert profile.own("calls", "handle_get") == 2
    assert profile.warns("--tap 'typo' matched no function")


@pytest.mark.parametrize("tap", ["parse", "parse=call", "=job"])
def test_a_wrong_tap_stops_the_build(folder, tap):
    (folder / "a.c").write_text("int main(void) {}")
    plugin = ["clang", f"-fpass-plugin={BUILD}/lib/zprof.so", "-c", "a.c"]
    for outcome in (
        run(plugin, folder, {"ZPROF_FLAGS": f"--tap {tap}"}),
        run([ZPROF, "cc", "--tap", tap, "-c", "a.c"], folder),
        run([ZPROF, "run", "--tap", tap, "a.c"], folder),
    ):
        assert outcome.returncode != 0 and "--tap takes GLOB=CATEGORY" in outcome.stderr


EVERY_CALL = """
#ifdef USES_ZPROF
#include <zprof.h>
static int seen;
static void on_event(const zprof_event *event) { seen += (int)event->depth; }
static void on_edge(void) { seen++; }
ZPROF_TAP("*", on_event, on_event);
ZPROF_ON_START(on_edge);
ZPROF_ON_END(on_edge);
#endif
int twice(int value);
int twice(int value) {
#ifdef USES_ZPROF
    ZPROF_SPAN(ZPROF_JOB, "scoped");
    zprof_span_begin(ZPROF_TASK, "plain"), zprof_span_end();
    zprof_pause(), zprof_resume();
    value += zprof_dump("file");
#endif
    return 2 * value;
}
"""


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize("language, standard", [("c", "c89"), ("c++", "c++11")])
def test_without_the_plugin_nothing_is_left(folder, compiler, language, standard):
    (folder / "a.c").write_text(EVERY_CALL)
    flags = ["-x", language, f"-std={standard}", "-O2", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    flags += ["-Wshadow", "-Wconversion"]
    objects = []
    for macro in ("-DUSES_ZPROF", "-UUSES_ZPROF"):
        output_of([compiler, *flags, macro, f"-I{BUILD}/include", "-c", "a.c"], folder)
        symbols = output_of(["nm", "-S", "a.o"], folder).splitlines()
        # Clang names C++'s personality routine for any cleanup, even one that it then removes.
        objects.append([line for line in symbols if "__gxx_personality" not in line])
    assert objects[0] == objects[1]
