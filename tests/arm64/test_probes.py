"""What only aarch64's probes can get wrong."""

from pathlib import Path

import pytest
from harness import ROOT, build, output_of
from harness.arm64.emulated import BOARDS, Board, EmulatedCase

SOURCES = Path(__file__).with_name("probes")
FAST_SIGNING = "max,pauth-impdef=on"


@pytest.mark.parametrize(
    "name, board, clang",
    [
        ("scalable.c", Board(f"{FAST_SIGNING},sve-default-vector-length=64"), "clang"),
        ("streaming.c", Board(f"{FAST_SIGNING},sme_fa64=off"), "clang-22"),
        ("split_additions.c", BOARDS["plain"], "clang"),
    ],
)
def test_program(folder, name, board, clang):
    EmulatedCase(SOURCES / name, board).check(folder, "plugin", clang)


def test_the_agent_knows_a_copy_probe_from_other_code(folder):
    agent = ROOT / "runtime/agent"
    headers = [agent.parent, agent, agent / "arch/aarch64", agent / "arch/common"]
    flags = ["--target=aarch64-linux-gnu", *(f"-I{path}" for path in headers)]
    build(folder, SOURCES / "own_code.c", flags=flags, options=["--profile-calls"])
    command = [*BOARDS["plain"].emulator(), "./app"]
    assert output_of(command, folder, {"ZPROF": "off"}) == "runs: 2 and 0\n"
