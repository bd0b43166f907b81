"""A running program that does as it is told, and a terminal whose screen can be read."""

import contextlib
import json
import re
import shlex
import time
from pathlib import Path
from typing import Any, Callable, Iterator

from harness import output_of, run, start, zprof
from harness.process import HANG_LIMIT_S, Command, Environment, Outcome
from harness.program import Program

HERE = Path(__file__).parent


def eventually(look: Callable[[], Any], describe: Callable[[], Any] = str) -> Any:
    """The first true value of look()."""
    deadline = time.monotonic() + HANG_LIMIT_S / 4
    while not (found := look()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.03)
    return found


class Subject:
    """subject.c while it runs."""

    def __init__(self, process: Any, folder: Path) -> None:
        self.process, self.folder = process, folder
        self.pid = int(process.stdout.readline())

    def tell(self, line: str) -> None:
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        self.pid = int(self.process.stdout.readline())

    def zprof(self, *arguments: object, **options: Any) -> Outcome:
        return zprof(*arguments, cwd=self.folder, **options)

    def output(self, *arguments: object, **options: Any) -> Any:
        done = self.zprof(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def console(self, *lines: str) -> Any:
        return self.output("console", self.pid, input="\n".join(lines))

    def report(self, *options: str) -> Any:
        return json.loads(self.output("view", "--pid", self.pid, "--json", *options))

    def end(self) -> None:
        """Requires that it is unharmed."""
        self.process.stdin.close()
        assert self.process.wait(HANG_LIMIT_S) == 0, (
            self.process.stdout.read(),
            self.process.stderr.read(),
        )


@contextlib.contextmanager
def running(app: Program, env: Environment = None, command: Command = ()) -> Iterator[Subject]:
    with start(command or app.command, app.folder, env) as process:
        yield Subject(process, app.folder)


def allocs_of(report: Any, function: str) -> Any:
    return sum(row["allocs"] for row in report["functions"] if row["name"] == function)


class Terminal:
    """A shell in a tmux server of its own."""

    def __init__(self, folder: Path) -> None:
        self.tmux = ["tmux", "-u", "-f", "/dev/null", "-S", folder / "tmux"]

    def keys(self, *keys: str) -> None:
        output_of([*self.tmux, "send-keys", *keys])

    def enter(self, *words: object) -> None:
        self.keys(shlex.join(str(word) for word in words), "Enter")

    def screen(self) -> Any:
        return output_of([*self.tmux, "capture-pane", "-p", "-J"])

    def shows(self, pattern: str) -> Any:
        return eventually(lambda: re.search(pattern, self.screen(), re.M), self.screen)

    def ask(self, variable: str) -> Any:
        return output_of([*self.tmux, "display-message", "-p", f"#{{{variable}}}"]).strip()

    def settings(self) -> tuple[str, str, str]:
        modes = output_of(["stty", "-g", "-F", self.ask("pane_tty")])
        return modes, self.ask("alternate_on"), self.ask("cursor_flag")

    def command_pid(self) -> int:
        shell = self.ask("pane_pid")
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text())


@contextlib.contextmanager
def terminal_in(folder: Path) -> Iterator[Terminal]:
    terminal = Terminal(folder)
    shell = ["env", f"HOME={folder}", "PS1=ready> ", "sh"]
    output_of([*terminal.tmux, "new-session", "-d", "-x", 100, "-y", 24, *shell], folder)
    try:
        terminal.shows("ready>")
        yield terminal
    finally:
        run([*terminal.tmux, "kill-server"])
