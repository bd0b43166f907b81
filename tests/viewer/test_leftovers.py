"""zprof view on the files of real runs: a whole profile, and what a killed process leaves."""

import signal

import pytest
from harness import ROOT, Profile, build, output_of, start, zprof

PROGRAM = """
#include <signal.h>
#include <stdio.h>
#include <string.h>
FRAME void work(int count) { CHURN(count, 8); }
int main(int argc, char **argv) {
    work(atoi(argv[1]));
    if (argc > 2 && !strcmp(argv[2], "wait")) puts("ready"), fflush(stdout), getchar();
    if (argc > 2) raise(SIGKILL);
}
"""


@pytest.fixture(scope="module")
def built(module_folder):
    return build(module_folder, PROGRAM)


def view(app, *arguments):
    done = zprof("view", "--folded", "allocs", "--focus", "^work$", *arguments, cwd=app.folder)
    assert done.returncode == 0, done.stderr
    return done


def test_protoc_reads_a_real_profile(app):
    app.run(5)
    command = ["protoc", "--decode=ecoprof.wire.Profile", "ecoprof.proto"]
    data = (app.folder / "app.ecoprof").read_bytes()
    text = output_of(command, ROOT / "format", input=data, text=False).decode()
    assert 'magic: "ecoprof"' in text and 'texts: "work"' in text and 'table: "heap"' in text


@pytest.mark.parametrize("name", [[], ["app.ecoprof"]])
def test_a_killed_run_replaces_an_older_profile(app, name):
    app.run(5)
    assert app.run(7, "die").returncode == -signal.SIGKILL
    done = view(app, *name)
    assert done.stdout == "main;work 7\n" and "finished its recording" in done.stderr
    assert not list(app.folder.glob("*.rec"))
    assert view(app, "app.ecoprof").stderr == ""
    assert Profile(app.folder / "app.ecoprof").warns("cut short")


def test_earlier_killed_runs_are_kept_beside_a_newer_profile(app):
    app.run(3, "die")
    app.run(4, "die")
    app.run(5)
    assert view(app, "app.ecoprof").stdout == "main;work 5\n"
    kept = Profile(app.folder / "app.ecoprof").children()
    assert sorted(profile.total("allocs", "work") for profile in kept) == [3, 4]


def test_a_running_program_is_read_and_left_alone(app):
    with start([*app.command, 6, "wait"], app.folder) as process:
        assert process.stdout.readline() == "ready\n"
        assert view(app, "app.ecoprof").stdout == "main;work 6\n"
        assert len(list(app.folder.glob("*.rec"))) == 1
        assert not (app.folder / "app.ecoprof").exists()
