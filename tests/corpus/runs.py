"""Runs a program of the corpus once, with its client if it is a server."""

import contextlib
import hashlib
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator

from harness import ZPROF, output_of, start
from harness.process import Command

from .origins import Use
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


def leaked_bytes_on_request(program: Program, size: int, limit_s: float) -> int:
    """Takes a snapshot once the program has written its output and gone idle."""
    command = program.command(Use.ZPROF, size, ZPROF, "run", "-o", "app.ecoprof")
    with tempfile.TemporaryDirectory(prefix="zprof-corpus-") as name:
        folder, deadline, file_counts = Path(name), time.monotonic() + limit_s, [0]
        quiet = subprocess.DEVNULL
        with start([*command, program.stay_option], folder, stdout=quiet, stderr=quiet):
            while not file_counts[-1] or len(set(file_counts[-10:])) > 1:
                assert time.monotonic() < deadline, f"still working after {limit_s} s"
                time.sleep(0.1)
                file_counts.append(len(list(folder.glob("out/**/*"))))
            pid = next(folder.glob("app.ecoprof.*.rec")).name.split(".")[2]
            heap = json.loads(output_of([ZPROF, "snapshot", "--json", pid], folder))["heap"]
    return int(heap["leaked_directly"]["bytes"] + heap["leaked_indirectly"]["bytes"])
