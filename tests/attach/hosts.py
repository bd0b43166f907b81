"""host.c while it runs, and attaching to it."""

import contextlib
import os
import re
import signal
import time
from pathlib import Path
from typing import Any, Iterator

from harness import ZPROF, Profile, output_of, start
from harness.process import Command, Environment
from live.support import Subject, eventually

HERE = Path(__file__).parent
OWN_ALLOCATOR = ["-l:libjemalloc_pic.a", "-lm"]


class Host(Subject):
    def proc(self, name: str) -> str:
        return Path(f"/proc/{self.pid}/{name}").read_text()

    def cpu_ns(self) -> int:
        return time.clock_gettime_ns(~self.pid << 3 | 2)  # as clock_getcpuclockid makes it

    def let_run(self, cpu_ms: int) -> None:
        goal_ns = self.cpu_ns() + cpu_ms * 1_000_000
        eventually(lambda: self.cpu_ns() > goal_ns)

    def await_sleep(self, *indexes: int) -> None:
        """Until the threads of these roles are asleep. The first role has index 0."""

        def are_asleep() -> bool:
            tids = os.listdir(f"/proc/{self.pid}/task")
            return max(indexes) < len(tids) and all(
                "(sleeping)" in self.proc(f"task/{tids[index]}/status") for index in indexes
            )

        eventually(are_asleep)

    def state(self) -> Any:
        """What a refusal must leave as it was."""
        binaries = set(re.findall(r" (/.*)", self.proc("maps")))
        return binaries, re.findall(r"(?:SigBlk|SigCgt|TracerPid):.*", self.proc("status"))

    def profile(self, *options: object, cpu_ms: int = 100, via: Command = ()) -> Profile:
        with self.attached(*options, via=via):
            self.let_run(cpu_ms)
        return Profile(self.folder / "app.ecoprof")

    @contextlib.contextmanager
    def attached(self, *options: object, via: Command = (), command: Path = ZPROF) -> Iterator[Any]:
        """Ends as Ctrl+C does, unless zprof has ended; `said` then has its messages."""
        with start([*via, command, "attach", self.pid, *options], self.folder) as tool:
            assert tool.stderr
            self.said = ""
            while "attached to process" not in self.said:
                line = tool.stderr.readline()
                assert line, self.said
                self.said += line
            yield tool
            if tool.returncode is None:
                tool.send_signal(signal.SIGINT)
                self.said += tool.stderr.read()
                assert tool.wait() == 0, self.said


@contextlib.contextmanager
def hosting(
    folder: Path, *roles: str, via: Command = (), env: Environment = None
) -> Iterator[Host]:
    """Requires at the end that it is unharmed."""
    with start([*via, "./app", *roles], folder, env) as process:
        host = Host(process, folder)
        yield host
        host.end()


def filtered(folder: Path, action: str, call: str) -> Command:
    """A prefix that runs a command under a seccomp filter."""
    output_of(["gcc", HERE / "filter.c", "-o", "filter"], folder)
    macros = f"#include <sys/syscall.h>\nSYS_{call}"
    number = output_of(["gcc", "-E", "-P", "-"], input=macros).split()[-1]
    return [folder / "filter", action, number]
