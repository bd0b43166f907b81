"""The part of ./dev test arm64 that needs only the cross compiler, and so runs with every test."""

import shutil

import pytest
from harness import PROGRAMS, ZPROF, Profile, build, output_of, run, zprof
from harness.arm64.emulated import BOARDS, EmulatedCase
from harness.arm64.product import COMPILERS_ROOT, TRIPLE, agent


@pytest.mark.parametrize(
    "name, board",
    [
        ("core/alloc_entry_points.c", "plain"),
        ("core/inlined_frames.c", "protected"),
        ("calls/paths.c", "protected"),
        ("copies/bytewise.c", "plain"),
        ("guest/static_link.c", "plain"),
    ],
)
def test_program(folder, name, board):
    case = EmulatedCase(PROGRAMS / name, BOARDS[board])
    case.check(folder, case.route(board), "clang")


def test_a_stripped_programs_recording_is_finished_where_it_was_built(folder):
    built, board, copied = (folder / name for name in ("built", "board", "copied"))
    for place in (built, board, copied):
        place.mkdir()
    source = 'FRAME void f(void) { KEEP(strdup(KEEP("four"))); } int main(void) { f(); }'
    build(built, source, "cc", flags=[f"--target={TRIPLE}"])
    output_of([f"{TRIPLE}-strip", built / "app", "-o", board / "app"])
    launch = ["-E", f"LD_PRELOAD={agent()}", "-E", "_ZPROF_SAVED="]
    assert "the run is kept" in run([*BOARDS["plain"].emulator(), *launch, "./app"], board).stderr
    (recording,) = (shutil.move(path, copied) for path in board.glob("*.rec"))
    shutil.rmtree(board)

    refused = zprof("finish", "--sysroot", board, recording)
    assert refused.returncode == 1 and "check --sysroot" in refused.stderr
    done = zprof("finish", "--sysroot", COMPILERS_ROOT, "--symbols", built, recording)
    assert done.returncode == 0, done.stderr
    profile = Profile(copied / "app.ecoprof")
    assert profile.total("alloc-bytes", "main", "f", "strdup") == 5
    assert "app.c:2" in done.stderr and not profile.warns("offsets")


def test_a_static_link_says_how_to_get_the_agent(folder):
    (folder / "bin").mkdir()
    shutil.copy(ZPROF, folder / "bin")
    link = [folder / "bin/zprof", "cc", "--profile", f"--target={TRIPLE}", "-static", "app.o"]
    done = run(link, folder)
    assert done.returncode == 1 and "-DZPROF_AGENT_ONLY=ON" in done.stderr
