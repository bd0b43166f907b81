"""What the reports say of profiles whose every number is known."""

import os
import pty
import re
import unicodedata

import pytest
from harness import zprof
from harness.crafted import ALLOCATOR, SYNTHETIC, Crafted, Frame, library

LOOP = "    for (auto item : load(path)) total += price_of(item); // the lot"
LOAD, PRICE = (Frame("main", 9, LOOP.index(call) + 1) for call in ("load", "price_of"))
PUSH = library("std::vector<int, std::allocator<int> >::push_back")
NEW = library("operator new", ALLOCATOR)
VIEWS = [[], ["--text"], ["--allocations"], ["--allocation-stacks"]]


def shop():
    profile = Crafted("shop")
    profile.add("threads", name="worker", tid=8, thread_count=1)
    profile.add("source_lines", file="/src/app.c", line=9, text=LOOP)
    profile.add("facts", name="peak_bytes", value=5000)
    profile.spend([LOAD, PUSH], 500)
    profile.spend([LOAD, PUSH, NEW, library("_int_malloc")], 100)
    profile.spend([PRICE, library("pow")], 300)
    profile.spend(["work", "work", "work"], 100, thread=2)
    profile.measure("heap", [LOAD, PUSH, NEW], allocs=1234567, alloc_bytes=117_000_000, reallocs=2)
    profile.measure("heap", [PRICE, NEW], allocs=3, frees=1, live_blocks=2, live_bytes=64)
    profile.measure("heap", ["work", NEW], thread=2, allocs=10, peak_bytes=40, temp_allocs=9)
    return profile


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_the_summary_charges_libraries_to_the_users_clauses(folder):
    summary = shop().save(folder).view()
    assert "60.0% 1,234,567 117 MB app.c:9 load(path) mostly in vector::push_back" in rows(summary)
    assert "30.0% 3 - app.c:9 total += price_of(item) mostly in pow" in rows(summary)
    assert "10.0% work ×3" in rows(summary)
    assert "Time: 1.00 s of CPU from 1,000 samples, 10.0% in the allocator\n" in summary
    assert "1,234,580 allocs (2 reallocs), 1 free, 117 MB in all, peak 5.00 kB" in summary
    assert "Live at exit: 64 B in 2 blocks" in summary
    assert "std::" not in summary and "warning" not in summary


def test_longer_views_show_the_libraries_too(folder):
    profile = shop().save(folder)
    hot_spot = "60.0% 60.0% 600 1,234,567 std::vector<…>::push_back library.h"
    assert hot_spot in rows(profile.view("--text"))
    assert "100 ms 10 - 8 worker" in rows(profile.view("--text"))
    assert "9 10 work:1" in rows(profile.view("--allocations"))
    stacks = rows(profile.view("--allocation-stacks"))
    first = stacks.index("By count, #1: allocs 1,234,567, bytes 117 MB")
    assert stacks[first + 2 : first + 4] == [
        "library.h:500 std::vector<…>::push_back",
        "app.c:9 main",
    ]


@pytest.mark.parametrize(
    "options, expected",
    [
        ([], ["main;std::vector<…>::push_back 600000", "main;pow 300000", "work;work;work 100000"]),
        (["--mine"], ["main 900000", "work;work;work 100000"]),
        (["--focus", "^pow$"], ["main;pow 300000"]),
        (["--focus", "operator new"], ["main;std::vector<…>::push_back 100000"]),
        (["--ignore", "vector|work"], ["main;pow 300000"]),
        (["--thread", "^work"], ["work;work;work 100000"]),
        (["--thread", "8"], ["work;work;work 100000"]),
        (["--focus", "new", "--full-names"], [f"main;{PUSH.name} 100000"]),
        (["--focus", "new", "--mine", "--all-frames"], ["main;operator new;_int_malloc 100000"]),
    ],
)
def test_filters(folder, options, expected):
    assert shop().save(folder).view("--folded", "time", *options).splitlines() == expected


def test_a_filter_that_matches_nothing_says_so(folder):
    profile = shop().save(folder)
    assert "warning: no function matches --focus 'absent'" in profile.view("--focus", "absent")
    done = zprof("view", "--folded", "time", "--thread", "absent", profile.path)
    assert (done.returncode, done.stdout) == (0, "") and "no thread matches" in done.stderr


