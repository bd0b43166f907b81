"""zprof run, allocations and finish, on programs that are already built."""

import fcntl
import json
import os
import pty
import shutil
import signal
import termios

import pytest
from harness import AS_NOBODY, ZPROF, Profile, output_of, public_prefix, run, start, zprof

pytestmark = pytest.mark.usefixtures("app")


def made(path):
    return Profile(path).total("allocs", "main", "make")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_input_output_arguments_and_status_are_the_programs(folder):
    done = zprof("run", "./app", "echo", "--help", "-o", "", "--", cwd=folder, input="text")
    assert (done.returncode, done.stdout) == (3, "<--help><-o><><-->text")
    assert done.stderr.startswith("[profile] app.ecoprof") and done.stderr.count("[profile]") == 1
    assert made(folder / "app.ecoprof") == 7
    assert names_in(folder) == ["app", "app.ecoprof"]


def test_dashes_may_part_the_program_from_its_arguments(folder):
    assert zprof("run", "./app", "--", "echo", "a", cwd=folder).stdout == "<a>"
    assert zprof("run", "--", "./app", "echo", "a", cwd=folder).stdout == "<a>"


@pytest.mark.parametrize("env", [{}, {"LD_PRELOAD": "libm.so.6"}, {"LD_PRELOAD": ""}])
def test_the_environment_is_unchanged(folder, env):
    assert output_of([ZPROF, "run", "--hz=99", "env"], folder, env) == output_of(["env"], env=env)


def test_an_ignored_sigchld_is_inherited_and_hides_no_status(folder):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    show = ["grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"]
    profiled = output_of([ZPROF, "run", *show], folder, preexec_fn=ignore)
    assert profiled == output_of(show, preexec_fn=ignore)
    assert zprof("run", "./app", "echo", cwd=folder, preexec_fn=ignore).returncode == 3


def test_output_names_the_profile(folder):
    (folder / "é x").mkdir()
    assert zprof("run", "-q", "--output=é x/%p.prof", "./app", cwd=folder).stderr == ""
    (path,) = (folder / "é x").iterdir()
    assert path.stem.isdigit() and made(path) == 7


def test_variables_stand_in_for_options(folder):
    env = {"ZPROF_OUTPUT": "named.ecoprof", "ZPROF_QUIET": 1}
    assert zprof("run", "./app", cwd=folder, env=env).stderr == ""
    off = zprof("run", "./app", cwd=folder, env={"ZPROF": "off"})
    assert (off.returncode, off.stderr) == (0, "")
    assert names_in(folder) == ["app", "named.ecoprof"]


def test_reports_for_programs_go_to_stdout_or_the_output(folder):
    printed = json.loads(output_of([ZPROF, "run", "--json", "./app"], folder))
    assert output_of([ZPROF, "run", "-o", "report.json", "./app"], folder) == ""
    saved = json.loads((folder / "report.json").read_text())
    assert printed["allocations"]["allocs"] == saved["allocations"]["allocs"] == 7
    assert output_of([ZPROF, "run", "--folded", "allocs", "./app"], folder) == "main;make 7\n"
    assert names_in(folder) == ["app", "app.ecoprof", "report.json"]


def test_allocations_prints_that_report(folder):
    done = zprof("allocations", "./app", cwd=folder)
    assert done.stderr == output_of([ZPROF, "view", "--allocations", "app.ecoprof"], folder)


def test_hz_reaches_the_agent(folder):
    busy = ["sh", "-c", "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done"]
    for hz, is_sampled in (("0", False), ("500", True)):
        report = json.loads(output_of([ZPROF, "run", "--json", "--hz", hz, *busy], folder))
        assert bool(report["samples"]) == is_sampled


def test_no_source_keeps_lines_out(folder):
    for options, is_kept in (([], True), (["--no-source"], False)):
        output_of([ZPROF, "run", *options, "./app"], folder)
        assert (b"malloc(40)" in (folder / "app.ecoprof").read_bytes()) == is_kept


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_to_zprof_ends_the_program_and_the_profile_is_written(folder, number):
    def obey():
        signal.signal(number, signal.SIG_DFL)

    with start([ZPROF, "run", "./app", "wait"], folder, preexec_fn=obey) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait() == -number
    assert made(folder / "app.ecoprof") == 7
    assert not Profile(folder / "app.ecoprof").report()["complete"]
    assert names_in(folder) == ["app", "app.ecoprof"]


