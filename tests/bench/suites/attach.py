"""attaching to a running program"""

import contextlib
import functools
import time
from pathlib import Path
from typing import Iterator

from harness import output_of, run, start

from ..duet import cpu_cost
from ..figure import FEWEST_ROUNDS, median_of
from ..measure import Bench
from ..table import Row, milliseconds
from ..workload import DOCUMENTS, INTERPRETER, REAL_PROGRAMS, Build, Workload

WORKLOADS = (INTERPRETER, DOCUMENTS)
STALLS = Workload("stalls.c")
BUILDS = [Build(workload) for workload in (*WORKLOADS, STALLS)]


def await_program(pid: int, program: Path) -> None:
    """A duet starts it through taskset."""
    while Path(f"/proc/{pid}/exe").resolve() != program.resolve():
        time.sleep(0.001)


@contextlib.contextmanager
def attached(bench: Bench, program: Path, briefly: bool, folder: Path, pid: int) -> Iterator[None]:
    await_program(pid, program)
    ending = ["--for", "20ms"] if briefly else []
    with start([bench.zprof, "attach", pid, "--quiet", *ending], folder) as tool:
        yield
        said = tool.communicate()[1]
        assert tool.returncode == 0 and not said, said


def cost_while_attached(bench: Bench, workload: Workload, amount: int) -> Row:
    """The baseline is started by `zprof run`, whose own work is a small part of so long a run."""
    command = [workload.native(), amount]
    companion = functools.partial(attached, bench, workload.native(), False)
    cost = cpu_cost(
        [bench.zprof, "run", "-q", *command], command, bench.rounds(), (None, companion)
    )
    work = f"{workload.name} while attached: CPU, of zprof run"
    return Row(work, cost.ratio, 1.02, "{:.3f}x".format, f"{cost.baseline_s:.2f} s")


def cost_afterwards(bench: Bench, workload: Workload, amount: int) -> Row:
    """The whole run, with an attachment of 20 ms at its start."""
    command = [workload.native(), amount]
    companion = functools.partial(attached, bench, workload.native(), True)
    cost = cpu_cost(command, command, bench.rounds(), (None, companion))
    work = f"{workload.name} after detaching: CPU, of native"
    return Row(work, cost.ratio, 1.01, "{:.3f}x".format, f"{cost.baseline_s:.2f} s")


def pause(bench: Bench) -> Row:
    """The program's only thread reports the longest that it went without running."""
    longest_s = []
    for _ in range(bench.rounds()):
        with start([STALLS.native()], bench.folder) as program:
            assert program.stdout
            program.stdout.readline()
            output_of([bench.zprof, "attach", program.pid, "--for", "100ms"], bench.folder)
            longest_s.append(float(program.communicate()[0]))
    return Row(
        "the longest pause in an attach and a detach", median_of(longest_s), 0.05, milliseconds
    )


def slowest_refusal(bench: Bench) -> Row:
    """zprof waits longest for a thread that never comes to a safe place, as in a blocked write."""
    with start(["dd", "if=/dev/zero", "bs=1M", "count=1"]) as program:
        time.sleep(0.2)
        taken_s = []
        for _ in range(FEWEST_ROUNDS):
            start_s = time.monotonic()
            done = run([bench.zprof, "attach", program.pid], bench.folder)
            taken_s.append(time.monotonic() - start_s)
            assert "came to a safe place" in done.stderr, done.stderr
    return Row("the slowest refusal", median_of(taken_s), 2, milliseconds)


def measure(bench: Bench) -> Iterator[Row]:
    yield pause(bench)
    yield slowest_refusal(bench)
    for row_of in (cost_while_attached, cost_afterwards):
        for workload in WORKLOADS:
            yield row_of(bench, workload, 3 * REAL_PROGRAMS[workload])
