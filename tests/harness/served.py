"""Runs `zprof ui` on a free port of the loopback interface."""

import contextlib
import http.client
import signal
from typing import Any, Iterator
from urllib.parse import urlsplit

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


def fetch(url: str, target: str, method: str = "GET", **headers: Any) -> tuple[int, bytes]:
    """The status and body that the server at `url` gives for `target`. Host=None sends none."""
    address = urlsplit(url)
    with contextlib.closing(
        http.client.HTTPConnection(address.netloc, timeout=HANG_LIMIT_S / 4)
    ) as server:
        server.putrequest(method, target, skip_host=True)
        for name, value in {"Host": address.netloc, **headers}.items():
            if value is not None:
                server.putheader(name, value)
        server.endheaders()
        response = server.getresponse()
        return response.status, response.read()