def test_the_program_may_handle_a_signal_sent_to_zprof(folder):
    with start([ZPROF, "run", "./app", "catch"], folder) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        assert process.wait() == signal.SIGUSR1
    assert made(folder / "app.ecoprof") == 7


def test_ctrl_c_on_a_terminal_still_prints_the_summary(folder):
    def take_terminal():
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    keyboard, terminal = pty.openpty()
    command = [ZPROF, "run", "./app", "wait"]
    with start(command, folder, stdin=terminal, preexec_fn=take_terminal) as process:
        process.stdout.readline()
        os.write(keyboard, b"\x03")
        assert "[profile] app.ecoprof" in process.stderr.read()
        assert process.wait() == -signal.SIGINT
    os.close(keyboard)
    os.close(terminal)


def test_finish_waits_for_the_end_and_then_recovers_a_killed_run(folder):
    with start([ZPROF, "run", "./app", "wait"], folder) as process:
        process.stdout.readline()
        (recording,) = folder.glob("*.rec")
        early = zprof("finish", recording)
        assert early.returncode == 1 and "still recording" in early.stderr
        os.killpg(process.pid, signal.SIGKILL)
    with open(recording) as file:
        fcntl.flock(file, fcntl.LOCK_SH)  # granted once the program is gone
    assert zprof("finish", "-o", "nowhere/x", recording, cwd=folder).returncode == 1
    assert "[profile] app.ecoprof" in zprof("finish", recording, cwd=folder).stderr
    assert made(folder / "app.ecoprof") == 7
    assert names_in(folder) == ["app", "app.ecoprof"]


@pytest.mark.parametrize("name", ["app", "missing.rec", "."])
def test_finish_refuses_what_is_no_recording(folder, name):
    done = zprof("finish", name, cwd=folder)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert names_in(folder) == ["app"]


def test_a_deleted_binary_is_still_symbolized(folder):
    output_of([ZPROF, "run", "./app", "delete"], folder)
    assert names_in(folder) == ["app.ecoprof"] and made(folder / "app.ecoprof") == 7


def test_the_profile_from_before_an_exec_is_reported(folder):
    done = zprof("run", "./app", "exec", "sh", "-c", "exit 4", cwd=folder)
    assert done.returncode == 4
    assert "[profile] app.ecoprof" in done.stderr and "add --children" in done.stderr
    assert names_in(folder) == ["app", "app.ecoprof"] and made(folder / "app.ecoprof") == 7


def test_a_program_that_executes_itself_is_summarized_once(folder, known_source):
    output_of([ZPROF, "cc", "--profile", known_source, "-o", "app"], folder)
    assert zprof("run", "./app", "exec", "./app", cwd=folder).stderr.count("[profile]") == 1
    (before_exec,) = Profile(folder / "app.ecoprof").children()
    assert made(before_exec.path) == made(folder / "app.ecoprof") == 7


def test_children_follows_an_exec_and_reports_the_last_program(folder):
    output_of([ZPROF, "run", "--children", "env", "./app"], folder)
    assert made(folder / "env.ecoprof") == 7


def test_a_summary_that_cannot_be_printed_does_not_change_the_status(folder):
    with open("/dev/full", "w") as full:
        assert zprof("run", "./app", cwd=folder, stderr=full).returncode == 0
    assert made(folder / "app.ecoprof") == 7


def test_runs_that_share_a_folder_keep_to_their_own_recordings(folder):
    with start([ZPROF, "run", "-o", "first.ecoprof", "./app", "wait"], folder) as first:
        first.stdout.readline()
        with start([ZPROF, "run", "./app", "wait"], folder) as second:
            pid = int(second.stdout.readline())
            second.send_signal(signal.SIGSTOP)
            os.waitpid(second.pid, os.WUNTRACED)
            os.kill(pid, signal.SIGKILL)
            with open(folder / f"app.ecoprof.{pid}.rec") as recording:
                fcntl.flock(recording, fcntl.LOCK_SH)  # granted once the program is gone
            first.terminate()
            first.wait()
            assert not (folder / "app.ecoprof").exists()
            second.send_signal(signal.SIGCONT)
            assert second.wait() == -signal.SIGKILL
    assert names_in(folder) == ["app", "app.ecoprof", "first.ecoprof"]


def test_a_killed_childs_recording_is_finished(folder):
    done = zprof("run", "./app", "lose-child", cwd=folder)
    (child,) = Profile(folder / "app.ecoprof").children()
    assert child.total("allocs", "make") == 7 and child.path.name in done.stderr
    assert list(folder.glob("*.rec")) == []


