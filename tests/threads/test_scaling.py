"""What the summary says of threads, and when it says nothing, from made-up figures."""

import pytest

from harness import ROOT, Profile
from harness.crafted import Crafted, library

MS = 10**6
LEADS = ("Cores are short", "Uneven work", "Blocked threads")


def thread(job, running, ready=0, blocked=0, start=0, inside=()):
    times = {"running_ns": running, "ready_ns": ready, "blocked_ns": blocked, "start_ns": start}
    return [job, *inside], {name: ms * MS for name, ms in times.items()}


def one_second(folder, threads, **facts):
    profile = Crafted()
    for number, (path, times) in enumerate([thread("main", 1, blocked=999), *threads], 1):
        if number > 1:
            profile.add("threads", name="app", tid=number, thread_count=1)
        profile.add("schedule", thread=number, **times)
        profile.spend([library("start"), *path], times["running_ns"] // MS, number)
    for name, value in {"cores": 8, **facts}.items():
        profile.add("facts", name=name, value=value)
    return profile.save(folder)


def summary_of(profile):
    return " ".join(profile.view().split())


@pytest.mark.parametrize(
    "threads, facts, said",
    [
        (
            [thread("work", 500, 500)] * 4,
            {"cores": 2},
            "Cores are short: 4 busy threads ran for 2.00 s and waited 2.00 s for a core; the "
            "process may use only 2 cores. See --threads.",
        ),
        ([thread("work", 100, 900)] * 4, {"cores": 2}, "Cores are short|other work took much"),
        ([thread("work", 375, 625)] * 4, {"quota_millicores": 1500}, "Cores|quota of 1.5 cores."),
        ([thread("work", 500, 500)] * 4, {}, "Cores are short|other work ran on the same cores"),
        (
            [thread("work", 1000), *[thread("work", 200)] * 3],
            {},
            "Uneven work: of 4 threads with the same job, one ran for 1.00 s and another for "
            "200 ms; an even share is 400 ms.",
        ),
        ([thread("work", 250, blocked=750)] * 4, {}, "Blocked threads|75.0%|Run with --waits"),
    ],
)
def test_it_names_the_cause(folder, threads, facts, said):
    summary = summary_of(one_second(folder, threads, **facts))
    assert [part for part in said.split("|") if part not in summary] == [], summary
    assert sum(lead in summary for lead in LEADS) == 1


@pytest.mark.parametrize(
    "threads",
    [
        pytest.param([thread("work", 990, 10)] * 4, id="even"),
        pytest.param([thread("loop", 950), *[thread("flush", 2, 1, 997)] * 4], id="idle helpers"),
        pytest.param([thread("serve", 40, 5, 955), thread("serve", 1, 0, 999)], id="idle pool"),
        pytest.param(
            [thread("serve", 300, blocked=700, inside=[library("epoll_wait")])] * 4, id="server"
        ),
        pytest.param([thread("read", 900), thread("write", 300, 0, 700)], id="pipeline"),
        pytest.param(
            [thread("run", 950, inside=["pack"]), thread("run", 50, 0, 950, inside=["save"])],
            id="two jobs from one entry",
        ),
        pytest.param([thread("job", 100), thread("job", 900, start=100)], id="one by one"),
        pytest.param([thread("work", 500, 500), thread("log", 1, 1, 998)], id="one busy thread"),
    ],
)
def test_it_is_quiet_about_ordinary_programs(folder, threads):
    summary = summary_of(one_second(folder, threads))
    assert "Time:" in summary and not [lead for lead in LEADS if lead in summary], summary


def test_the_table_has_each_state(folder):
    profile = one_second(folder, [thread("work", 500, 300, 100, start=100)])
    assert "500 ms 55.6% 300 ms 100 ms 100 ms 2 app work" in " ".join(
        profile.view("--threads").split()
    )
    assert profile.report("--threads")["schedule"]["mean_at_once"] == pytest.approx(0.501)


def test_an_older_profile_says_what_it_lacks():
    old = Profile(ROOT / "tests/samples/version1.ecoprof")
    assert "This profile lacks time without a core" in old.view("--threads")
    assert {row["ready_us"] for row in old.report("--threads")["schedule"]["threads"]} == {None}
