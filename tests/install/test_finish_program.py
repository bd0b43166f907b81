"""A profiled program's exit runs zprof-finish, which loads few libraries, or else zprof itself."""

import re
import shutil

import pytest
from harness import BUILD, ROOT, Profile, output_of, run

FINISH_PROGRAM = "lib/zprof/zprof-finish"

# Every profiled program waits for these to load, so measure the cost of any that is added.
LIBRARIES = {"c", "m", "z", "dwarf", "elf", "json-c", "protobuf-c", "lzma", "md", "zstd"}


def test_it_links_only_what_finishing_needs(folder):
    dynamic = output_of(["readelf", "--dynamic", BUILD / FINISH_PROGRAM], folder)
    needed = set(re.findall(r"NEEDED.*\[lib(.+?)\.so", dynamic))
    assert "c" in needed and needed <= LIBRARIES


@pytest.mark.parametrize("linkage", ["-pie", "-static"])
@pytest.mark.parametrize("removed", ["bin/zprof", FINISH_PROGRAM])
def test_either_program_can_finish(prefix, folder, removed, linkage):
    copy = shutil.copytree(prefix, folder / "copy", ignore=shutil.ignore_patterns("share"))
    source = ROOT / "tests/install/project/app.c"
    output_of([copy / "bin/zprof", "cc", "--profile", linkage, source, "-o", "app"], folder)
    (copy / removed).unlink()
    assert "[profile] app.ecoprof" in run(["./app"], folder).stderr
    assert Profile(folder / "app.ecoprof").total("live-bytes", "main", "forgets") == 700
