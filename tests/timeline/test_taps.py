"""ZPROF_TAP, ZPROF_ON_START and ZPROF_ON_END."""

import json

import pytest
from timeline.events import speedscope_outlines

from harness import BUILD, ROOT, Profile, build, output_of, plugin_for

PROBES = ["--profile-calls"]

PRINTING_TAP = """
#include <zprof.h>
static void helper(void) { errno = 55; }
static void on_enter(const zprof_event *event) {
    helper();
    zprof_span_begin(ZPROF_JOB, "in_tap"), zprof_span_end();
    if (event->end || event->duration) abort();
    printf("%s:%d:%u(", event->name, (int)event->category, event->depth);
}
static void on_leave(const zprof_event *event) {
    if (event->duration != event->end - event->start) abort();
    printf(")");
}
static void on_start(void) { helper(), printf("start "); }
static void on_end(void) { helper(), printf(" end"); }
ZPROF_ON_END(on_end);
ZPROF_TAP(GLOB, on_enter, on_leave);
ZPROF_ON_START(on_start);
"""


def tapped(folder, glob, source, **options):
    options.setdefault("options", PROBES)
    return build(folder, f'#define GLOB "{glob}"\n{PRINTING_TAP}{source}', **options)


NESTED = """
static double token(double value) { return value + 1; }
static void parse(void) {
    volatile double first = 1;
    double kept = first * 3;
    errno = 7;
    REQUIRE(token(kept) + kept == 7 && errno == 7);
}
static void quits(void) { ZPROF_SPAN(ZPROF_JOB, "tidy"); exit(0); }
int main(void) { parse(); quits(); }
"""


@pytest.mark.parametrize(
    "glob, expected",
    [
        ("*", "main:5:0(parse:5:1(token:5:2())quits:5:1(tidy:1:2()))"),
        ("t[a-o]?*", "token:5:2()tidy:1:2()"),
        ("*[!ey]", "main:5:0(token:5:2()quits:5:1())"),
        ("app.c", "main:5:0(parse:5:1(token:5:2())quits:5:1())"),
    ],
)
def test_a_tap_gets_each_matching_entry_and_exit(folder, glob, expected):
    app = tapped(folder, glob, NESTED)
    assert app.run().stdout == f"start {expected} end"
    assert app.run_plain().stdout == app.run(env={"ZPROF": "off"}).stdout == ""


def test_without_call_probes_it_gets_spans_or_says_why_not(folder):
    assert tapped(folder, "*", NESTED, options=[]).run().stdout == "start tidy:1:0() end"
    assert tapped(folder, "parse", NESTED, options=[]).run().stdout == "start  end"
    assert Profile(folder / "app.ecoprof").warns("to tap calls, build with --profile-calls")


def test_cxx_names_and_exceptions(folder):
    source = """
    namespace box {
    template <class T> struct Stack {
        template <class U> void push(U) { throw 1; }
        bool operator<(int) const { push_twice(); return true; }
        void push_twice() const { TIMES(2) try { Stack().push('a'); } catch (int) {} }
    };
    }
    int main() { return !(box::Stack<int>() < 3); }
    """
    app = tapped(folder, "Stack::*", source, cxx=True)
    push = "box::Stack::push:5:3()"
    expected = f"box::Stack::operator<:5:1(box::Stack::push_twice:5:2({push}{push}))"
    assert app.run().stdout == f"start {expected} end"


def test_it_runs_between_the_constructors_and_destructors_of_its_file(folder):
    source = """
    #include <string>
    #include <zprof.h>
    static struct Log {
        std::string text = "a text that is too long to be kept in place:";
        ~Log() { printf("%s", text.c_str()); }
    } events;
    ZPROF_ON_START([] { events.text += " start"; });
    ZPROF_TAP("m*", [](const zprof_event *event) { (events.text += " ") += event->name; }, nullptr);
    ZPROF_ON_END([] { events.text += " end"; });
    int main() {}
    """
    assert build(folder, source, cxx=True, options=PROBES).run().stdout.endswith(": start main end")


def test_closing_a_library_removes_its_taps(folder):
    (folder / "tap.c").write_text(
        f'#include <errno.h>\n#include <stdio.h>\n#define GLOB "phase*"\n{PRINTING_TAP}'
    )
    plugin = f"-fpass-plugin={plugin_for('clang')}"
    flags = ["-O2", "-shared", "-fPIC", f"-I{BUILD}/include"]
    output_of(["clang", plugin, *flags, "tap.c", "-o", "tap.so"], folder)
    source = """
    #include <dlfcn.h>
    #include <zprof.h>
    int main(void) {
        void *library = dlopen("./tap.so", RTLD_NOW);
        zprof_span_begin(ZPROF_JOB, "phase 1"), zprof_span_end();
        dlclose(library);
        zprof_span_begin(ZPROF_JOB, "phase 2"), zprof_span_end();
    }
    """
    assert build(folder, source).run().stdout == "start phase 1:1:0() end"


def test_the_example_writes_a_chrome_trace_with_taps_alone(folder):
    source = """
    FRAME void step(void) { __asm__ volatile(""); }
    FRAME void *works(void *unused) { TIMES(500) step(); return unused; }
    int main(void) {
        pthread_t threads[3];
        TIMES(3) pthread_create(&threads[i], NULL, works, NULL);
        TIMES(3) pthread_join(threads[i], NULL);
    }
    """
    example = ROOT / "docs/examples/trace_tap.c"
    app = build(folder, source, flags=[example], options=PROBES)
    app.run_plain()
    assert not (folder / "tap-trace.json").exists()
    assert app.profile().own("calls", "step") == 1500
    events = json.loads((folder / "tap-trace.json").read_text())["traceEvents"]
    assert sum(event["name"] == "step" for event in events) == 1500
    threads = speedscope_outlines(folder / "tap-trace.json").values()
    assert sorted(thread.count("step(") for thread in threads) == [0, 500, 500, 500]
