"""SIGKILL at any instant leaves a recording whose totals agree with each other."""

import random
import time
from pathlib import Path

import pytest
from harness import Profile, build, start

KILLS = 200
BUSY_THREADS = 3
BLOCK_BYTES = 64


@pytest.fixture
def busy(folder):
    return build(folder, Path(__file__).with_name("busy.c"))


def check_consistent(profile):
    report = profile.report()
    totals = report["allocations"]
    assert report["complete"] is False
    assert profile.total("live-bytes", "main", "marker") == 1000 * 100
    assert profile.total("allocs") == totals["allocs"]
    assert profile.total("live-bytes") == totals["live_bytes"]
    assert totals["reallocs"] <= totals["allocs"]
    assert totals["frees"] <= totals["allocs"]
    assert totals["live_bytes"] <= totals["bytes"]
    # A thread that was stopped inside a reallocation may show both blocks.
    assert profile.total("live-bytes", "descends") <= BUSY_THREADS * 2 * BLOCK_BYTES


def test_kills_at_random_moments(busy):
    moments = random.Random(1)
    for _ in range(KILLS):
        with start(busy.command, busy.folder) as process:
            assert process.stdout.readline() == "ready\n"
            time.sleep(moments.expovariate(1 / 0.004))
            process.kill()
            process.wait()
        profile = Profile(busy.folder / "app.ecoprof")
        check_consistent(profile)
        profile.path.unlink()
    assert not list(busy.folder.glob("*.rec"))


def test_kills_during_start_up_do_not_spoil_the_next_run(busy):
    for step in range(40):
        with start(busy.command, busy.folder):
            time.sleep(step * 0.0001)
    with start(busy.command, busy.folder) as process:
        assert process.stdout.readline() == "ready\n"
    check_consistent(Profile(busy.folder / "app.ecoprof"))
