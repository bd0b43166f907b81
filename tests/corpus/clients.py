"""Clients for the corpus's servers. Each server listens on a Unix socket in its working folder.
A client sends a fixed series of requests, and returns what the server answered."""

import io
import re
import socket
import time
from pathlib import Path
from typing import Callable

SOCKET = "server.sock"
PATIENCE_S = 120
Client = Callable[[Path, int], bytes]


def connect(folder: Path) -> io.BufferedRWPair:
    deadline = time.monotonic() + PATIENCE_S
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE_S)
        while connection.connect_ex(str(folder / SOCKET)):
            assert time.monotonic() < deadline, "the server does not listen"
            time.sleep(0.01)
        return connection.makefile("rwb")


def redis(folder: Path, size: int) -> bytes:
    """Fills strings, hashes, lists and sorted sets, in batches. Each reply is one line."""
    replies = []
    with connect(folder) as server:
        for first in range(0, 4000 * size, 50):
            for key in range(first, first + 50):
                server.write(
                    f"SET user:{key} {'x' * (key % 200 + 1)}\r\nHSET cart:{key % 999} {key} 1\r\n"
                    f"RPUSH log:{key % 10} event{key}\r\nZADD scores {key % 977} {key}\r\n".encode()
                )
            server.flush()
            replies += [server.readline() for _ in range(4 * 50)]
    assert all(reply.startswith((b"+", b":")) for reply in replies), "Redis refused a command"
    return b"".join(replies)


def http(folder: Path, size: int) -> bytes:
    """Pipelines its requests, so that the server does not wait for it. Each body is one line."""
    replies = []
    with connect(folder) as server:
        for first in range(0, 4000 * size, 10):
            for number in range(first, first + 10):
                path = f"/users/{number}" if number % 5 else f"/missing?page={number}"
                server.write(f"GET {path} HTTP/1.1\r\nHost: corpus\r\n\r\n".encode())
            server.flush()
            for _ in range(10):
                while (header := server.readline()).strip():
                    replies.append(header)
                assert header, "the server hung up"
                replies.append(server.readline())
    return re.sub(rb"Date: .*", b"", b"".join(replies))
