"""The agent reads .eh_frame as readelf does, and its fast walk agrees with its full one."""

import re
import subprocess

from harness import ROOT, build, output_of

AGENT = ROOT / "runtime/agent"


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


def test_every_rule_of_libc(folder):
    sources = [ROOT / "tests/agent/print_rules.c", *AGENT.glob("core/unwind/*frame*.c")]
    folders = [f"-I{AGENT}", f"-I{AGENT}/arch/x86_64"]
    output_of(["gcc", "-O1", "-D_GNU_SOURCE", *folders, *sources, "-o", "print_rules"], folder)
    libc = output_of(["gcc", "-print-file-name=libc.so.6"], folder).strip()
    expected = dict(rules_by_readelf(libc))
    assert len(expected) > 10_000
    addresses = "".join(f"{address}\n" for address in expected)
    printed = subprocess.check_output([folder / "print_rules"], input=addresses, text=True)
    assert dict(zip(expected, printed.splitlines())) == expected


def test_marked_walks_in_a_real_program(folder):
    source = ROOT / "tests/bench/workloads/documents.cpp"
    profile = build(folder, source, flags=["-O1"]).profile(1, env={"ZPROF_CHECK_WALKS": "1"})
    assert profile.total("allocs", "main") > 250_000
    assert not profile.warns("ZPROF_CHECK_WALKS")
