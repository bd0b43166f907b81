"""The program keeps its streams, arguments and environment, and the variables do what they say."""

import os

import pytest
from harness import Profile

SOURCE = r"""
#include <sys/prctl.h>
FRAME void work(void) { CHURN(100, 8); }
int main(int argc, char **argv) {
    work();
    if (argc == 2 && strcmp(argv[1], "describe") == 0) {
        for (char **entry = environ; *entry; entry++) puts(*entry);
        return system("ls /proc/self/fd; grep -E '^(Sig(Blk|Ign|Pnd)|Umask)' /proc/self/status");
    }
    if (argc == 2 && strcmp(argv[1], "name") == 0) {
        char name[16];
        prctl(PR_GET_NAME, name);
        return printf("%s %s\n", argv[0], name) < 0;
    }
    for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
    for (int letter; (letter = getchar()) != EOF;) putchar(letter);
    REQUIRE(chdir("/") == 0);
}
"""


def test_arguments_and_input_arrive_whole(app):
    done = app.run_unchanged("a b", "", "--quiet", "é", input="line\n")
    assert done.stdout == "[a b][][--quiet][é]line\n"


def test_its_name_is_its_own(app):
    assert app.run("name").stdout == "./app app\n"


@pytest.mark.parametrize("env", [{}, {"LD_PRELOAD": "libm.so.6"}, {"LD_PRELOAD": ""}])
def test_its_children_inherit_nothing_from_zprof(app, env):
    plain, profiled = app.run_plain("describe", env=env), app.run("describe", env=env)
    assert sorted(profiled.stdout.splitlines()) == sorted(plain.stdout.splitlines())
    assert [path.name for path in app.folder.glob("*.ecoprof")] == ["app.ecoprof"]


def test_it_works_with_an_empty_environment(app):
    assert app.profile(via=["env", "-i"]).total("allocs", "work") == 100


def test_a_reader_that_left_does_not_change_the_status(app):
    reader, writer = os.pipe()
    os.close(reader)
    done = app.run(stderr=writer)
    os.close(writer)
    assert done.returncode == 0
    assert Profile(app.folder / "app.ecoprof").total("allocs", "work") == 100


def test_off_records_nothing(app):
    done = app.run_unchanged(env={"ZPROF": "off"})
    assert sorted(os.listdir(app.folder)) == ["app", "plain"]
    assert "[profile]" not in done.stderr


def test_quiet_prints_nothing(app):
    assert app.run_unchanged(env={"ZPROF_QUIET": "1"}).stderr == ""
    assert Profile(app.folder / "app.ecoprof").total("allocs", "work") == 100


def test_the_output_is_resolved_at_the_start(app):
    (app.folder / "föl der").mkdir()
    app.run_unchanged(env={"ZPROF_OUTPUT": "föl der/run-%p.ecoprof"})
    [path] = (app.folder / "föl der").iterdir()
    assert path.stem.removeprefix("run-").isdigit()
    assert Profile(path).total("allocs", "work") == 100


@pytest.mark.parametrize("built", ["plugin"], indirect=True)
@pytest.mark.parametrize("value", ["fast", "-5", "99999999999999999999"])
def test_a_bad_setting_is_named_and_the_program_runs(app, value):
    assert "ZPROF_HZ" in app.run_unchanged(env={"ZPROF_HZ": value}).stderr
