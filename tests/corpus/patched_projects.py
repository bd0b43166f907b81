"""The programs whose patch is tried. Each is built by its own build system, and has its own tests."""

import shutil
from pathlib import Path
from typing import Callable

from harness import ROOT

from . import inputs
from .cache import DEBIAN
from .patches import Project

CMAKE = "cmake -G 'Unix Makefiles' -DCMAKE_CXX_FLAGS_RELWITHDEBINFO='-O2 -g' -DCMAKE_BUILD_TYPE=RelWithDebInfo"


def one_file(path: str, *arguments: object) -> Project:
    source = ROOT / path
    return Project(
        source.stem,
        lambda folder: shutil.copy(source, folder),
        f"$CXX -O2 -g {source.name} -o app",
        "app",
        lambda folder: list(arguments),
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
    one_file("tests/bench/workloads/documents.cpp", 10),
    one_file("docs/examples/word_count.cpp"),
    Project(
        "timew",
        from_debian("timew"),
        f"{CMAKE} . && make timew_executable",
        "src/timew",
        lambda folder: ["export"],
        "cd test; for test in export tags summary track move join split tag untag; do ./$test.t; done",
        lambda: [f"TIMEWARRIORDB={inputs.time_sheets(3000)}", "TZ=UTC"],
    ),
    Project(
        "jsonnet",
        from_debian("jsonnet"),
        "make OPT=-O2 jsonnet",
        "jsonnet",
        lambda folder: [folder / "perf_tests/realistic1.jsonnet"],
        "examples/check.sh && test_suite/run_tests.sh",
    ),
    Project(
        "yaml-cpp",
        from_debian("yaml-cpp"),
        f"{CMAKE} -B build -DBUILD_TESTING=OFF && cmake --build build --target yaml-cpp-parse",
        "build/util/parse",
        lambda folder: [inputs.services_yaml(3000)],
        YAML_CPP_TESTS,
    ),
)
