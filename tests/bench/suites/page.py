"""the web page in Chromium, on a profile of 1,000,000 paths"""

import json
import time
from typing import Iterator, Sequence

from harness import ROOT, output_of
from harness.served import served

from ..figure import FEWEST_ROUNDS, median_of
from ..made_profiles import large_profile
from ..measure import Bench
from ..table import Row, milliseconds

USABLE_S = 2
SMOOTH_FRAME_S = 1 / 30
# By their names in what speed.js prints.
STEPS = {
    "overview": ("until the overview", USABLE_S),
    "flame": ("then the flame graph", USABLE_S),
    "frame": ("a frame of a zoom, p95", SMOOTH_FRAME_S),
    "inverted": ("inverting it", USABLE_S),
    "functions": ("then the function table", USABLE_S),
}
Visit = dict[str, float]


def visit(url: str) -> Visit:
    took: Visit = json.loads(output_of(["node", ROOT / "tests/consumers/page/speed.js", url]))
    return took


def visit_server(bench: Bench) -> Visit:
    """The time until the overview includes the server's start."""
    started = time.perf_counter()
    with served(large_profile(bench), zprof=bench.zprof) as url:
        start_s, took = time.perf_counter() - started, visit(url)
    return took | {"overview": start_s + took["overview"]}


def rows_of(way: str, visits: Sequence[Visit]) -> Iterator[Row]:
    for step, (work, limit) in STEPS.items():
        yield Row(f"{way}: {work}", median_of(took[step] for took in visits), limit, milliseconds)


def measure(bench: Bench) -> Iterator[Row]:
    page, rounds = bench.folder / "large.html", range(bench.rounds(FEWEST_ROUNDS))
    writing = bench.run_once([bench.zprof, "view", "--html", large_profile(bench), "-o", page])
    detail = f"one run; {page.stat().st_size / 1e6:.0f} MB"
    yield Row("--html: writing it", median_of([writing.wall_s]), None, milliseconds, detail)
    yield from rows_of("--html", [visit(page.as_uri()) for _ in rounds])
    yield from rows_of("zprof ui", [visit_server(bench) for _ in rounds])
