"""The programs whose patch is tried. Debian's come with tests of their own."""

import shutil
from pathlib import Path
from typing import Callable

from harness import ROOT

from . import inputs
from .cache import DEBIAN
from .patches import Project

CMAKE = "cmake -G 'Unix Makefiles' -DCMAKE_BUILD_TYPE=RelWithDebInfo"


def one_file(path: str, *arguments: object) -> Project:
    source = ROOT / path
    return Project(
        source.stem,
        lambda folder: shutil.copy(source, folder),
        f"$CXX -O2 -g -std=gnu++17 {source.name} -o app",
        "app",
        lambda: list(arguments),
    )


def from_debian(package: str) -> Callable[[Path], object]:
    return lambda folder: shutil.copytree(
        DEBIAN.source(package), folder, symlinks=True, dirs_exist_ok=True
    )


# The generated tests of the emitter take minutes to compile.
YAML_CPP_TESTS = """
mkdir objects && cd objects
ls ../test/*.cpp ../test/*/*.cpp | grep -v gen_emitter |
    xargs -n 1 -P "$(nproc)" clang++ -w -c -I../include -I../src -I../test
clang++ *.o ../build/libyaml-cpp.a -lgmock -lgtest -pthread -o tests && ./tests
"""

PROJECTS = (
    one_file("tests/bench/workloads/documents.cpp", 30),
    one_file("docs/examples/word_count.cpp"),
    Project(
        "tinyobjloader",
        from_debian("tinyobjloader"),
        "$CXX -O2 -g loader_example.cc -o loader_example",
        "loader_example",
        lambda: [inputs.mesh(300)],
        "cd tests && clang++ -I.. -DTINYOBJLOADER_IMPLEMENTATION tester.cc -o tester && ./tester",
        timing_line="Parsing time",
    ),
    Project(
        "ninja",
        from_debian("ninja-build"),
        f"{CMAKE} -B build && cmake --build build --target ninja",
        "build/ninja",
        lambda: ["-f", inputs.build_ninja(40_000), "-t", "targets", "all"],
        "cmake --build build --target ninja_test && cd build && ./ninja_test",
    ),
    Project(
        "yaml-cpp",
        from_debian("yaml-cpp"),
        f"{CMAKE} -B build -DBUILD_TESTING=OFF && cmake --build build --target yaml-cpp-parse",
        "build/util/parse",
        lambda: [inputs.notes_yaml(20_000)],
        YAML_CPP_TESTS,
    ),
)
