"""A measured number with its spread: the range in which the true value very likely lies.

Arithmetic on figures combines the worst ends of their spreads, so a derived figure never looks
more certain than those that it came from."""

import math
import statistics
from dataclasses import dataclass
from typing import Iterable, Union

# Fewer timings than this show nothing of their own noise.
FEWEST_ROUNDS = 3
# Whole runs of one command have differed by this much on a shared virtual machine.
LONE_TIMING_ERROR = 2


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float

    def __add__(self, amount: float) -> "Figure":
        return Figure(self.value + amount, self.low + amount, self.high + amount)

    def __sub__(self, amount: float) -> "Figure":
        return self + -amount

    def __mul__(self, factor: float) -> "Figure":
        return Figure(self.value * factor, *sorted((self.low * factor, self.high * factor)))

    def __truediv__(self, divisor: Union["Figure", float]) -> "Figure":
        if not isinstance(divisor, Figure):
            return self * (1 / divisor)
        value = self.value / divisor.value if divisor.value else math.inf
        if divisor.low <= 0:
            return Figure(value, -math.inf, math.inf)
        ends = [end / by for end in (self.low, self.high) for by in (divisor.low, divisor.high)]
        return Figure(value, min(ends), max(ends))


def exactly(value: float) -> Figure:
    """For a size, which the machine's speed does not affect."""
    return Figure(value, value, value)


def median_of(timings: Iterable[float]) -> Figure:
    """The spread is the range of the timings. Outliers are left out, in pairs, while the rest
    still enclose the true median with 95% confidence; that takes nine timings or more."""
    ordered = sorted(timings)
    count, median = len(ordered), statistics.median(ordered)
    if count < FEWEST_ROUNDS:
        return Figure(median, ordered[0] / LONE_TIMING_ERROR, ordered[-1] * LONE_TIMING_ERROR)
    left_out = 0
    while 2 * sum(math.comb(count, below) for below in range(left_out + 2)) <= 0.05 * 2**count:
        left_out += 1
    return Figure(median, ordered[left_out], ordered[-1 - left_out])
