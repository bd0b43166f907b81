"""the instructions of the fast paths on aarch64, beside x86-64's, counted under emulation"""

import functools
import itertools
from pathlib import Path
from typing import Iterator

from harness import BUILD, output_of, start
from harness.arm64.emulated import BOARDS
from harness.arm64.product import agent

from ..figure import exactly
from ..measure import Bench
from ..table import Row, times
from ..workload import SOURCES

REPEATS = 300
# With nothing that runs by the clock, a count is the same every time.
NO_TIMERS = ("ZPROF_HZ=0", "ZPROF_HISTORY=0")
COUNTS_ONLY = "ZPROF_CALL_TIME=sampled"
ONE_LINE_AN_INSTRUCTION = ("-singlestep", "-d", "exec,nochain")

# The work, its operation in the workload, zprof's option or the compiler's, and one setting.
ROWS = [
    ("a counted call", "call", "--profile-calls", COUNTS_ONLY),
    ("a counted, inlined call", "inlined_call", "--profile-calls", COUNTS_ONLY),
    ("a timed call", "call", "--profile-calls", "ZPROF_CALL_TIME=measured"),
    ("an allocation and its free", "allocation", "--profile", "ZPROF_LIGHT=0"),
    ("not rebuilt, with frame pointers", "allocation", "-fno-omit-frame-pointer", "ZPROF_LIGHT=0"),
    ("not rebuilt, without them", "allocation", "-fomit-frame-pointer", "ZPROF_LIGHT=0"),
    ("not rebuilt, in light mode", "allocation", "-fomit-frame-pointer", "ZPROF_LIGHT=1"),
]


def is_zprofs(flag: str) -> bool:
    return flag.startswith("--profile")


@functools.cache
def instructions(folder: Path, processor: str, operation: str, flag: str, setting: str) -> float:
    """For one turn of the workload's loop. With no setting it runs without the agent."""
    program = folder / f"{processor}{flag}"
    if not program.exists():
        compiler = ["clang", f"--target={processor}-linux-gnu", "-O2"]
        compiler.append(f"-fpass-plugin={BUILD}/lib/zprof.so" if is_zprofs(flag) else flag)
        source = SOURCES / "one_operation.c"
        output_of([*compiler, source, "-o", program], env={"ZPROF_FLAGS": flag})
    is_arm = processor == "aarch64"
    emulator = BOARDS["plain"].emulator() if is_arm else ["qemu-x86_64"]
    if setting:
        preload = f"LD_PRELOAD={agent() if is_arm else BUILD / 'lib/libzprof.so'}"
        for variable in (preload, "_ZPROF_SAVED=", *NO_TIMERS, setting):
            emulator += ["-E", variable]
    command = [*emulator, *ONE_LINE_AN_INSTRUCTION, program, operation, REPEATS]
    with start(command, folder) as emulation:
        assert emulation.stderr
        parts = itertools.groupby(emulation.stderr, lambda line: " boundary\n" in line)
        lengths = [sum(1 for _ in lines) for _, lines in itertools.islice(parts, 4)]
    assert len(lengths) == 4, f"{program.name} did not repeat the {operation}"
    return lengths[2] / REPEATS


def measure(bench: Bench) -> Iterator[Row]:
    for work, operation, flag, setting in ROWS:
        plain_flag = "-O2" if is_zprofs(flag) else flag
        whole, added = {}, {}
        for processor in ("aarch64", "x86_64"):
            whole[processor] = instructions(bench.folder, processor, operation, flag, setting)
            native = instructions(bench.folder, processor, operation, plain_flag, "")
            added[processor] = whole[processor] - native
        detail = "{aarch64:.0f} and {x86_64:.0f}".format
        yield Row(
            f"{work}: instructions, of x86-64's",
            exactly(whole["aarch64"] / whole["x86_64"]),
            1.3,
            times,
            f"{detail(**whole)}, of which zprof adds {detail(**added)}",
        )
