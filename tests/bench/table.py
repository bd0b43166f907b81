"""A benchmark's results, as the lines of Markdown tables."""

from dataclasses import dataclass
from typing import Callable, Optional, Sequence, Union

from .figure import Figure

Unit = Callable[[float], str]
# A difference between two builds that is too small to report, however certain it is.
NEGLIGIBLE = 0.01


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.1f}x"


def fraction(ratio: float) -> str:
    if ratio >= 1:
        return times(ratio)
    return f"1/{1 / ratio:.1f}" if ratio > 0 else "none"


def milliseconds(value_s: float) -> str:
    return f"{value_s * 1000:.0f} ms"


def seconds(value_s: float) -> str:
    return f"{value_s:.1f} s"


def spread(figure: Figure, unit: Unit) -> str:
    return "" if figure.low == figure.high else f"{unit(figure.low)} to {unit(figure.high)}"


def with_spread(ratio: Figure) -> str:
    return f"{times(ratio.value)} ({spread(ratio, times).replace('x', '')})"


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
    Column("spread", 18, is_figure=True),
    Column("at most", 8, is_figure=True),
    Column("target", 10),
    Column("measured"),
)
AGAINST_COLUMNS = (
    Column("work", 52),
    Column("this", 8, is_figure=True),
    Column("other", 8, is_figure=True),
    Column("its spread", 18, is_figure=True),
    Column("change"),
)


@dataclass(frozen=True)
class Row:
    """One figure, its target, and the measurements behind it. Less is better."""

    work: str
    figure: Figure
    limit: Optional[float]  # None for a figure that has no target
    unit: Unit
    detail: str = ""
    # If `figure` is a share of a peer's cost: zprof's part alone, which has none of the peer's
    # noise and so is the one to compare between two builds.
    own: Optional[Figure] = None

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and self.figure.low > self.limit

    @property
    def verdict(self) -> str:
        if self.limit is None:
            return ""
        if self.is_missed:
            return "**missed**"
        return "met" if self.figure.high <= self.limit else "unclear"

    @property
    def cells(self) -> Sequence[str]:
        limit = "" if self.limit is None else self.unit(self.limit)
        value = self.unit(self.figure.value)
        return self.work, value, spread(self.figure, self.unit), limit, self.verdict, self.detail

    def exceeds(self, other: "Row") -> bool:
        """Whether all of this row's spread is above all of the other's."""
        ours, theirs = self.own or self.figure, other.own or other.figure
        return ours.low > theirs.high + abs(theirs.high) * NEGLIGIBLE

    def cells_against(self, other: "Row") -> Sequence[str]:
        change = "better" if other.exceeds(self) else "within the spread"
        if self.exceeds(other):
            change = "**slipped**"
        return self.work, self.cells[1], *other.cells[1:3], change


@dataclass(frozen=True)
class Comparison:
    """A line without a target, for a suite that has COLUMNS of its own."""

    cells: Sequence[str]


@dataclass(frozen=True)
class Headline:
    """A line of the README's table of costs. `work` is its first cell, by which it is found."""

    work: str
    zprof: str
    peer: str = ""


Result = Union[Row, Comparison, Headline]
