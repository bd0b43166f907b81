"""The program is none the worse, wherever its threads are and whenever zprof is killed."""

import itertools
import signal
import time

import pytest
from attach.hosts import HERE, hosting
from harness import Profile, output_of
from live.support import eventually

pytestmark = pytest.mark.usefixtures("app")

EVERY_ROLE = "handles computes loads polls reads sleeps spawns forks masks".split()


def attach_briefly(host, **options):
    return host.zprof("attach", host.pid, "--for", "5ms", "--quiet", **options)


def test_200_attaches_to_a_busy_program(folder):
    with hosting(folder, *EVERY_ROLE) as host:
        for turn in range(200):
            done = attach_briefly(host)
            assert (done.returncode, done.stderr) == (0, ""), turn
        assert host.proc("maps").count("\n") < 1000
        assert host.profile().total("allocs", "handles")


@pytest.mark.parametrize("role", ["handles", "computes", "loads", "polls", "reads", "sleeps"])
def test_a_single_thread_is_borrowed_wherever_it_is(folder, role):
    for _ in range(3):
        with hosting(folder, role) as host:
            for _ in range(2):
                done = attach_briefly(host)
                assert done.returncode == 0, done.stderr


def test_a_timeout_keeps_what_is_left_of_it(folder):
    with hosting(folder, "times_out") as host:
        time.sleep(1.5)
        assert attach_briefly(host).returncode == 0
        assert 3 <= float(host.process.stdout.readline()) < 4.4


@pytest.mark.parametrize("role", ["computes", "reads", "sleeps"])
def test_zprof_is_killed_after_each_of_its_steps(folder, role):
    output_of(["gcc", "-shared", "-fPIC", HERE / "dies.c", "-o", "dies.so"], folder)
    for step in itertools.count(1):
        with hosting(folder, role) as host:
            done = attach_briefly(host, env={"LD_PRELOAD": "./dies.so", "DIES_AT": step})
            if done.returncode != -signal.SIGKILL:
                break
            if step % 4 == 0:
                done = attach_briefly(host)
                assert done.returncode == 0, (step, done.stderr)
    assert step > 50 and done.returncode == 0, done.stderr


@pytest.mark.parametrize("hz", [1000, 0])
def test_an_attachment_whose_zprof_is_gone_ends_itself(folder, hz):
    with hosting(folder, "allocates") as host:
        with host.attached("--hz", hz, "-o", "first.ecoprof") as tool:
            eventually(lambda: host.proc("timers"))
            tool.kill()
            tool.wait()
        eventually(lambda: not host.proc("timers") and "perf_event" not in host.proc("maps"))
        (left,) = folder.glob("*.rec")
        assert host.profile().total("allocs", "allocates")
        assert f"zprof finish {left}" in host.said
        host.output("finish", left, "-o", "left.ecoprof")
        assert Profile(folder / "left.ecoprof").total("allocs", "allocates")
