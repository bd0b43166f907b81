"""The web page in Chromium. This makes the profiles; consumers/page/all.js does the rest."""

import shutil
from pathlib import Path

from harness import ROOT, ZPROF, build, output_of, run
from harness.crafted import Crafted, Frame, library
from harness.process import HANG_LIMIT_S
from harness.served import served

HERE = Path(__file__).parent
HOSTILE = "</script><img onerror=alert(1) src=x>"
GROWS_IN_A_PAUSE = """
#include <zprof.h>
struct link { struct link *next; char data[992]; } *list;
FRAME static void grow(int count) {
    TIMES(count) { struct link *first = malloc(sizeof *first); first->next = list; list = first; }
}
int main(void) {
    grow(100), zprof_snapshot_take("before");
    zprof_pause(), grow(1), zprof_resume();
    grow(2), zprof_snapshot_take("after");
}
"""


def app(parsing_ms=400, rendering_ms=200, flushing_ms=150):
    """By default 1 s: parse 500 (400 in strdup), render 300 (100), flush 150 and a worker 50."""
    profile = Crafted()
    worker = profile.add("threads", name="worker", tid=8, thread_count=1)
    parse = [Frame("main", 3), Frame("parse", 12), Frame("parse", 11)]
    render = [Frame("main", 4), Frame("render", 21)]
    route = "GET /orders"
    profile.spend(parse, 100)
    profile.spend([*parse, library("strdup")], parsing_ms)
    for path, ms in ((render, rendering_ms), ([*render, library("strdup")], 100)):
        profile.measure("samples", path, route=route, samples=ms, cpu_ns=ms * 10**6)
    profile.spend([Frame("main", 5), Frame("flush", 31)], flushing_ms)
    profile.spend([Frame("work", 41)], 50, thread=worker)
    if parsing_ms:
        profile.measure("heap", [*parse, library("strdup")], allocs=1000, alloc_bytes=64000)
    profile.measure("heap", render, route=route, allocs=25, alloc_bytes=2000)
    profile.measure("copies", render, copies=6, constructor_copies=0, copy_bytes=600)
    profile.add("source_lines", file="/src/app.c", line=11, text="  char *copy = strdup(text);")
    profile.add("memory", time_ns=0, heap_bytes=0, rss_bytes=10**6)
    profile.add("memory", time_ns=10**9, heap_bytes=2000, rss_bytes=9 * 10**6)
    profile.add("warnings", text="a made-up warning")
    return profile


def hostile(ms):
    profile = Crafted(HOSTILE)
    profile.spend([Frame(HOSTILE, file=f"/src/{HOSTILE}")], ms)
    profile.add("source_lines", file=f"/src/{HOSTILE}", line=1, text=HOSTILE)
    profile.add("warnings", text=HOSTILE)
    return profile


def twins():
    """1 s, in functions whose names or places are alike."""
    profile = Crafted("twins")
    for ms, frame in {
        400: Frame("operator()", 30),
        10: Frame("operator+", 31),
        100: Frame("tmpl<int>", 10),
        200: Frame("tmpl<double>", 10),
        90: Frame("helper", 4, file="/src/db/util.cpp"),
        110: Frame("helper", 4, file="/src/net/util.cpp"),
        30: Frame("add", 20, full_name="add(int)"),
        60: Frame("add", 21, full_name="add(double)"),
    }.items():
        profile.spend([Frame("main", 3), frame], ms)
        profile.measure("heap", [Frame("main", 3), frame], allocs=ms, alloc_bytes=8 * ms)
    profile.add("source_lines", file="/src/app.c", line=30, text="  if (i > 0) work();")
    profile.add("warnings", text="twins has a warning with `code`")
    return profile


def crowd():
    """A worker calls 300 functions, and the main thread spends more on no known line."""
    profile = Crafted()
    worker = profile.add("threads", name="worker", tid=8, thread_count=1)
    for number in range(300):
        profile.spend(["work", f"step{number}"], 1, thread=worker)
    profile.spend([Frame("work", 0)], 700)
    return profile


