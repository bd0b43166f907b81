"""Writes a profile with exactly known contents, from docs/format.md and with no code of zprof's.

    profile = Crafted()
    profile.measure("heap", ["main", Frame("parse", line=7)], allocs=3)
    assert profile.save(folder).total("allocs", "parse") == 3
"""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence, Union

from .profile import Profile

USER, ALLOCATOR, SYNTHETIC = 1, 2, 4
AMOUNT, NUMBER, STRING, MODULE, FUNCTION, FRAME, STACK, THREAD = range(8)
KINDS = {
    **dict.fromkeys(("name", "full_name", "file", "text", "route", "type"), STRING),
    **dict.fromkeys(("line", "column", "flags", "tid", "thread_count", "value", "run"), NUMBER),
    **dict.fromkeys(("time_ns", "heap_bytes", "rss_bytes"), NUMBER),
    **dict.fromkeys(("parent", "stack"), STACK),
    **{"path": STRING, "linkage_name": STRING, "module": MODULE},
    **{"function": FUNCTION, "frame": FRAME, "thread": THREAD},
}
RUN_FIELDS = "program pid clock ending ending_code complete period_ns start wall_ns cpu_ns".split()

Text = Union[str, bytes]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def zigzag(number: int) -> int:
    return number << 1 ^ number >> 63


def field(number: int, value: Union[int, bytes]) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def chunk(table: str, columns: dict[str, Sequence[int]]) -> bytes:
    body = field(1, table.encode())
    for name, values in columns.items():
        packed = b"".join(varint(zigzag(value)) for value in values)
        column = field(1, name.encode()) + field(2, KINDS.get(name, AMOUNT)) + field(3, packed)
        body += field(2, column)
    return field(6, body)


def sealed(content: bytes, version: int = 1) -> bytes:
    """A whole file around the content, with the right size and checksum."""
    head = field(1, b"ecoprof") + field(2, version) + struct.pack("<BQ", 0x19, len(content) + 25)
    return head + content + struct.pack("<BI", 0x7D, zlib.crc32(head + content))


@dataclass(frozen=True)
class Frame:
    name: Text
    line: int = 1
    column: int = 0
    file: Text = "/src/app.c"
    flags: int = USER
    full_name: Text = ""
    start: int = 0  # the function's first line
    binary: Text = ""
    symbol: Text = ""


def library(name: Text, flags: int = 0) -> Frame:
    return Frame(name, line=500, file="/usr/include/library.h", flags=flags)


class Crafted:
    def __init__(self, program: Text = "app", **run: int):
        self.strings: dict[bytes, int] = {b"": 0}
        self.tables: dict[str, list[dict[str, int]]] = {}
        self.ids: dict[Any, int] = {}
        normal = {"pid": 7, "clock": 2, "ending": 1, "complete": 1, "wall_ns": 10**9}
        self.run = {"program": self.string(program), **normal, **run}
        self.add("threads", name=program, tid=7, thread_count=1)

    def string(self, text: Text) -> int:
        key = text.encode() if isinstance(text, str) else text
        return self.strings.setdefault(key, len(self.strings))

    def add(self, table: str, **row: Union[int, Text]) -> int:
        """Appends a row, with its texts interned, and returns its id."""
        rows = self.tables.setdefault(table, [])
        rows.append({k: v if isinstance(v, int) else self.string(v) for k, v in row.items()})
        return len(rows)

    def intern(self, table: str, **row: Union[int, Text]) -> int:
        key = (table, *row.values())
        if key not in self.ids:
            self.ids[key] = self.add(table, **row)
        return self.ids[key]

    def stack(self, path: Sequence[Union[Frame, str]]) -> int:
        stack = 0
        for at in (Frame(step) if isinstance(step, str) else step for step in path):
            function = self.intern(
                "functions",
                name=at.name,
                full_name=at.full_name,
                linkage_name=at.symbol,
                file=at.file,
                line=at.start,
                module=self.intern("modules", path=at.binary) if at.binary else 0,
                flags=at.flags,
            )
            frame = self.intern(
                "frames", function=function, file=at.file, line=at.line, column=at.column
            )
            stack = self.intern("stacks", parent=stack, frame=frame)
        return stack

    def measure(self, table: str, path: Sequence[Union[Frame, str]], **amounts: Any) -> None:
        self.add(table, **{"stack": self.stack(path), "thread": 1, **amounts})

    def spend(self, path: Sequence[Union[Frame, str]], ms: int, thread: int = 1) -> None:
        self.measure("samples", path, thread=thread, samples=ms, cpu_ns=ms * 10**6)

    def content(self) -> bytes:
        run = {**self.run, "ending_code": zigzag(self.run.get("ending_code", 0))}
        content = field(4, b"".join(field(RUN_FIELDS.index(k) + 1, v) for k, v in run.items()))
        content += field(5, b"".join(field(1, text) for text in self.strings if text))
        for table, rows in self.tables.items():
            names = dict.fromkeys(name for row in rows for name in row)
            content += chunk(table, {name: [row.get(name, 0) for row in rows] for name in names})
        return content

    def save(self, folder: Path, name: str = "app.ecoprof") -> Profile:
        (folder / name).write_bytes(sealed(self.content()))
        return Profile(folder / name)
