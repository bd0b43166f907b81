"""Commands to a running process leave it unharmed, whatever state it or they are in."""

import concurrent.futures
import os
import re
import signal
import threading

import pytest
from harness import AS_NOBODY, ROOT, ZPROF, build, output_of, public_prefix, run, start, zprof
from live.support import HERE, allocs_of, eventually, running

COMMANDS = [["top", "--once"], ["snapshot"], ["console"], ["view", "--pid"], ["ui", "--pid"]]


def assert_refused(done, pattern, status=1):
    assert done.returncode == status, done.stderr
    assert re.fullmatch(f"zprof: .*{pattern}.*\n", done.stderr), done.stderr


def wait_for_state(pid, letter):
    def look():
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().split()[2] == letter

    eventually(look)


def test_blocking_calls_neither_fail_nor_end_early_nor_start_over(folder):
    """Commands come much faster than the timeouts, so a call that started over would not end."""
    app = build(folder, HERE / "sleeper.c")
    with start(app.command, folder) as sleeper:
        assert sleeper.stdout.readline() == "ready\n"
        with start([ZPROF, "console", sleeper.pid]) as console:
            verdicts = []
            reader = threading.Thread(
                target=lambda: verdicts.extend(iter(sleeper.stdout.readline, "done\n")), daemon=True
            )
            reader.start()
            print(file=sleeper.stdin, flush=True)

            def command_and_look():
                print("start", file=console.stdin, flush=True)
                assert "is recording" in console.stdout.readline()
                return not reader.is_alive()

            eventually(command_and_look, lambda: verdicts)
    assert len(verdicts) == 16 and all(line.startswith("ok") for line in verdicts), verdicts


@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: words[0])
def test_a_pid_that_will_not_do(command):
    with start(["cat"]) as plain:
        assert_refused(zprof(*command, plain.pid), f"run `zprof attach {plain.pid}` first")
    assert_refused(zprof(*command, plain.pid), f"there is no process {plain.pid}")


@pytest.mark.parametrize(
    "words, pattern",
    [
        (["top", "app"], "'app' is not a pid"),
        (["snapshot", "99999999999"], "is not a pid"),
        (["top", "1", "--interval", "soon"], "--interval cannot be 'soon'"),
        (["view", "--last", "1s"], "add --pid"),
        (["view", "--pid", "1", "app.ecoprof"], "not both"),
    ],
)
def test_wrong_usage(words, pattern):
    assert_refused(zprof(*words), pattern, status=2)


def test_another_users_process(subject):
    pid = subject.pid if AS_NOBODY else 1
    done = run([*AS_NOBODY, public_prefix() / "bin/zprof", "snapshot", pid])
    assert_refused(done, r"belongs to another user \(root\)")


def test_a_process_that_is_switched_off(app):
    with running(app, {"ZPROF": "off"}) as subject:
        assert_refused(subject.zprof("snapshot", subject.pid), "ZPROF=off")
        subject.end()


def test_a_deleted_recording(subject):
    next(subject.folder.glob("*.rec")).unlink()
    assert_refused(subject.zprof("top", subject.pid), "was deleted")


def test_a_stopped_process_can_be_read_but_not_commanded(subject):
    subject.tell("keep 3")
    os.kill(subject.pid, signal.SIGSTOP)
    wait_for_state(subject.pid, "T")
    assert_refused(subject.zprof("snapshot", subject.pid), "is stopped.*kill -CONT")
    report = subject.report()
    assert allocs_of(report, "keep_widget") == 3
    assert any("is stopped" in text for text in report["warnings"])


def test_a_command_that_is_not_taken_up_is_withdrawn(subject, mailbox):
    subject.tell("deaf")
    assert_refused(subject.zprof("console", subject.pid, input="stop"), "SIGURG blocked")
    assert mailbox("peek") == "0\n"
    subject.end()


def test_a_process_that_dies_midway(subject):
    with start([ZPROF, "console", subject.pid]) as console:
        print("status\nwait 1h\nsnapshot", file=console.stdin, flush=True)
        assert "is recording" in console.stdout.readline()
        subject.process.kill()
        errors = console.communicate()[1]
    assert console.returncode == 1
    assert errors.count("has ended; read its profile with `zprof view ") == 2


def test_several_viewers_take_turns(subject):
    subject.tell("keep 10")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        texts = list(pool.map(lambda n: subject.console(f"snapshot by{n}"), range(3)))
    assert all(f"(by{n}, " in text for n, text in enumerate(texts))
    uids = [re.search(r"Heap, snapshot (\d+)", text)[1] for text in texts]
    assert sorted(uids) == ["1", "2", "3"]
    subject.end()


@pytest.fixture
def mailbox(subject):
    tool = subject.folder / "mailbox"
    output_of(["clang", "-D_GNU_SOURCE", f"-I{ROOT}/runtime", HERE / "mailbox.c", "-o", tool])
    return lambda *words: output_of([tool, next(subject.folder.glob("*.rec")), *words])


def test_the_agent_trusts_nothing_in_a_command(subject, mailbox):
    unknown, snapshot, delete = 77, 3, 4
    assert mailbox("send", unknown) == "0\n"
    assert mailbox("send", delete) == "0\n"
    assert mailbox("send", snapshot) == "1\n"
    assert subject.report("--heap")["heap"]["title"] == "x" * 127
    subject.end()


def test_a_debugger_can_call_the_agent_in_place_of_the_signal(folder):
    source = """
        #include <dlfcn.h>
        int main(void) {
            int (*run)(void *, size_t) = dlsym(RTLD_DEFAULT, "zprof_control_run");
            REQUIRE(run && run(NULL, 0) == 0);
            const unsigned long urgent = 1ul << (SIGURG - 1);
            syscall(SYS_rt_sigprocmask, SIG_BLOCK, &urgent, NULL, sizeof urgent);
            dprintf(1, "%d\\n", getpid());
            while (!run(NULL, 0)) usleep(1000);
            return getchar() != EOF;
        }"""
    with running(build(folder, "#include <signal.h>\n#include <sys/syscall.h>\n" + source)) as host:
        assert "Heap, snapshot 1 (called" in host.console("snapshot called")
        host.end()
