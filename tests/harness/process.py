"""Runs commands with a known environment and a time limit, and leaves no process behind."""

import contextlib
import os
import shlex
import signal
import subprocess
from typing import Any, Iterator, Mapping, Optional, Sequence

from .layout import ZPROF

# This only catches a hang, so it is far above what an overloaded machine needs.
HANG_LIMIT_S = 240

# A command prefix that gives up root's privileges, if the tests have them.
AS_NOBODY = (
    ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
)

# A shell's background job ignores SIGINT, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

Command = Sequence[object]
Environment = Optional[Mapping[str, object]]
Outcome = subprocess.CompletedProcess[Any]


def environment(additions: Environment) -> dict[str, str]:
    """The caller's environment, less the settings that would change what zprof does."""
    steering = ("ZPROF", "_ZPROF", "LD_PRELOAD", "NO_COLOR", "DEBUGINFOD")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(steering)}
    return kept | {name: str(value) for name, value in (additions or {}).items()}


@contextlib.contextmanager
def start(
    command: Command, cwd: Any = None, env: Environment = None, **options: Any
) -> Iterator["subprocess.Popen[Any]"]:
    """Starts a command with text pipes. Its whole process group ends with the block."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    decoding = {"errors": "replace"} if options.get("text", True) else {}
    settings: dict[str, Any] = {**pipes, **decoding, "start_new_session": True, **options}
    words = [str(word) for word in command]
    with subprocess.Popen(words, cwd=cwd, env=environment(env), **settings) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def run(
    command: Command,
    cwd: Any = None,
    env: Environment = None,
    input: Any = None,
    limit_s: float = HANG_LIMIT_S,
    **options: Any,
) -> Outcome:
    """Runs a command to its end, whatever its status. With text=False the output is bytes."""
    with start(command, cwd, env, **options) as process:
        stdout, stderr = process.communicate(input, timeout=limit_s)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def output_of(command: Command, cwd: Any = None, env: Environment = None, **options: Any) -> Any:
    """The standard output of a command that must succeed."""
    done = run(command, cwd, env, **options)
    assert done.returncode == 0, f"{shlex.join(done.args)}\n{done.stdout[-4000:]}{done.stderr}"
    return done.stdout


def zprof(*arguments: object, **options: Any) -> Outcome:
    """Runs the zprof command; the options are those of run."""
    return run([ZPROF, *arguments], **options)
