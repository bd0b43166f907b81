"""A benchmark's result: one figure, its target, and the measurements behind it."""

from dataclasses import dataclass
from typing import Callable, Optional

LAYOUT = "  {:<50} {:>8} {:>8}  {:<6}  {}"
HEADING = LAYOUT.format("work", "zprof", "at most", "", "measured").rstrip()


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


def fraction(ratio: float) -> str:
    return f"1/{1 / ratio:.1f}" if ratio > 0 else "none"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms"


@dataclass(frozen=True)
class Row:
    work: str
    value: float
    limit: Optional[float]  # None for a figure that has no target
    unit: Callable[[float], str]
    detail: str = ""

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and self.value > self.limit

    def __str__(self) -> str:
        limit, verdict = "", ""
        if self.limit is not None:
            limit, verdict = self.unit(self.limit), "MISSED" if self.is_missed else "met"
        return LAYOUT.format(self.work, self.unit(self.value), limit, verdict, self.detail).rstrip()
