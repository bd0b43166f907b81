"""Old slices are merged, which loses no count, whenever the program is killed."""

import subprocess
import time

import pytest
from harness import ROOT, Profile, build, start

PATHS, STEPS = 20, 3000
NO_TICKS = {"ZPROF_HZ": "0"}


@pytest.fixture(scope="module")
def built(module_folder):
    return build(module_folder, ROOT / "tests/bench/workloads/week.c", "cc", flags=["-static"])


def allocs(profile, *options):
    return profile.given(*options).total("allocs", "descend")


def test_a_week_keeps_its_last_minute_to_the_second(app):
    halfway_kb, end_kb = map(int, app.run(PATHS, STEPS, 140, env=NO_TICKS).stdout.split())
    assert end_kb - halfway_kb < 500
    profile = Profile(app.folder / "app.ecoprof")
    assert allocs(profile, "--to", "3d") + allocs(profile, "--from", "3d") == PATHS * (STEPS + 140)
    assert abs(profile.report("--to", "1d")["range"]["to_us"] / 86400e6 - 1) < 0.05
    for second in (60, 31, 2):
        assert (
            allocs(profile, "--from", f"-{second}.25s", "--to", f"-{second - 1}.25s") == 2 * PATHS
        )


def test_a_full_history_takes_no_more_room_for_ten_times_the_slices(app):
    sizes = []
    for steps in (STEPS // 2, 5 * STEPS):
        app.run(PATHS, steps, 0, env=NO_TICKS)
        profile = Profile(app.folder / "app.ecoprof")
        assert allocs(profile) == PATHS * steps
        sizes.append(profile.path.stat().st_size)
    assert sizes[1] <= 1.2 * sizes[0]


@pytest.mark.parametrize("delay_s", [0, 0.003, 0.011, 0.02, 0.05])
def test_a_kill_among_merges_leaves_a_sound_history(app, delay_s):
    command = [*app.command, PATHS, STEPS, 0, "forever"]
    with start(command, app.folder, NO_TICKS, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(delay_s)
        process.kill()
    profile = Profile(app.folder / "app.ecoprof")
    end_us = profile.report("--to", "1d")["range"]["to_us"]
    rounds = end_us / ((7 * 86400e6 - 70e6) / STEPS)
    assert abs(allocs(profile, "--to", "1d") / PATHS - rounds) <= 1
    assert not profile.warns("damaged")
