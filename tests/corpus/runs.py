"""Runs a program of the corpus once, with its client if it is a server."""

import contextlib
import hashlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from harness import start
from harness.process import Command

from .programs import Program


@contextlib.contextmanager
def served(program: Program, size: int, folder: Path, pid: int) -> Iterator[bytes]:
    """Gives a server its work and tells it to stop. It gives the server's answers."""
    answers = b""
    if program.client:
        answers = program.client(folder, size)
        os.kill(pid, signal.SIGTERM)
    yield answers


def run_once(program: Program, size: int, command: Command, limit_s: float) -> tuple[str, str]:
    """Returns a digest of the program's output, and its standard error. It must succeed."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="zprof-corpus-")))
        stdout, stderr = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        process = stack.enter_context(start(command, folder, stdout=stdout, stderr=stderr))
        try:
            with served(program, size, folder, process.pid) as answers:
                problem = f"exit status {status}" if (status := process.wait(limit_s)) else ""
        except subprocess.TimeoutExpired:
            problem = f"still running after {limit_s} s"
        except (OSError, AssertionError) as error:
            problem = f"its client failed: {error}"
        stdout.seek(0)
        stderr.seek(0)
        messages = stderr.read().decode(errors="replace")
        assert not problem, f"{problem}\n{messages[-2000:]}".strip()
        files = sorted(path for path in folder.glob("out/**/*") if path.is_file())
        output = (answers or stdout.read()) + b"".join(map(Path.read_bytes, files))
    assert output, f"{program.name} has no output to compare"
    return hashlib.sha256(output).hexdigest(), messages
