"""The agent's reader of aarch64 code, against the unwind tables of a libc."""

import re
from collections import Counter

from harness import ROOT, output_of
from harness.arm64.emulated import BOARDS
from harness.arm64.product import COMPILERS_ROOT, TRIPLE

AGENT = ROOT / "runtime/agent"


def test_it_finds_the_frames_that_tables_describe(folder):
    arch = AGENT / "arch/aarch64"
    sources = [*AGENT.glob("core/unwind/*frame*.c"), AGENT / "core/unwind/expression.c"]
    sources += [arch / f"{name}.c" for name in ("cpu", "follow", "instruction", "returns")]
    flags = ["-O1", "-D_GNU_SOURCE", f"-I{AGENT}", f"-I{arch}", f"-I{AGENT}/arch/common"]
    tool = ROOT / "tests/agent/compare_returns.c"
    output_of([f"{TRIPLE}-gcc", *flags, *sources, tool, "-o", "compare"], folder)
    libc = COMPILERS_ROOT / "lib/libc.so.6"
    listing = output_of([f"{TRIPLE}-objdump", "--disassemble", "--no-show-raw-insn", libc], folder)
    addresses = re.findall(r"^ +(\w+):\t(?!nop)", listing, re.M)[::23]
    lines = "".join(f"{address}\n" for address in addresses)
    printed = output_of([*BOARDS["plain"].emulator(), "./compare"], folder, input=lines)
    found = Counter(line.split()[0] for line in printed.splitlines())
    assert found["same"] > 8000
    # The rest is mostly code on its way to abort, where the tables are believed.
    assert found["none"] < found["same"] / 15 and found["another"] < found["same"] / 250
