"""Runs `zprof ui` on a free port of the loopback interface."""

import contextlib
import signal
from typing import Any, Iterator

from .layout import ZPROF
from .process import HANG_LIMIT_S, start


@contextlib.contextmanager
def served(*arguments: object, cwd: Any = None, zprof: object = ZPROF) -> Iterator[str]:
    """Gives the address that it prints, and requires that Ctrl+C then ends it cleanly."""
    with start([zprof, "ui", "--port", 0, *arguments], cwd) as server:
        assert server.stdout and server.stderr
        url = server.stdout.readline().strip()
        assert url, server.stderr.read()
        yield url
        server.send_signal(signal.SIGINT)
        assert server.wait(HANG_LIMIT_S) == 0, server.stderr.read()
