"""Where the agent cannot be loaded, zprof says why, changes nothing, and can still give time."""

import os
import signal

import pytest
from attach.hosts import HERE, OWN_ALLOCATOR, filtered, hosting
from harness import AS_NOBODY, ZPROF, build, output_of, public_prefix, run, start, zprof
from live.support import eventually

pytestmark = pytest.mark.usefixtures("app")


def require_refusal(host, *reasons, tool=(ZPROF,)):
    before = host.state()
    done = run([*tool, "attach", host.pid], host.folder)
    assert done.returncode == 1 and all(reason in done.stderr for reason in reasons), done.stderr
    assert host.state() == before
    assert not list(host.folder.glob("*.ecoprof*"))


def require_time(host, *options, **more):
    profile = host.profile(*options, cpu_ms=200, **more)
    assert profile.total("time", "main", "plays") > 100_000
    assert profile.warns("sampled from outside")


def test_bad_words():
    assert "is not a pid" in zprof("attach", "nginx").stderr
    assert "there is no process" in zprof("attach", 2**22 + 1).stderr
    assert "--for cannot be" in zprof("attach", 2**22 + 1, "--for", "soon").stderr
    assert "each child" in zprof("attach", 2**22 + 1, "--children").stderr


def test_stopped(folder):
    with hosting(folder, "reads") as host:
        os.kill(host.pid, signal.SIGSTOP)
        eventually(lambda: "(stopped)" in host.proc("status"))
        require_refusal(host, "is stopped", "kill -CONT")
        assert "(stopped)" in host.proc("status")
        os.kill(host.pid, signal.SIGCONT)


def test_traced(folder):
    with hosting(folder, "reads") as host, start(["strace", "-p", host.pid]) as tracer:
        assert "attached" in tracer.stderr.readline()
        require_refusal(host, f"traced by strace (pid {tracer.pid})")


def test_static(folder):
    flags = ["-static", "-lm", "-fno-omit-frame-pointer"]
    build(folder, HERE / "host.c", "preload", clang="gcc", flags=flags)
    with hosting(folder, "computes") as host:
        require_refusal(host, "statically linked", "--time-only")
        require_time(host, "--time-only")


def test_musl(folder):
    source = '#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf("%d\\n", getpid());'
    (folder / "app.c").write_text(source + "fflush(stdout); return getchar() != EOF; }")
    output_of(["musl-gcc", "app.c", "-o", "app"], folder)
    with hosting(folder) as host:
        require_refusal(host, "musl", "--time-only")


def test_started_with_zprof(folder):
    with hosting(folder, "reads", via=[ZPROF, "run", "-o", "run.out"]) as host:
        require_refusal(host, "profiled already", "zprof top")


def test_strict_seccomp(folder):
    with hosting(folder, "is_strict") as host:
        eventually(lambda: "Seccomp:\t1" in host.proc("status"))
        require_refusal(host, "strict mode", "--time-only")


def test_an_allocator_in_the_executable_of_a_program_that_never_waits(folder):
    source = """#include <sys/prctl.h>
        static volatile sig_atomic_t is_done;
        static void on_input(int number) { is_done = number; }
        int main(void) {
            prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
            signal(SIGIO, on_input), fcntl(0, F_SETOWN, getpid()), fcntl(0, F_SETFL, O_ASYNC);
            printf("%d\\n", getpid()), fflush(stdout);
            while (!is_done) CHURN(1000, 8);
        }"""
    build(folder, source, "preload", clang="gcc", flags=OWN_ALLOCATOR)
    with hosting(folder) as host:
        host.let_run(10)
        require_refusal(host, "allocator in its executable", "--time-only")


def test_closed_to_the_user(folder):
    source = """#include <sys/prctl.h>
        int main(void) {
            prctl(PR_SET_DUMPABLE, 0);
            printf("%d\\n", getpid()), fflush(stdout), getchar();
        }"""
    build(folder, source, "preload", clang="gcc")
    with hosting(folder) as host:
        done = run([*AS_NOBODY, public_prefix() / "bin/zprof", "attach", host.pid], "/tmp")
        assert done.returncode == 1 and "as root" in done.stderr, done.stderr
        assert ("another user (root)" if AS_NOBODY else "undumpable") in done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two other users")
def test_another_ordinary_users(folder):
    stranger = ["setpriv", "--reuid=65533", "--regid=65533", "--clear-groups"]
    with hosting(folder, "reads", via=stranger) as host:
        tool = [*AS_NOBODY, public_prefix() / "bin/zprof"]
        require_refusal(host, "another user", "as root", tool=tool)


def test_a_filter_that_would_kill(folder):
    with hosting(folder, "computes", via=filtered(folder, "kill", "timer_create")) as host:
        require_refusal(host, "seccomp", "timer_create" if os.geteuid() == 0 else "cannot read")
        require_time(host, "--time-only")


@pytest.mark.parametrize("action", ["kill", "refuse"])
def test_a_filter_against_perf_events_alone_is_worked_around(folder, action):
    via = filtered(folder, action, "perf_event_open")
    with hosting(folder, "computes", via=via) as host:
        # Only root can read a filter. Another user's zprof must run under the same one.
        profile = host.profile(cpu_ms=200, via=[] if os.geteuid() == 0 else via)
        assert profile.total("time", "computes") > 100_000 and profile.warns("kernel's tick")


def test_without_ptrace_perf_events_still_give_time(folder):
    with hosting(folder, "computes") as host:
        before = host.state()
        require_time(host, via=filtered(folder, "refuse", "ptrace"))
        assert "ptrace" in host.said and "only time" in host.said
        assert host.state() == before


def test_without_either_it_says_so(folder):
    tool = [*filtered(folder, "refuse", "ptrace"), *filtered(folder, "refuse", "perf_event_open")]
    with hosting(folder, "reads") as host:
        require_refusal(host, "ptrace", "is refused", tool=[*tool, ZPROF])


@pytest.mark.parametrize("role", ["stays_in_handler", "stays_on_fiber", "writes"])
def test_a_thread_that_is_never_safe_is_left_alone(folder, role):
    with hosting(folder, role) as host:
        eventually(lambda: "(sleeping)" in host.proc("status"))
        require_refusal(host, "came to a safe place")
        if role == "writes":
            assert len(host.process.stdout.read()) == 1 << 20
