"""Other tools agree: Valgrind on what is leaked, and memlab on what is retained."""

import json
import re
from pathlib import Path

import pytest
from harness import PROGRAMS, ROOT, build, output_of, run

TANGLE = Path(__file__).with_name("tangle.c")
HEAP = {"ZPROF_HEAP": 1}


@pytest.mark.parametrize(
    "source",
    [TANGLE, *(PROGRAMS / "heap" / name for name in ("roots.c", "containers.cpp"))],
    ids=lambda source: source.stem,
)
def test_memcheck_finds_the_same_leaks(folder, source):
    # This Valgrind cannot read clang's DWARF 5.
    app = build(folder, source, flags=["-gdwarf-4"])
    heap = app.profile(env=HEAP).report()["heap"]
    said = run(["valgrind", "--leak-check=summary", app.plain], folder).stderr.replace(",", "")
    pattern = r"(\w+) (?:lost|reachable): (\d+) bytes in (\d+) blocks"
    theirs = {kind: (int(size), int(count)) for kind, size, count in re.findall(pattern, said)}

    def their_sum(*kinds):
        return [sum(theirs[kind][i] for kind in kinds) for i in (0, 1)]

    def our_sum(*states):
        return [sum(heap[state][key] for state in states) for key in ("bytes", "blocks")]

    assert their_sum("definitely", "indirectly") == our_sum("leaked_directly", "leaked_indirectly")
    # Memcheck may call a cycle definitely lost although another leak points to it.
    assert their_sum("definitely")[1] >= our_sum("leaked_directly")[1]
    # Memcheck has libc free its own buffers first, and doubts a pointer into a block's middle.
    assert their_sum("still", "possibly") == our_sum("reachable")


def read_by_memlab(profile):
    folder = profile.path.parent
    profile.view("--heapsnapshot", "-o", "app.heapsnapshot")
    script = ROOT / "tests/consumers/retained_sizes.js"
    output_of(["node", script, "app.heapsnapshot", "objects.json"], folder, {"TMPDIR": folder})
    return json.loads((folder / "objects.json").read_text())


def test_memlab_finds_the_same_retained_sizes(folder):
    source = folder / "app.c"
    source.write_text(TANGLE.read_text().replace("struct knot", "struct nœud𝑥"))
    profile = build(folder, source).profile(env=HEAP)
    ours = profile.report("--rows", "5000")["heap"]["largest"]
    assert len(ours) == 3000 and {row["state"] for row in ours} > {"reachable"}
    theirs = read_by_memlab(profile)
    assert {row["id"]: row["retained_bytes"] for row in ours} == {
        each["index"] - 2: each["retained"] for each in theirs
    }
    assert {each["name"] for each in theirs} == {"nœud𝑥"}
    assert {field for each in theirs for field in each["fields"]} == {"ends[]"}
