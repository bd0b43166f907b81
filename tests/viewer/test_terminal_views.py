"""--tree, --callers and --source, and what a terminal sees of long work."""

import fcntl
import os
import pty
import struct
import termios

import pytest

from harness import ZPROF, start, zprof
from harness.crafted import Crafted, Frame, library

LONG_LINE = "    " + " + ".join(f"operand_{i}(text)" for i in range(9)) + ";"


@pytest.fixture
def profile(folder):
    crafted = Crafted()
    for line, text in enumerate(
        ["int parse(void) {", "\tquiet();", LONG_LINE, "\tparse();", "}"], 10
    ):
        crafted.add("source_lines", file="/src/app.c", line=line, text=text)
    main, token, again = Frame("main", line=3), Frame("parse", line=12), Frame("parse", line=13)
    wrappers = [library(f"std::{name}<int>") for name in ("sort", "__step", "__loop", "__swap")]
    crafted.spend([main, token], 10)
    crafted.spend([main, again, again, token, "ns::Lexer<char>::token"], 50)
    crafted.spend([Frame("main", line=4), token, "ns::Lexer<int>::token"], 20)
    crafted.spend([main, *wrappers], 15)
    crafted.spend([main, "x" * 300], 5)
    for function in crafted.tables["functions"]:
        is_parse = function["name"] == crafted.string("parse")
        function["line"] = 10 if is_parse else 1
    return crafted.save(folder)


def on_terminal(arguments, columns):
    controller, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
    # It becomes the command's controlling terminal, as a user's is.
    command = ["setsid", "--wait", "--ctty", ZPROF, *arguments]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with start(command, env={"NO_COLOR": 1}, **streams):
        os.close(terminal)
        with open(controller, "rb", buffering=0) as screen:
            try:
                while chunk := screen.read(4096):
                    yield chunk
            except OSError:  # the command has closed its end
                return


def milliseconds(rows, *keys):
    return [(*(row[key] for key in keys), row["total_us"] // 1000) for row in rows]


def test_the_tree_folds_recursion(profile):
    rows = profile.report("--tree")["tree"]
    assert milliseconds(rows[:4], "depth", "name", "recursive") == [
        (0, "main", False, 100),
        (1, "parse", True, 80),
        (2, "ns::Lexer<char>::token", False, 50),
        (2, "ns::Lexer<int>::token", False, 20),
    ]


def test_the_tree_skips_library_functions_that_only_hand_on(profile):
    text = profile.view("--tree")
    assert "├ std::sort<…>\n" in text and "└ … std::__swap<…>\n" in text and "__loop" not in text
    assert "__loop" in profile.view("--tree", "--all-frames")


def test_callers_count_recursion_once(profile):
    (parse,) = profile.report("--callers", "parse")["callers"]
    assert (parse["total_us"], parse["self_us"]) == (80_000, 10_000)
    callers = milliseconds(parse["callers"], "name", "line")
    assert callers == [("main", 3, 60), ("parse", 13, 50), ("main", 4, 20)]
    assert ("ns::Lexer<int>::token", 12, 20) in milliseconds(parse["callees"], "name", "line")


@pytest.mark.parametrize(
    "typed, total_ms",
    [("token", 70), ("Lexer::token", 70), ("ns::Lexer<int>::token", 20), ("oke", 70)],
)
def test_a_name_may_be_short_and_then_means_every_instance(profile, typed, total_ms):
    assert milliseconds(profile.report("--callers", typed)["callers"]) == [(total_ms,)]


def test_source_has_each_line_with_its_callees(profile):
    (parse,) = profile.report("--source", "parse")["source"]
    assert milliseconds(parse["lines"], "line") == [(10, 0), (11, 0), (12, 80), (13, 50), (14, 0)]
    text = profile.view("--source", "parse")
    assert "11      quiet();" in text and "operand_8(text);" in text


@pytest.mark.parametrize("view", ["--source", "--callers"])
def test_an_unknown_function_is_an_error(profile, view):
    done = zprof("view", view, "absent", profile.path)
    assert (done.returncode, done.stdout) == (1, "") and "'absent'" in done.stderr


@pytest.mark.parametrize("columns", [60, 160])
@pytest.mark.parametrize("view", [["--tree"], ["--callers", "main"], ["--source", "parse"]])
def test_a_view_fits_and_uses_the_terminal(profile, view, columns):
    lines = b"".join(on_terminal(["view", *view, profile.path], columns)).decode().splitlines()
    assert columns - 25 < max(map(len, lines)) <= columns


def test_pprof_is_not_written_to_a_terminal(profile):
    assert b"-o FILE" in b"".join(on_terminal(["view", "--pprof", profile.path], 80))


def test_slow_work_shows_progress_and_then_erases_it(profile, folder):
    os.mkfifo(folder / "slow")
    screen, is_fed = b"", False
    for chunk in on_terminal(["view", folder / "slow"], 100):
        screen += chunk
        if b"reading" in screen and not is_fed:
            (folder / "slow").write_bytes(profile.path.read_bytes())
            is_fed = True
    progress, _, report = screen.partition(b" PROFILE ")
    assert is_fed and progress.endswith(b"    \r") and b"\n" not in progress and b"parse" in report
