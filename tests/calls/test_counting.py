"""Counts are the same however the program is built and whether or not the clock is read."""

import collections
import re

import pytest
from harness import PROGRAMS, ROOT, Profile, build, output_of, zprof
from harness.case import Case

CALLS = ["--profile-calls"]
ONLY_COUNT = {"ZPROF_CALL_TIME": "sampled"}
TIMED_ONLY = "measured_time"
CASES = sorted(path for path in (PROGRAMS / "calls").iterdir() if path.stem != TIMED_ONLY)
STEPS = """
static void step(void) { __asm__ volatile(""); }
void work(long count) { TIMES(count) step(); }
int main(void) { work(*KEEP(&(long){3000000})); }
"""


@pytest.mark.parametrize("source", CASES, ids=lambda path: path.stem)
def test_the_inline_path_gives_the_known_answers(folder, source):
    case = Case(source)
    case.header["env"].append("ZPROF_CALL_TIME=sampled")
    case.check(folder, "plugin", "clang")


@pytest.mark.parametrize(
    "flags", ["-O0", "-flto -fuse-ld=lld", "-flto=thin", "-static", "-g0 -s", "-fsanitize=address"]
)
def test_any_build(folder, flags):
    app = build(folder, STEPS, "cc", options=CALLS, flags=flags.split())
    assert app.run(env=ONLY_COUNT).returncode == 0
    assert Profile(folder / "app.ecoprof").stacks("calls", "step") == [
        (["main", "work", "step"], 3_000_000)
    ]


def test_sampled_call_time_reads_no_clock_and_names_tiny_functions(folder):
    build(folder, STEPS, "cc", options=CALLS)
    assert zprof("run", "--call-time", "sampled", "./app", cwd=folder).returncode == 0
    profile = Profile(folder / "app.ecoprof")
    assert "measured" not in profile.view()
    assert profile.report()["worth_skipping"] == [{"name": "step", "calls": 3_000_000}]
    assert re.search(r"Worth skipping.*\n.*\n *3,000,000 +100.0% +step", profile.view())

    refused = zprof("run", "--call-time", "smapled", "./app", cwd=folder)
    assert refused.returncode == 2 and "measured|sampled" in refused.stderr


def test_the_cost_of_timed_probes_goes_to_zprof(folder):
    profile = build(folder, STEPS, options=CALLS).profile()
    assert profile.own("time", "[zprof]") > 3_000  # far less than two clock reads a call
    assert "__zprof" not in profile.view("--folded", "samples", "--all-frames")
    assert profile.total("time") <= profile.report()["wall_us"] * 1.01


def test_without_an_agent_the_probes_do_nothing(folder):
    build(folder, STEPS, options=CALLS).run_unchanged(env={"ZPROF": "off"})
    assert not list(folder.glob("*.ecoprof*"))


def test_counts_on_a_real_program_are_those_of_clangs_own_instrumentation(folder):
    duktape = ["-I/usr/share/duktape", "/usr/share/duktape/duktape.c", "-lm"]
    flags = ["-O0", "-fprofile-instr-generate", *duktape]
    app = build(folder, ROOT / "tests/bench/workloads/interpreter.c", options=CALLS, flags=flags)
    assert app.run(1, env=ONLY_COUNT).returncode == 0

    profdata = output_of(["clang", "-print-prog-name=llvm-profdata"]).strip()
    listing = output_of([profdata, "show", "--all-functions", "default.profraw"], folder)
    expected = collections.Counter()
    for name, count in re.findall(r"(\w+):\n +Hash.*\n.*\n +Function count: (\d+)", listing):
        expected[name] += int(count)
    counted = collections.Counter()
    for row in Profile(folder / "app.ecoprof").report()["functions"]:
        counted[row["name"]] += row["calls"] or 0
    assert len(+expected) > 400
    assert +counted == +expected
