"""the web page in Chromium, on a profile of 1,000,000 paths"""

import json
import time
from typing import Iterator

from harness import ROOT, ZPROF, output_of
from harness.served import served

from ..made_profiles import MAKER, large_profile
from ..measure import Bench
from ..table import Row, milliseconds
from ..workload import Build

BUILDS = [Build(MAKER)]
USABLE_S = 2
SMOOTH_FRAME_S = 1 / 30


def browse(way: str, url: str, lead_s: float = 0) -> Iterator[Row]:
    """`lead_s` is how long the address took to exist."""
    took = json.loads(output_of(["node", ROOT / "tests/consumers/page/speed.js", url]))
    yield Row(f"{way}: until the overview", lead_s + took["overview"], USABLE_S, milliseconds)
    yield Row(f"{way}: then the flame graph", took["flame"], USABLE_S, milliseconds)
    yield Row(f"{way}: a frame of a zoom, p95", took["frame"], SMOOTH_FRAME_S, milliseconds)
    yield Row(f"{way}: inverting it", took["inverted"], USABLE_S, milliseconds)
    yield Row(f"{way}: then the function table", took["functions"], USABLE_S, milliseconds)


def measure(bench: Bench) -> Iterator[Row]:
    profile, page = large_profile(bench), bench.folder / "large.html"
    writing_s = bench.run_once([ZPROF, "view", "--html", profile, "-o", page]).wall_s
    size = f"{page.stat().st_size / 1e6:.0f} MB"
    yield Row("--html: writing it", writing_s, None, milliseconds, size)
    yield from browse("--html", page.as_uri())
    started = time.perf_counter()
    with served(profile) as url:
        yield from browse("zprof ui", url, time.perf_counter() - started)
