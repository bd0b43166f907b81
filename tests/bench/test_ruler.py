"""The benchmarks' own instruments: the duet, the verdicts and publishing."""

import re
import sys

import pytest
from bench.duet import Player, Run, cpu_cost
from bench.figure import Figure, exactly, median_of
from bench.publish import PERFORMANCE, publish_block, publish_headline
from bench.table import Headline, Row, times
from harness import ROOT, run


def spin(seconds):
    """Uses that much CPU time in all, its start included. It leaves without tidying up."""
    script = f"import os, time\nwhile time.process_time() < {seconds}: pass\nos._exit(0)"
    return [sys.executable, "-S", "-c", script]


def row(low, high, limit=None):
    return Row("work", Figure((low + high) / 2, low, high), limit, times)


@pytest.mark.parametrize("baseline_s, command_s", [(0.2, 0.6), (0.6, 0.2)])
def test_a_duet_finds_a_known_ratio(baseline_s, command_s):
    in_a_child = ["sh", "-c", '"$@"; sleep 0.05', "sh", *spin(command_s)]
    cost = cpu_cost(spin(baseline_s), in_a_child, rounds=3)
    assert cost.ratio.value == pytest.approx(command_s / baseline_s, rel=0.15)


def test_the_faster_command_keeps_the_slower_company(folder):
    counting = ["sh", "-c", f"echo >> {folder}/runs"]
    cpu_cost(counting, spin(0.3), rounds=1)
    assert len((folder / "runs").read_text()) > 2


def test_a_run_is_compared_with_those_that_it_overlapped():
    faster = Player([], runs=[Run(0, 2, 1), Run(2, 6, 4), Run(6, 9, 100)])
    assert faster.cpu_during(Run(0, 3, 0)) == (2 * 1 + 1 * 4) / 3


def test_a_failing_command_ends_the_duet():
    with pytest.raises(AssertionError, match="no luck"):
        cpu_cost(["true"], ["sh", "-c", "echo no luck >&2; exit 1"], rounds=3)


def test_spreads():
    assert median_of([3, 1, 2]) == Figure(2, 1, 3)
    assert median_of(range(1, 9)) == Figure(4.5, 1, 8)
    assert median_of(range(1, 10)) == Figure(5, 2, 8)
    assert median_of([4]) == Figure(4, 2, 8)
    assert (Figure(3, 2, 5) - 1) / Figure(4, 2, 8) == Figure(0.5, 0.125, 2)


def test_a_verdict_needs_the_whole_spread():
    assert row(0.9, 1.0, limit=1.01).verdict == "met"
    assert row(0.88, 1.08, limit=1.01).verdict == "unclear"
    assert row(1.0, 1.2, limit=1.01).verdict == "unclear"
    assert row(1.02, 1.2, limit=1.01).verdict == "**missed**"
    assert Row("work", exactly(1) / Figure(9, -1, 20), 1, times).verdict == "unclear"


def test_a_slip_needs_spreads_that_do_not_meet():
    assert row(1.5, 1.6).cells_against(row(1.3, 1.4))[-1] == "**slipped**"
    assert row(1.3, 1.4).cells_against(row(1.5, 1.6))[-1] == "better"
    assert row(1.35, 1.6).cells_against(row(1.3, 1.4))[-1] == "within the spread"


def test_publishing_changes_only_its_own_place(folder):
    page = folder / "page.md"
    other = "<!-- measured: b -->\nkept\n<!-- end -->\n| work too | 1 | 2 |\n"
    page.write_text(f"<!-- measured: a -->\nold\n<!-- end -->\n| work | 1 | 2 |\n{other}")
    publish_block(page, "a", "|    new |")
    publish_headline(page, Headline("work", "3"))
    expected = f"<!-- measured: a -->\n| new |\n\n<!-- end -->\n| work | 3 | |\n{other}"
    assert page.read_text() == expected
    with pytest.raises(AssertionError):
        publish_block(page, "c", "text")


def test_every_suite_has_a_place_in_the_manual():
    suites = {path.stem for path in (ROOT / "tests/bench/suites").glob("[a-z]*.py")}
    assert suites <= set(re.findall(r"<!-- measured: (\w+) -->", PERFORMANCE.read_text()))
    assert "noise" in suites


def test_a_quick_run_cannot_be_published():
    done = run([sys.executable, "-B", "-m", "bench", "--quick", "--publish"], ROOT / "tests")
    assert done.returncode == 2 and "only a full run" in done.stderr
