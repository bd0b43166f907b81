"""Each export, read by the tool that it is for, which must find the totals that zprof does."""

import json
import re
from xml.etree import ElementTree

import pytest

from harness import ROOT, build, output_of, zprof
from harness.crafted import ALLOCATOR, Crafted, Frame, library

HOSTILE = "</script><img onerror=alert(1)>]]>&<b"  # unbalanced, so that it is never shortened
SVG = "{http://www.w3.org/2000/svg}"

# Allocations by function: its own, and with callees.
ALLOCS = {"main": (0, 1000), "parse": (300, 700), "token": (400, 400), HOSTILE: (300, 300)}


@pytest.fixture
def profile(folder):
    crafted = Crafted(period_ns=10**6)
    crafted.add("threads", name="worker", tid=8, thread_count=1)
    parse, again = Frame("parse", line=12), Frame("parse", line=14)
    crafted.spend(["main", parse], 30)
    crafted.spend(["main", again, again, "token"], 50, thread=2)
    crafted.spend(["main", HOSTILE], 20)
    for path, allocs in (
        (["main", parse, library("malloc", ALLOCATOR)], 100),
        (["main", again, parse], 200),
        (["main", again, again, "token"], 400),
        (["main", HOSTILE], 300),
    ):
        crafted.measure("heap", path, allocs=allocs, alloc_bytes=allocs * 8)
    return crafted.save(folder)


def export(profile, name, *options):
    profile.view(*options, "-o", name)
    return profile.path.parent / name


def node(script, *arguments):
    return json.loads(output_of(["node", ROOT / "tests/consumers" / script, *arguments]))


def pprof_top(path, *options):
    """Each function's flat and cumulative value."""
    command = ["go", "tool", "pprof", "-top", "-nodefraction=0", *options, path]
    text = output_of(command, env={"HOME": path.parent})
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$", text, re.M)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def annotate(path, event, *options):
    """Each function's figure, and the program's total."""
    command = ["callgrind_annotate", f"--show={event}", f"--sort={event}", "--threshold=100"]
    text = output_of([*command, "--auto=no", "--show-percs=no", *options, path])
    rows = re.findall(r"^ *([\d,]+) +(?:\S+?:(.*?)(?: \[.*\])?|PROGRAM TOTALS)$", text, re.M)
    return {name or "total": int(figure.replace(",", "")) for figure, name in rows}


def test_pprof_finds_our_totals(profile):
    path = export(profile, "app.pb.gz", "--pprof")
    assert pprof_top(path, "-sample_index=alloc_objects") == ALLOCS
    assert pprof_top(path, "-unit=ms")["parse"] == (30, 80)
    assert pprof_top(path, "-unit=ms", "-tagfocus=thread=worker")["parse"] == (0, 50)
    by_line = pprof_top(path, "-sample_index=alloc_space", "-unit=B", "-lines")
    assert by_line["parse /src/app.c:12"] == (2400, 2400)


def test_callgrind_annotate_finds_our_totals(profile):
    path = export(profile, "callgrind.out", "--callgrind")
    own, inclusive = annotate(path, "Allocs"), annotate(path, "Allocs", "--inclusive=yes")
    assert {name: (own.get(name, 0), inclusive[name]) for name in ALLOCS} == ALLOCS
    assert own["total"] == 1000
    assert annotate(path, "CpuNs", "--inclusive=yes")["parse"] == 80 * 10**6


def test_speedscope_finds_our_totals(profile):
    own = export(profile, "app.speedscope.json", "--speedscope")
    folded = export(profile, "app.folded", "--folded", "allocs")
    names = [each["name"] for each in json.loads(own.read_text())["profiles"]]
    assert names == ["cpu", "samples", "allocs", "alloc-bytes"]
    time, *counts = node("read_in_speedscope.js", own, f"{own}#3", folded)
    assert [row[0].split()[0] for row in time if row[2] == "parse"] == ["80.00ms"]
    for table in counts:
        figures = {
            row[2]: [int(cell.split()[0].replace(",", "")) for cell in row[:2]] for row in table
        }
        assert {name: (own, total) for name, (total, own) in figures.items()} == ALLOCS


