"""Real programs, whose right answers come from other tools."""

import pytest
from harness import ROOT, Profile, build, near

WORKLOADS = ROOT / "tests/bench/workloads"


@pytest.fixture(scope="module")
def documents(module_folder):
    """The count is for this compiler: another removes more or fewer allocations."""
    return build(module_folder, WORKLOADS / "documents.cpp", clang="clang-19")


def profile_of(program, *arguments):
    assert program.run(*arguments).returncode == 0
    return Profile(program.folder / "app.ecoprof")


@pytest.mark.parametrize("rounds", [1, 3])
def test_documents_agrees_with_dhat(documents, rounds):
    totals = profile_of(documents, rounds).report()["allocations"]
    assert totals["allocs"] == 292_058 * rounds + 2
    assert near(totals["peak_bytes"], 5_681_876, 0.01)


def test_the_summary_of_documents_names_its_own_lines(documents):
    summary = profile_of(documents, 3).view()
    assert len(summary.splitlines()) <= 40
    assert max(len(line) for line in summary.splitlines()) <= 100
    own_lines = summary.partition("Your lines")[2].partition("\n\n")[0]
    assert "json::parse(build_orders(2000)" in own_lines
    assert 'order["lines"]' in own_lines
    assert all("documents.cpp" in row for row in own_lines.splitlines()[2:])


def test_ten_times_as_many_events_take_no_more_room(folder):
    """Samples fall by chance and the history follows the clock, so both are off.
    history/test_long_runs.py bounds the history, on a clock of its own."""
    churn = build(folder, WORKLOADS / "churn.c")
    sizes = {}
    for pairs in (200_000, 2_000_000):
        done = churn.run(pairs, 16, 1000, 2, env={"ZPROF_HZ": 0, "ZPROF_HISTORY": 0})
        assert done.returncode == 0
        profile = Profile(folder / "app.ecoprof")
        assert profile.total("allocs", "churn", "left") == 2 * pairs
        sizes[pairs] = profile.path.stat().st_size
    assert sizes[2_000_000] <= 1.1 * sizes[200_000]