def test_self_has_no_callers_and_rounding_loses_nothing(folder):
    profile = Crafted()
    for caller in range(100):
        profile.measure("samples", [f"caller{caller}", "leaf"], cpu_ns=250)
    saved = profile.save(folder)
    assert saved.view("--folded", "self") == "leaf 25\n"
    assert [value for _, value in saved.stacks("time")] == [1] * 25


def test_timed_calls_replace_samples_and_the_report_says_so(folder):
    profile = shop()
    profile.measure("calls", ["main", "nap"], calls=4, self_ns=7_000_000)
    saved = profile.save(folder)
    assert saved.view("--folded", "time") == "main;nap 7000\n"
    assert "Time: elapsed" in saved.view()
    assert saved.row("functions", "nap")["calls"] == 4


def test_json_has_every_promised_key(folder):
    profile = shop().save(folder)
    report = profile.report()
    facts = {"version": 1, "program": "shop", "complete": True, "clock": "perf", "samples": 1000}
    facts |= {"cpu_us": 10**6, "wall_us": 10**6, "warnings": []}
    facts |= dict.fromkeys(("copies", "subsystems", "heap"))
    assert {key: report[key] for key in facts} == facts
    assert [(row["function"], row["allocs"]) for row in report["types"]] == [
        ("main", 1234570),
        ("work", 10),
    ]
    assert report["allocations"] == {
        "estimated": False,
        "standard_errors": {},
        **{"allocs": 1234580, "reallocs": 2, "frees": 1, "temp_allocs": 9, "bytes": 117_000_000},
        **{"peak_bytes": 5000, "live_blocks": 2, "live_bytes": 64, "leaked_bytes": None},
        **{"leaked_blocks": None, "runtime_blocks": 0, "runtime_bytes": 0},
    }
    assert profile.row("functions", "work") == {
        **{"name": "work", "file": "/src/app.c", "line": None, "calls": None, "samples": 100},
        **{"self_us": 100_000, "total_us": 100_000, "allocs": 10, "bytes": 0},
    }
    assert profile.row("functions", "main")["total_us"] == 900_000
    hottest = {"file": PUSH.file, "line": 500, "function": PUSH.name, "samples": 600}
    assert hottest.items() <= report["lines"][0].items()
    assert profile.report("--thread", "worker")["allocations"]["peak_bytes"] == 40
    assert len(profile.report("--rows", "2")["functions"]) == 2
    live = profile.report("--allocations")["allocation_paths"]["live"]
    main = {"function": "main", "file": "/src/app.c", "line": 9}
    assert live == [{"blocks": 2, "bytes": 64, "stack": [main]}]


def test_a_profile_with_nothing_recorded_still_reads(folder):
    profile = Crafted(clock=0).save(folder)
    assert profile.view("--text").splitlines()[1].startswith("app: 1.00 s elapsed")
    assert [profile.report()[key] for key in ("clock", "allocations", "lines")] == [None] * 3


def test_without_the_users_code_nothing_is_hidden(folder):
    profile = Crafted()
    profile.spend([Frame("[program]", flags=SYNTHETIC), library("init"), library("spin")], 200)
    assert "[program] > init > spin" in profile.save(folder).view()


def test_zprofs_own_time_is_named_and_dilutes_no_share(folder):
    profile = shop()
    profile.spend([Frame("[zprof]", flags=SYNTHETIC)], 250)
    saved = profile.save(folder)
    assert "; [zprof] took 250 ms more" in saved.view()
    assert "60.0% 1,234,567 117 MB app.c:9 load(path) mostly in vector::push_back" in rows(
        saved.view()
    )
    assert "[zprof] 250000" in saved.view("--folded", "time").splitlines()
    assert saved.report()["cpu_us"] == 1_250_000


def test_a_name_that_is_too_wide_keeps_its_function(folder):
    profile = Crafted()
    for argument in "ab":
        profile.spend([f"space::box<int>::create<std::{argument * 100}>"], 100)
    assert "  …::create<std::aaaa" in profile.save(folder).view()


