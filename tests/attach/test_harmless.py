"""The program is none the worse, wherever its threads are and whenever zprof is killed."""

import itertools
import re
import signal
import time

import pytest
from attach.hosts import HERE, hosting
from harness import Profile, output_of, start
from live.support import eventually

pytestmark = pytest.mark.usefixtures("app")

EVERY_ROLE = "handles computes loads polls reads sleeps spawns forks masks".split()


def attach_briefly(host, **options):
    return host.zprof("attach", host.pid, "--for", "5ms", "--quiet", **options)


def test_200_attaches_to_a_busy_program(folder):
    with hosting(folder, *EVERY_ROLE) as host:
        host.await_sleep(EVERY_ROLE.index("polls"))
        for turn in range(200):
            done = attach_briefly(host)
            assert host.process.poll() is None, host.process.stdout.read()
            assert (done.returncode, done.stderr) == (0, ""), turn
            (folder / "app.ecoprof").unlink()  # replacing a file waits for the disk
        assert host.proc("maps").count("\n") < 1000
        assert host.profile().total("allocs", "handles")


@pytest.mark.parametrize("role", ["handles", "computes", "loads", "polls", "reads", "sleeps"])
def test_a_single_thread_is_borrowed_wherever_it_is(folder, role):
    for _ in range(3):
        with hosting(folder, role) as host:
            for _ in range(2):
                done = attach_briefly(host)
                assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "roles", ["polls forks_nonstop", "forks_nonstop polls_for_an_hour", "is_signalled polls polls"]
)
def test_an_ignored_signal_ends_no_other_threads_wait(folder, roles):
    roles = roles.split()
    with hosting(folder, *roles) as host:
        host.await_sleep(*(i for i, role in enumerate(roles) if role.startswith("polls")))
        eventually(lambda: "forks_nonstop" not in roles or host.proc("stat").split()[10] != "0")
        for _ in range(10):
            done = attach_briefly(host)
            assert done.returncode == 0, done.stderr


def test_a_pending_dlerror_is_kept(folder):
    with hosting(folder, "keeps_dlerror") as host:
        host.await_sleep(0)
        assert attach_briefly(host).returncode == 0


def test_a_second_mapping_of_libc_or_the_agent_is_not_taken_for_it(folder):
    with hosting(folder, "mirrors") as host:
        eventually(lambda: len(re.findall(r" 00000000 .*/libc.so", host.proc("maps"))) == 2)
        for _ in range(2):
            with host.attached():
                agents = r" 00000000 .*/libzprof-attached"
                eventually(lambda: len(re.findall(agents, host.proc("maps"))) >= 2)


def test_nothing_is_loaded_in_a_handler_that_blocks_nothing(folder):
    with hosting(folder, "defers_nothing") as host:
        host.await_sleep(0)
        done = attach_briefly(host)
        assert done.returncode == 0 or "came to a safe place" in done.stderr, done.stderr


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


def test_threads_do_not_wait_for_a_history_that_has_ended(folder):
    with hosting(folder, "sleeps", "leaks", "computes") as host:
        with host.attached() as tool:
            host.let_run(100)
            tool.kill()
            tool.wait()
        eventually(lambda: not host.proc("timers"))
        with start(["strace", "-e", "trace=sched_yield,clock_nanosleep", "-p", host.pid]) as tracer:
            calls = [tracer.stderr.readline() for _ in range(8)]
        assert "clock_nanosleep" in calls[-1] and "sched_yield" not in "".join(calls)
