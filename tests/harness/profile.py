"""Asks a profile questions, through `zprof view` alone.

A query names frames from the root down. Other frames may lie between them, and a name matches
whatever its namespace and template arguments are.
"""

import json
import re
from pathlib import Path
from typing import Any, Sequence

from .layout import ZPROF
from .process import output_of


def near(value: float, target: float, tolerance: float = 0.15) -> bool:
    return target * (1 - tolerance) <= value <= target * (1 + tolerance)


def names_frame(name: str, frame: str) -> bool:
    return name in frame and bool(re.search(rf"(?<![^:\s]){re.escape(name)}(?![^<(\[. ])", frame))


def passes_through(frames: Sequence[str], names: Sequence[str]) -> bool:
    matched = 0
    for frame in frames:
        if matched < len(names) and names_frame(names[matched], frame):
            matched += 1
    return matched == len(names)


class Profile:
    def __init__(self, path: Path, *options: str):
        self.path = path
        self._options = options
        self._views: dict[tuple[str, ...], str] = {}

    def view(self, *options: str) -> str:
        """What `zprof view` prints with these options."""
        options = (*self._options, *options)
        if options not in self._views:
            self._views[options] = output_of([ZPROF, "view", *options, self.path], self.path.parent)
        return self._views[options]

    def given(self, *options: str) -> "Profile":
        """The same profile, with these options in every view."""
        return Profile(self.path, *self._options, *options)

    def report(self, *options: str) -> Any:
        return json.loads(self.view("--json", *options))

    def row(self, table: str, name: str) -> Any:
        """The row with that name in a table of the JSON report."""
        rows = {row["name"]: row for row in reversed(self.report()[table])}
        assert name in rows, f"{table} has only {sorted(rows)}"
        return rows[name]

    def warns(self, text: str) -> bool:
        """Whether one of the report's warnings holds the text."""
        return any(text in warning for warning in self.report()["warnings"])

    def stacks(self, metric: str, *names: str) -> list[tuple[list[str], int]]:
        """Each stack that passes through the names, with its value."""
        lines = (line.rsplit(" ", 1) for line in self.view("--folded", metric).splitlines())
        stacks = ((stack.split(";"), int(value)) for stack, value in lines)
        return [(frames, value) for frames, value in stacks if passes_through(frames, names)]

    def total(self, metric: str, *names: str) -> int:
        """The value of the last name, callees included."""
        return sum(value for _, value in self.stacks(metric, *names))

    def own(self, metric: str, *names: str) -> int:
        """The value of the last name, without callees."""
        stacks = self.stacks(metric, *names)
        return sum(value for frames, value in stacks if names_frame(names[-1], frames[-1]))

    def depth(self, metric: str, *names: str) -> int:
        """The length of the longest stack that passes through the names."""
        return max([0, *(len(frames) for frames, _ in self.stacks(metric, *names))])

    def children(self, program: str = "") -> list["Profile"]:
        """The <program>.<pid>.ecoprof profiles beside this one; by default of the same program."""
        paths = self.path.parent.glob(f"{program or self.path.stem}.*.ecoprof")
        return [Profile(path) for path in sorted(paths)]