def test_overloads_are_different_rows(folder):
    profile = Crafted()
    profile.spend([Frame("add", full_name="add(int)")], 300)
    profile.spend([Frame("add", full_name="add(std::vector<int>)")], 100)
    summary = rows(profile.save(folder).view())
    assert "75.0% 300 ms 75.0% add(int) app.c" in summary
    assert "25.0% 100 ms 25.0% add(std::vector<…>) app.c" in summary


def test_a_killed_run_and_few_samples_are_warned_of_last(folder):
    profile = Crafted(complete=0, ending=4, ending_code=11)
    profile.spend(["main"], 5)
    profile.add("warnings", text="3 stacks are broken")
    last = profile.save(folder).view().splitlines()[-3:]
    for line, words in zip(last, ["killed by SIGSEGV", "3 stacks are broken", "few samples (5)"]):
        assert line.startswith("warning: ") and words in line


@pytest.mark.parametrize("samples", [0, 5])
def test_few_samples_are_warned_of_in_the_summary_and_wherever_cpu_is_shown(folder, samples):
    crafted = Crafted()
    crafted.measure("heap", ["main"], allocs=3, alloc_bytes=300)
    crafted.spend(["main"], samples)
    profile = crafted.save(folder)
    warning = f"few samples ({samples})"
    assert warning in profile.view() and profile.warns(warning)
    for view in ("--text", "--allocations", "--tree"):
        assert (warning in profile.view(view)) == (samples > 0), view
    assert warning not in profile.view("--gc-stats")


def columns(line):
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in line)


def test_the_summary_fits_whatever_the_profile_holds(folder):
    profile = Crafted("p" * 200)
    for i in range(1, 60):
        path = [Frame(f"{'字' * 90}{i}_{depth}", i, file="f" * 150) for depth in range(80)]
        profile.spend(path, i)
        profile.measure("heap", path, allocs=i << 50, alloc_bytes=i, live_blocks=i, live_bytes=i)
        profile.add("source_lines", file="f" * 150, line=i, text="call(); " * 60)
        profile.add("warnings", text=f"{i} " + "many words " * 20 + "w" * 300)
    saved = profile.save(folder, "n" * 200)
    lines = saved.view().splitlines()
    assert len(lines) == 40 and max(map(columns, lines)) <= 100
    for title in ("Time", "Your lines", "Allocations", "Live at exit", "warning:"):
        assert any(line.startswith(title) for line in lines)
    assert "more warnings" in lines[-1]
    assert saved.view("--text").count("warning:") == 59


def test_hostile_text_stays_text(folder):
    hostile = b'a;b\n\x1b[2J\xc2\x9b\xff"\\</script>\xe2\x80\xae%s%n 12'
    profile = Crafted(hostile)
    path = [Frame(hostile, file=hostile), Frame(hostile + b" 3", file=hostile)]
    profile.spend(path, 200)
    profile.measure("heap", path, allocs=1, live_bytes=1)
    profile.add("source_lines", file=hostile, line=1, text=hostile)
    profile.add("warnings", text=hostile)
    profile.add("threads", name=hostile, tid=8, thread_count=1)
    saved = profile.save(folder, "\x1b[31m.ecoprof")
    for view in [*VIEWS, ["--json", "--allocations"], ["--folded", "time"]]:
        text = zprof("view", *view, saved.path, text=False).stdout.decode()
        assert "%s%n" in text and not re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]", text)
    [(frames, value)] = saved.stacks("time")
    assert len(frames) == 2 and frames[1].endswith("%s%n 12_3") and value == 200_000
    assert saved.report()["program"] == 'a;b\n\x1b[2J\ufffd\ufffd"\\</script>\ufffd%s%n 12'


@pytest.mark.parametrize(
    "env, coloured", [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_a_terminal_gets_the_chip(folder, env, coloured):
    profile = Crafted().save(folder)
    reader, terminal = pty.openpty()
    done = zprof("view", profile.path, env={"TERM": "xterm", **env}, stdout=terminal)
    shown = os.read(reader, 4096).decode()
    os.close(reader)
    os.close(terminal)
    assert done.returncode == 0 and " PROFILE " in shown and ("\x1b[" in shown) == coloured
