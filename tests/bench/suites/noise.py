"""a program against itself, where the true ratio is 1"""

from typing import Iterator

from ..measure import Bench
from ..rivals import usual_arguments
from ..table import Column, Comparison, with_spread
from ..workload import CHURN, Build

BUILDS = [Build(CHURN)]
COLUMNS = (Column("churn against itself", 24), Column("ratio (spread)", 20, is_figure=True))


def measure(bench: Bench) -> Iterator[Comparison]:
    native = [CHURN.native(), *usual_arguments(bench, CHURN)]
    yield Comparison(["CPU time, in a duet", with_spread(bench.duet(native, native).ratio)])
    yield Comparison(["elapsed time, in turns", with_spread(bench.turns(native, native).whole)])
