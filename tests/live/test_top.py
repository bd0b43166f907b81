"""`zprof top` on a terminal, as its user sees it."""

import os
import signal

import pytest
from harness import ZPROF, output_of
from live.support import eventually


def open_top(terminal, subject):
    terminal.enter(ZPROF, "top", subject.pid, "--interval", "300ms")
    terminal.shows(rf"\Aapp \(pid {subject.pid}\): recording")


def test_lists_sorting_and_drilling_down(subject, terminal):
    subject.tell("keep 40")
    subject.tell("work")
    open_top(terminal, subject)
    terminal.shows(r"▼cpu +total +allocs/s.*\n +[\d.]+% +[\d.]+% .* crunch +subject.c:\d+")
    terminal.keys("s", "s", "s", "s")
    terminal.shows(r"▼live .*\n.* 40.0 kB +keep_widget")
    subject.tell("keep 2")
    terminal.shows(r"▼live .*\n.* 42.0 kB +keep_widget")

    terminal.keys("Enter")
    terminal.shows(r"42.0 kB +line +struct widget \*widget = calloc.*\n.*42.0 kB +caller +obey")
    terminal.keys("Down", "Enter")
    terminal.shows(r"callees of obey(.*\n)+.*caller +main.*\n(.*\n)*.*42.0 kB +callee +keep_widget")
    terminal.keys("Left", "Left")
    terminal.shows(r"▼live +function")

    terminal.keys("3", "a")
    terminal.shows(r"^whole run: (.*\n)+ +42 +42.0 kB +42.0 kB +widget")
    terminal.keys("s", "s", "Enter")
    terminal.shows(
        r"paths that allocate widget *\n.*\n.*main:\d+ > obey:\d+ > keep_widget:\d+ *\n *\n"
    )
    terminal.keys("Enter")
    terminal.shows(r"keep_widget: .*calloc.*\n.*obey: .*\n.*main: ")

    terminal.keys("4")
    terminal.shows(r"work.\[2Jer +tid \d+ *\n.* app +tid")
    terminal.keys("Enter")
    assert "keep_widget" not in terminal.shows(r"functions of the thread(.*\n)+.*crunch").string

    terminal.keys("r")
    terminal.shows(": not recording")
    terminal.keys("r")
    terminal.shows(": recording")


def test_a_tiny_terminal_and_back(subject, terminal):
    subject.tell("keep 1")
    open_top(terminal, subject)
    output_of([*terminal.tmux, "resize-window", "-x", 9, "-y", 3])
    terminal.shows(r"\Aapp \(pid…")
    output_of([*terminal.tmux, "resize-window", "-x", 80, "-y", 20])
    terminal.shows(r"keep_widget(.*\n)+.*q quit")


@pytest.mark.parametrize("ending", ["q", "C-c", "SIGTERM", "SIGUSR1", "exit", "kill"])
def test_the_terminal_is_restored(subject, terminal, ending):
    before = terminal.settings()
    open_top(terminal, subject)
    assert terminal.settings() != before
    if ending.startswith("SIG"):
        os.kill(terminal.command_pid(), getattr(signal, ending))
    elif ending in ("exit", "kill"):
        subject.end() if ending == "exit" else subject.process.kill()
        terminal.shows("has ended; read its profile with")
    else:
        terminal.keys(ending)
    eventually(lambda: terminal.settings() == before, terminal.screen)


def test_a_terminal_that_cannot_draw(subject, terminal):
    for kind in ("dumb", "unheard-of"):
        terminal.enter("env", f"TERM={kind}", ZPROF, "top", subject.pid)
        terminal.shows(f"cannot draw on a terminal of type '{kind}'")
