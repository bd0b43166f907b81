"""The agent reads .eh_frame as readelf does, and its fast walk agrees with its full one."""

import re
import subprocess
from collections import Counter

import pytest
from harness import PROCESSOR, ROOT, build, output_of

AGENT = ROOT / "runtime/agent"

reads_x86_64 = pytest.mark.skipif(
    PROCESSOR != "x86_64", reason="it reads this machine's libc as x86-64"
)


def rules_by_readelf(binary):
    """The rule at each address where it changes, unless it is one that only readelf can print."""
    command = ["readelf", "--debug-dump=frames-interp,no-follow-links", binary]
    for description in output_of(command, ROOT).split("\n\n"):
        heading, *table = description.splitlines() or [""]
        span = re.search(r" FDE .*\.\.(\w+)", heading)
        if not span or not table:
            continue
        columns = table[0].split()
        rows = [dict(zip(columns, re.sub(r" \(\w+\)", "", row).split())) for row in table[1:]]
        for row in {row["LOC"]: row for row in rows}.values():
            rbp = row.get("rbp", "u")
            if row["CFA"] != "exp" and row["ra"] == "c-8" and row["LOC"] < span[1]:
                yield row["LOC"], f"{row['CFA']} {int(rbp[1:]) if rbp[0] == 'c' else 0}"


def build_tool(folder, name):
    arch = AGENT / "arch/x86_64"
    sources = [*AGENT.glob("core/unwind/*frame*.c"), AGENT / "core/unwind/expression.c"]
    sources += [arch / "instruction.c", arch / "returns.c", ROOT / f"tests/agent/{name}.c"]
    flags = ["-O1", "-D_GNU_SOURCE", f"-I{AGENT}", f"-I{arch}", f"-I{AGENT}/arch/common"]
    output_of(["gcc", *flags, *sources, "-o", name], folder)


def find(library):
    return output_of(["gcc", f"-print-file-name={library}"], ROOT).strip()


@reads_x86_64
def test_every_rule_of_libc(folder):
    build_tool(folder, "print_rules")
    expected = dict(rules_by_readelf(find("libc.so.6")))
    assert len(expected) > 10_000
    addresses = "".join(f"{address}\n" for address in expected)
    printed = subprocess.check_output([folder / "print_rules"], input=addresses, text=True)
    assert dict(zip(expected, printed.splitlines())) == expected


@reads_x86_64
@pytest.mark.parametrize("library", ["libc.so.6", "libx264.so"])
def test_instructions_are_as_long_as_objdump_says(folder, library):
    build_tool(folder, "print_lengths")
    listing = output_of(["objdump", "--disassemble", "--insn-width=15", find(library)], folder)
    # objdump joins fwait (9b) to the instruction after it.
    codes = set(re.findall(r":\t(?!9b)(\w\w(?: \w\w)*) *\t", listing))
    assert len(codes) > 50_000
    lines = "".join(f"{code}\n" for code in codes)
    assert subprocess.check_output([folder / "print_lengths"], input=lines, text=True) == ""


@reads_x86_64
def test_reading_the_code_finds_the_frames_that_tables_describe(folder):
    build_tool(folder, "compare_returns")
    listing = output_of(["objdump", "--disassemble", "--no-show-raw-insn", find("libc.so.6")], ROOT)
    addresses = re.findall(r"^ +(\w+):\t(?!.*(?:nop|xchg +%ax))", listing, re.M)[::5]
    lines = "".join(f"{address}\n" for address in addresses)
    printed = subprocess.check_output([folder / "compare_returns"], input=lines, text=True)
    found = Counter(line.split()[0] for line in printed.splitlines())
    assert found["same"] > 20_000
    # The rest is mostly code on its way to abort. A walk also checks what a wrong frame gives.
    assert found["none"] < found["same"] / 25 and found["another"] < found["same"] / 250


def test_marked_walks_in_a_real_program(folder):
    source = ROOT / "tests/bench/workloads/documents.cpp"
    profile = build(folder, source, flags=["-O1"]).profile(1, env={"ZPROF_CHECK_WALKS": "1"})
    assert profile.total("allocs", "main") > 250_000
    assert not profile.warns("ZPROF_CHECK_WALKS")
