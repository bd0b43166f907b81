"""A benchmark's results, as the lines of Markdown tables."""

from dataclasses import dataclass
from typing import Callable, Optional, Sequence


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


def fraction(ratio: float) -> str:
    return f"1/{1 / ratio:.1f}" if ratio > 0 else "none"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms"


@dataclass(frozen=True)
class Column:
    title: str
    width: int = 0
    is_figure: bool = False

    def pad(self, text: str) -> str:
        width = max(self.width, len(self.title))
        return text.rjust(width) if self.is_figure else text.ljust(width)


def line(columns: Sequence[Column], cells: Sequence[str]) -> str:
    return "| " + " | ".join(column.pad(cell) for column, cell in zip(columns, cells)) + " |"


def heading(columns: Sequence[Column]) -> str:
    rules = ["-" * len(column.pad("")) + (":" if column.is_figure else "-") for column in columns]
    return line(columns, [column.title for column in columns]) + "\n|-" + "|-".join(rules) + "|"


ROW_COLUMNS = (
    Column("work", 52),
    Column("zprof", 8, is_figure=True),
    Column("at most", 8, is_figure=True),
    Column("target"),
    Column("measured"),
)


@dataclass(frozen=True)
class Row:
    """One figure, its target, and the measurements behind it."""

    work: str
    value: float
    limit: Optional[float]  # None for a figure that has no target
    unit: Callable[[float], str]
    detail: str = ""

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and self.value > self.limit

    @property
    def cells(self) -> Sequence[str]:
        limit, verdict = "", ""
        if self.limit is not None:
            limit, verdict = self.unit(self.limit), "MISSED" if self.is_missed else "met"
        return self.work, self.unit(self.value), limit, verdict, self.detail


@dataclass(frozen=True)
class Comparison:
    """A line without a target, for a suite that has COLUMNS of its own."""

    cells: Sequence[str]
    is_missed = False
