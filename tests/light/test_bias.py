"""Over many seeds, light mode's estimates centre on the truth, and vary as much as it says."""

import math
import statistics

import pytest

SEEDS = range(1, 101)
MEAN_BYTES = 524_288
BLOCKS = {
    "small": (200_000, 48),
    "middling": (30, 400_000),
    "huge": (3, 40_000_000),
    "tick": (40, 131_072),
    "tock": (40, 393_216),
    "keeps": (2000, 5000),
}


@pytest.mark.parametrize(
    "metric, function",
    [(metric, function) for metric in ("allocs", "alloc-bytes") for function in BLOCKS]
    + [("live-bytes", "keeps"), ("live-blocks", "keeps")],
)
def test_estimates_are_unbiased(profile_of, metric, function):
    count, size = BLOCKS[function]
    unit = size if metric.endswith("bytes") else 1
    error = unit * math.sqrt(count / math.expm1(size / MEAN_BYTES))
    estimates = [profile_of(seed).total(metric, function) for seed in SEEDS]
    assert abs(statistics.mean(estimates) - count * unit) <= 4 * error / math.sqrt(len(SEEDS))
    assert statistics.stdev(estimates) == pytest.approx(error, rel=0.3, abs=1e-6)


def test_the_stated_error_is_the_real_one(profile_of):
    totals = [profile_of(seed).report()["allocations"] for seed in SEEDS]
    stated = statistics.mean(total["standard_errors"]["live_bytes"] for total in totals)
    assert statistics.stdev(total["live_bytes"] for total in totals) == pytest.approx(stated, 0.3)


def test_totals_are_exact_whatever_the_seed(profile_of):
    def totals(seed):
        allocations = profile_of(seed).report()["allocations"]
        return tuple(allocations[key] for key in ("allocs", "reallocs", "frees", "bytes"))

    assert {totals(seed) for seed in SEEDS} == {totals(None)}


def test_runs_without_a_seed_differ(sizes, folder):
    app = sizes.copy_to(folder)
    assert len({app.profile(env={"ZPROF": "light"}).view("--folded", "allocs") for _ in "abc"}) > 1