def test_children_follows_what_a_script_starts(folder):
    (folder / "job").write_text("#!/bin/sh\n./app\nexit 0\n")
    (folder / "job").chmod(0o755)
    output_of([ZPROF, "run", "./job"], folder)
    assert Profile(folder / "job.ecoprof").children("app") == []
    output_of([ZPROF, "run", "--children", "./job"], folder)
    (child,) = Profile(folder / "job.ecoprof").children("app")
    assert made(child.path) == 7


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_program_with_addresssanitizer_runs(folder, known_source, compiler):
    output_of([compiler, "-g", "-fsanitize=address", known_source, "-o", "app"], folder)
    done = zprof("run", "./app", "echo", "a", cwd=folder, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert (done.returncode, done.stdout) == (3, "<a>"), done.stderr
    profile = Profile(folder / "app.ecoprof")
    assert profile.warns("anitizer") or profile.total("allocs", "make") == 7


def assert_refused(done, advice):
    """The program, which would echo, did not run."""
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("\n") == 1 and advice in done.stderr


@pytest.mark.parametrize(
    "output, advice",
    [
        ("nowhere/x.ecoprof", "No such file"),
        ("nowhere/x.json", "No such file"),
        (".", "Is a directory"),
        ("app", "app is not a profile"),
        ("pipe", "pipe is not a profile"),
    ],
)
def test_a_bad_output_is_refused_before_the_run(folder, output, advice):
    os.mkfifo(folder / "pipe")
    assert_refused(zprof("run", "-o", output, "./app", "echo", "a", cwd=folder), advice)


def test_a_read_only_folder_is_refused_before_the_run(folder):
    folder.chmod(0o555)
    done = run([*AS_NOBODY, public_prefix() / "bin/zprof", "run", "./app", "echo", "a"], folder)
    folder.chmod(0o777)
    assert_refused(done, "cannot write app.ecoprof: Permission denied")


@pytest.mark.parametrize(
    "damage, advice",
    [
        (lambda elf: elf[:18] + b"\xb7\0" + elf[20:], "an aarch64 program, and this machine is"),
        (lambda elf: elf[:18] + b"\xf3\0" + elf[20:], "not an x86-64 or aarch64 program"),
        (lambda elf: elf[:100], "not a whole program"),
        (lambda elf: elf[:32] + b"\xff" * 8 + elf[40:], "not a whole program"),
        (lambda elf: b"MZ" + elf[2:], "not a Linux program"),
        (lambda elf: b"", "is not a program"),
        (lambda elf: b"#!/no/such/shell\n", "its interpreter"),
    ],
)
def test_a_file_that_cannot_run_leaves_the_earlier_profile(folder, app, damage, advice):
    (folder / "app.ecoprof").write_text("earlier")
    app.write_bytes(damage(app.read_bytes()))
    assert_refused(zprof("run", "./app", cwd=folder), advice)
    assert (folder / "app.ecoprof").read_text() == "earlier"


@pytest.mark.parametrize(
    "name, advice",
    [
        ("./missing", "No such file"),
        ("app", "did you mean ./app?"),
        ("/tmp", "no CMakeLists.txt"),
        ("./data", "not executable"),
        ("old.ecoprof", "zprof view old.ecoprof"),
    ],
)
def test_a_name_that_is_no_program_is_explained(folder, name, advice):
    (folder / "data").touch()
    (folder / "old.ecoprof").touch()
    assert_refused(zprof("run", name, cwd=folder), advice)


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_a_static_program_is_told_how_to_link(folder, known_source, flag):
    output_of(["gcc", flag, known_source, "-o", "app"], folder)
    assert_refused(zprof("run", "./app", "echo", "a", cwd=folder), "zprof cc --profile -static")


def test_a_setuid_program_is_refused(folder):
    tool = public_prefix() / "bin/zprof"
    done = run([*AS_NOBODY, tool, "run", shutil.which("mount"), "--version"], folder)
    assert_refused(done, "gains privileges")


def test_a_program_that_the_loader_rejects_does_not_pass_off_an_old_profile(folder, app):
    output_of([ZPROF, "run", "./app"], folder)
    app.write_bytes(app.read_bytes().replace(b"libc.so.6", b"libq.so.6"))
    done = zprof("run", "./app", cwd=folder)
    assert done.returncode == 127
    assert "no profile was written" in done.stderr and "[profile]" not in done.stderr
    assert made(folder / "app.ecoprof") == 7
