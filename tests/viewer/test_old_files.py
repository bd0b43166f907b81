"""A file that an earlier zprof wrote still opens, with the same totals."""

from harness import ROOT, ZPROF, Profile, output_of
from harness.crafted import USER, Crafted, Frame

VERSION_1 = Profile(ROOT / "tests/samples/version1.ecoprof")


def test_version_1_keeps_its_totals():
    assert VERSION_1.path.read_bytes().startswith(b"\x0a\x07ecoprof\x10\x01")
    report = VERSION_1.report()
    assert (report["complete"], report["samples"], report["cpu_us"]) == (True, 28, 31896)
    assert VERSION_1.total("allocs", "main", "churn") == 25
    heap = report["allocations"]
    assert (heap["allocs"], heap["bytes"], heap["peak_bytes"]) == (35, 2080, 1312)
    assert VERSION_1.row("types", "entry")["live_bytes"] == 1280
    calls = {name: VERSION_1.own("calls", name) for name in ("remember", "churn", "spin")}
    assert calls == {"remember": 10, "churn": 25, "spin": 1}
    copying = [(row["line"], row["copies"]) for row in report["your_lines"] if row["copies"]]
    assert copying == [(22, 10)]


def test_version_1_keeps_its_snapshot():
    heap = VERSION_1.report()["heap"]
    assert (heap["title"], heap["reachable"]) == ("full", {"blocks": 10, "bytes": 1280})
    assert [(root["name"], root["retained_bytes"]) for root in heap["roots"]] == [("entries", 1280)]
    assert heap["largest"][1]["held_by"] == "entries -> entry.next -> entry"


def test_version_1_keeps_its_timeline():
    events = VERSION_1.report("--timeline")["events"]
    entered = [event["name"] for event in events if event["kind"] == "enter"]
    assert entered == ["main", *["remember"] * 10, *["churn"] * 25, "spin", "spin"]
    assert len(events) == 2 * len(entered)


def test_a_merge_keeps_a_function_whole_that_versions_describe_differently(folder):
    for name, spelling, flags in (("old", "f<1u>", USER), ("new", "f<1U>", USER | 32)):
        crafted = Crafted()
        crafted.spend([Frame(spelling, symbol="_Z1fILj1EEvv", flags=flags)], 100)
        crafted.spend([Frame("plain", flags=flags)], 50)
        crafted.spend([Frame("plain", start=9 if name == "new" else 7)], 10)
        crafted.save(folder, f"{name}.ecoprof")
    output_of([ZPROF, "merge", "-o", "sum.ecoprof", "old.ecoprof", "new.ecoprof"], folder)
    functions = Profile(folder / "sum.ecoprof").report()["functions"]
    assert [row["samples"] for row in functions] == [200, 100, 10, 10]
