"""The command line itself: help, the version, and what wrong usage is told."""

import re
import shlex

import pytest
from harness import ROOT, ZPROF, output_of, zprof


def commands():
    listing = output_of([ZPROF, "--help"]).split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def options_in_help(command):
    return re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", output_of([ZPROF, command, "--help"]), re.M)


def test_version():
    assert re.fullmatch(r"zprof \d+\.\d+\.\d+\n", output_of([ZPROF, "--version"]))


def test_no_command_prints_the_overview_as_an_error():
    done = zprof()
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == output_of([ZPROF, "--help"])


def test_every_command_has_help_with_examples_that_fits_100_columns():
    assert {"cc", "c++", "run", "allocations", "finish", "doctor"} <= set(commands())
    for command in commands():
        text = output_of([ZPROF, command, "--help"])
        assert text == output_of([ZPROF, "help", command])
        assert f"zprof {command}" in text.split("Examples:")[1]
        assert [line for line in text.splitlines() if len(line) > 100] == []


def test_the_manual_names_every_command_and_option():
    manual = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    names = {f"zprof {command}" for command in commands()}
    names |= {option for command in commands() for option in options_in_help(command)}
    assert "--hz" in names
    assert {name for name in names if name not in manual} == set()


@pytest.mark.parametrize(
    "line, advice",
    [
        ("rnu app.c", "did you mean 'run'?"),
        ("alloc app.c", "did you mean 'allocations'?"),
        ("frobnicate", "see 'zprof --help'"),
        ("/bin/true", "did you mean 'zprof run /bin/true'?"),
        ("--json", "a command must come before '--json'"),
        ("run --quite true", "did you mean '--quiet'?"),
        ("run -hz 5 true", "did you mean '--hz'?"),
        ("run --frobnicate true", "see 'zprof run --help'"),
        ("run --hz", "--hz needs a value"),
        ("run --hz --quiet true", "--hz needs a value"),
        ("run --hz=fast true", "whole number from 0 to"),
        ("run --hz -1 true", "whole number from 0 to"),
        ("run --rows 99999999999999999999 true", "whole number from 1 to"),
        ("run --quiet=no true", "takes no value"),
        ("run --folded nonsense true", "nonsense"),
        ("run --focus ( true", "("),
        ("run --text --allocations true", "choose one"),
        ("run", "name a program"),
        ("run app.c input.txt", "put the program's arguments after --"),
        ("run -O3 ./app", "-O3 is for building"),
        ("run --target x true", "needs a folder that has a CMakeLists.txt"),
        ("finish", "an argument is missing"),
        ("finish -o x a.rec b.rec", "one recording at a time"),
        ("doctor now", "unexpected argument 'now'"),
        ("doctor --hz 5", "not an option of this command"),
        ("cc --profle app.c", "did you mean '--profile'?"),
        ("cc --profile=yes app.c", "takes no value"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(folder, line, advice):
    done = zprof(*shlex.split(line), cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("zprof: ") and done.stderr.count("\n") == 1
    assert advice in done.stderr
    assert list(folder.iterdir()) == []


def test_a_quoted_word_cannot_steer_the_terminal():
    assert "'?[2J???'" in zprof("\x1b[2J\n\x9b").stderr


def test_output_that_cannot_be_written_is_a_failure():
    with open("/dev/full", "w") as full:
        done = zprof("--help", stdout=full)
    assert done.returncode == 1 and "No space left" in done.stderr
