"""However a program ends, its profile holds all that it did and says how it ended."""

import os
import signal
from pathlib import Path

import pytest
from harness import Profile, start, zprof

SOURCE = Path(__file__).with_name("endings.c")
NO_CORE = ["prlimit", "--core=0"]


@pytest.mark.parametrize(
    "ending, later_allocs",
    [
        ("return", 0),
        ("exit", 0),
        ("_exit", 0),
        ("_Exit", 0),
        ("quick_exit", 500),
        ("exit_in_thread", 0),
        ("exit_in_handler", 0),
        ("last_thread", 500),
        ("exec_failing", 500),
    ],
)
def test_an_exit_leaves_a_complete_profile_and_nothing_else(app, ending, later_allocs):
    done = app.run_unchanged(ending)
    assert sorted(os.listdir(app.folder)) == ["app", "app.ecoprof", "plain"]
    assert done.stderr.count("[profile]") == 1
    profile = Profile(app.folder / "app.ecoprof")
    assert profile.total("allocs", "main", "work") == 1000
    assert profile.total("allocs", "afterwards") == later_allocs
    assert profile.report()["complete"] is True


def test_what_came_before_an_exec_is_kept(app):
    profile = app.profile("exec")
    assert profile.total("allocs", "main", "work") == 1000
    assert "exec" in profile.view()
    assert not list(app.folder.glob("sh.*"))


@pytest.mark.parametrize("built", ["plugin", "cc"], indirect=True)
@pytest.mark.parametrize("ending", ["exec_self", "exec_alias"])
def test_a_program_that_executes_itself_has_two_profiles(app, ending):
    last = app.profile(ending)
    counts = [
        (profile.total("allocs", "work"), profile.total("allocs", "afterwards"))
        for profile in (last, *last.children())
    ]
    assert sorted(counts) == [(0, 500), (1000, 0)]


def check_cut_short(app, number):
    profile = Profile(app.folder / "app.ecoprof")
    assert profile.total("allocs", "main", "work") == 1000
    assert profile.report()["complete"] is False
    assert profile.report()["warnings"]
    if app.route == "preload":  # only a parent can know the signal
        names = (signal.Signals(number).name, signal.strsignal(number))
        assert any(name in profile.view() for name in names)
    assert not list(app.folder.glob("*.rec"))


@pytest.mark.parametrize(
    "ending, number",
    [
        ("abort", signal.SIGABRT),
        ("crash", signal.SIGSEGV),
        ("stack_overflow", signal.SIGSEGV),
        ("sigterm", signal.SIGTERM),
        ("sigkill", signal.SIGKILL),
    ],
)
def test_a_fatal_signal_loses_nothing(app, ending, number):
    assert app.run_unchanged(ending, via=NO_CORE).returncode in (-number, 128 + number)
    check_cut_short(app, number)


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_ctrl_c_and_kill_reach_the_program(app, send, number):
    with start(["env", "--default-signal", *app.command, "waits"], app.folder) as process:
        assert "ready\n" in process.stdout
        send(process.pid, number)
        assert process.wait() in (-number, 128 + number)
    check_cut_short(app, number)


@pytest.mark.parametrize("built", ["plugin"], indirect=True)
def test_a_killed_run_is_not_hidden_by_an_older_profile(app):
    app.run()
    app.run("sigkill")
    done = zprof("view", "--folded", "allocs", "app.ecoprof", cwd=app.folder)
    assert "main;work 1000\n" in done.stdout
    assert "afterwards" not in done.stdout
    assert "recording" in done.stderr
