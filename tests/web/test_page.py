"""The web page in Chromium. This makes the profiles; consumers/page/views.test.js does the rest."""

from pathlib import Path

from harness import ROOT, ZPROF, build, output_of, run
from harness.crafted import Crafted, Frame, library
from harness.served import served

HOSTILE = "</script><img onerror=alert(1) src=x>"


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


def test_every_view(folder):
    def write_page(name, *arguments):
        output_of([ZPROF, *arguments, "--html", "-o", f"{name}.html"], folder)

    later = app(parsing_ms=0, rendering_ms=600, flushing_ms=153)
    profiles = {"first": app(), "served": app(), "later": later, "next": later}
    for name, profile in {**profiles, "a": hostile(100), "b": hostile(900)}.items():
        profile.save(folder, f"{name}.ecoprof")
    shop = build(folder, Path(__file__).with_name("shop.c"), options=["--profile-calls"])
    shop.run(env={"ZPROF_TRACE": "all"}).check_returncode()
    write_page("app", "view", "first.ecoprof")
    write_page("shop", "view", "app.ecoprof")
    write_page("diff", "diff", "first.ecoprof", "later.ecoprof")
    write_page("hostile", "diff", "a.ecoprof", "b.ecoprof", "--full-names")

    guarded = served("app.ecoprof", "--snapshots", "few,2", "--host", "127.0.0.2", cwd=folder)
    with served("served.ecoprof", cwd=folder) as url, guarded as guarded_url:
        settings = {"FOLDER": folder, "SERVED": url, "GUARDED": guarded_url, "HOSTILE": HOSTILE}
        done = run(["node", ROOT / "tests/consumers/page/views.test.js"], env=settings)
    assert done.returncode == 0, done.stdout + done.stderr
