"""turning a recording into a profile"""

import os
import resource
from typing import Iterator

from harness import ROOT, output_of
from harness.process import Command

from ..figure import median_of
from ..measure import Bench
from ..rivals import usual_arguments
from ..table import Row, milliseconds
from ..workload import CHURN, DOCUMENTS, INTERPRETER, native_and_profiled

BUILDS = native_and_profiled(CHURN, DOCUMENTS, INTERPRETER)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def finishing(bench: Bench, name: str, command: Command, target_s: float) -> Row:
    """The agent is told that its parent will finish the recording, so it leaves it."""
    output = bench.folder / "finished.ecoprof"
    settings = {
        "LD_PRELOAD": bench.prefix / "lib/libzprof.so",
        "ZPROF_OUTPUT": output,
        "_ZPROF_PARENT": os.getpid(),
    }
    output_of(command, bench.folder, settings)
    (recording,) = bench.folder.glob(f"{output.name}.*.rec")
    copy, times_s = bench.folder / "copy.rec", []
    for _ in range(bench.rounds()):
        output_of(["cp", "--sparse=always", recording, copy])
        before_s = children_cpu_s()
        output_of([bench.prefix / "lib/zprof/zprof-finish", "finish", copy, "-o", output])
        times_s.append(children_cpu_s() - before_s)
    recording.unlink()
    size = f"a profile of {output.stat().st_size // 1000:,} kB"
    return Row(f"{name}: CPU, with the summary", median_of(times_s), target_s, milliseconds, size)


def measure(bench: Bench) -> Iterator[Row]:
    for workload in (CHURN, DOCUMENTS, INTERPRETER):
        command = [bench.profiled(workload), *usual_arguments(bench, workload)]
        yield finishing(bench, workload.name, command, 0.05)
    source = ROOT / "docs/examples/word_count.cpp"
    compiling = ["clang++", "-O2", "-c", source, "-o", "word_count.o"]
    yield finishing(bench, "Debian's clang, compiling word_count.cpp", compiling, 1)