def run_real_programs(folder):
    """Leaves hoard, cut, dormant, paused, alike and mended.ecoprof. The last is of a copy of alike
    in another folder, with a line more, and no parameter passed by value."""
    hoard = build(folder, HERE / "hoard.c", options=["--profile-calls"])
    tracing = {"ZPROF_TRACE": "all", "ZPROF_TIMESTAMPS": 1, "ZPROF_HEAP": 1}
    hoard.run(env={**tracing, "ZPROF_OUTPUT": "hoard.ecoprof"}).check_returncode()
    limited = {
        **tracing,
        "ZPROF_TRACE_LIMIT": "64K",
        "FILL_THE_TIMELINE": 1,
        "ZPROF_OUTPUT": "cut.ecoprof",
    }
    hoard.run(env=limited).check_returncode()
    hoard.run(env={"ZPROF": "paused", "ZPROF_OUTPUT": "dormant.ecoprof"}).check_returncode()
    build(folder, GROWS_IN_A_PAUSE).run(env={"ZPROF_OUTPUT": "paused.ecoprof"}).check_returncode()
    for name in ("alike", "mended"):
        copy = shutil.copytree(HERE / "alike", folder / name)
        text = (copy / "main.cpp").read_text()
        if name == "mended":
            text = text.replace("(std::vector<std::string> ", "(const std::vector<std::string> &")
            (copy / "main.cpp").write_text("\n" + text)
        program = build(copy, copy / "main.cpp", flags=list(copy.glob("*/util.cpp")))
        program.run(env={"ZPROF_OUTPUT": folder / f"{name}.ecoprof"}).check_returncode()


def run_the_spike(folder):
    """Leaves spike.ecoprof, which has no samples, and stripped.ecoprof."""
    spike = build(folder, HERE / "spike.cpp", "preload")
    env = {"ZPROF_HEAP": 1, "ZPROF_HZ": 0, "ZPROF_OUTPUT": "spike.ecoprof"}
    spike.run(env=env).check_returncode()
    output_of(["strip", "-o", "stripped", "app"], folder)
    output_of([ZPROF, "run", "-q", "./stripped"], folder)


def test_every_view(folder):
    def write_page(name, *arguments):
        output_of([ZPROF, *arguments, "--html", "-o", f"{name}.html"], folder)

    later = app(parsing_ms=0, rendering_ms=600, flushing_ms=153)
    profiles = {"first": app(), "served": app(), "later": later, "next": later}
    profiles.update(twins=twins(), crowd=crowd(), fragile=app())
    for name, profile in {**profiles, "a": hostile(100), "b": hostile(900)}.items():
        profile.save(folder, f"{name}.ecoprof")
    run_real_programs(folder)
    run_the_spike(folder)
    shop = build(folder, HERE / "shop.c", options=["--profile-calls"])
    shop.run(env={"ZPROF_TRACE": "all"}).check_returncode()
    write_page("app", "view", "first.ecoprof")
    write_page("shop", "view", "app.ecoprof")
    write_page("diff", "diff", "first.ecoprof", "later.ecoprof")
    write_page("hostile", "diff", "a.ecoprof", "b.ecoprof", "--full-names")
    for name in (
        "twins",
        "crowd",
        "alike",
        "hoard",
        "cut",
        "dormant",
        "paused",
        "spike",
        "stripped",
    ):
        write_page(name, "view", f"{name}.ecoprof")
    write_page("mended", "diff", "alike.ecoprof", "mended.ecoprof")
    for name, command in {
        "alike": ["view", "alike.ecoprof"],
        "twins": ["view", "twins.ecoprof"],
        "hoard": ["view", "--heap", "hoard.ecoprof"],
        "mended": ["diff", "alike.ecoprof", "mended.ecoprof"],
    }.items():
        (folder / f"{name}.json").write_text(output_of([ZPROF, *command, "--json"], folder))

    fragile = served("fragile.ecoprof", cwd=folder)
    guarded = served("app.ecoprof", "--snapshots", "few,2", "--host", "127.0.0.2", cwd=folder)
    with served(
        "served.ecoprof", cwd=folder
    ) as url, guarded as guarded_url, fragile as fragile_url:
        settings = {"FOLDER": folder, "SERVED": url, "GUARDED": guarded_url, "HOSTILE": HOSTILE}
        settings["FRAGILE"] = fragile_url
        done = run(
            ["node", ROOT / "tests/consumers/page/all.js"], env=settings, limit_s=3 * HANG_LIMIT_S
        )
    assert done.returncode == 0, done.stdout + done.stderr