def test_a_real_program_has_the_same_totals_everywhere(folder):
    source = ROOT / "docs/examples/word_count.cpp"
    profile = build(folder, source, cxx=True, options=["--profile-calls"]).profile()
    pprof, callgrind = export(profile, "p", "--pprof"), export(profile, "c", "--callgrind")
    for metric, quantity, event in (
        ("allocs", "alloc_objects", "Allocs"),
        ("calls", "calls", "Calls"),
        ("copies", "copies", "Copies"),
    ):
        ours = profile.total(metric, "main")
        assert ours > 0
        assert pprof_top(pprof, f"-sample_index={quantity}")["main"][1] == ours
        assert annotate(callgrind, event, "--inclusive=yes")["main"] == ours


def test_filters_apply_to_exports(profile):
    path = export(profile, "app.pb.gz", "--pprof", "--ignore", "token", "--all-frames")
    top = pprof_top(path, "-sample_index=alloc_objects")
    assert (top["main"], top["malloc"]) == ((0, 600), (100, 100))
    path = export(profile, "callgrind.out", "--callgrind", "--focus", "token")
    assert annotate(path, "Allocs") == {"total": 400, "token": 400}


def test_the_flame_graph_zooms_and_searches(profile):
    path = export(profile, "app.svg", "--flamegraph", "allocs")
    seen = node("use_flamegraph.js", path, "token", "pars")
    assert seen["opened"] == {"all": 100, "main": 100, HOSTILE: 30, "parse": 60, "token": 40}
    assert seen["zoomed"] == {"all": 100, "main": 100, "parse": 100, "token": 100}
    assert seen["reset"] == seen["opened"]
    assert (seen["matched"], seen["highlighted"]) == ("70.0% matched", 2)
    assert (seen["faults"], seen["images"], seen["requests"]) == ([], 0, [path.as_uri()])


def test_the_flame_graph_searches_its_labels_as_text(folder):
    crafted = Crafted()
    for name, ms in {"operator+": 1, "operator()": 50, "tmpl<int>": 29, "tmpl<double>": 20}.items():
        crafted.spend(["main", name], ms)
    path = export(crafted.save(folder), "app.svg", "--flamegraph", "time")
    for query, share in {"operator+": 1, "/<doub|r\\(/": 70}.items():
        assert node("use_flamegraph.js", path, "main", query)["matched"] == f"{share}.0% matched"


def test_any_bytes_in_a_name_leave_every_export_readable(folder):
    crafted = Crafted(program=b'a"\n<b>')
    crafted.spend(["main", Frame(b'f\xff\n\x1b\xef\xbf\xbf"\\', file=b"/x\n<.c")], 5)
    profile = crafted.save(folder)
    graph = ElementTree.fromstring(profile.view("--flamegraph", "time"))
    assert len(graph.findall(f".//{SVG}svg[@class='frame']")) == 3
    assert json.loads(profile.view("--speedscope"))["profiles"][0]["endValue"] == 5 * 10**6
    assert sorted(annotate(export(profile, "c", "--callgrind"), "Samples").values()) == [5, 5]
    assert len(pprof_top(export(profile, "p", "--pprof"), "-unit=ms")) == 2


def test_a_flame_graph_of_self_time_is_flat(profile):
    frames = ElementTree.fromstring(profile.view("--flamegraph", "self"))
    costs = {
        frame.find(f"{SVG}text").text: (frame.get("y"), int(frame.get("data-cost")) // 10**6)
        for frame in frames.findall(f".//{SVG}svg[@class='frame']")
    }
    assert costs == {
        "all": ("0", 100),
        "parse": ("19", 30),
        "token": ("19", 50),
        HOSTILE: ("19", 20),
    }


def test_a_missing_metric_names_its_option(profile):
    done = zprof("view", "--flamegraph", "wait", profile.path)
    assert (done.returncode, done.stdout) == (1, "") and "--waits" in done.stderr
