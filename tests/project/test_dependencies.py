"""Dependencies point one way, between rooms and between the folders of a room, judged by what
each source includes."""

import os
import re
from pathlib import Path

import pytest
from harness import ROOT

# Each room, and the parts of the tree beyond itself whose headers it may include.
MAY_INCLUDE = {
    "format": [],
    "runtime/abi": [],
    "runtime/include": [],
    "runtime/demangle": [],
    "pass": ["runtime/abi", "runtime/demangle", "format/containers"],
    "runtime/agent": ["runtime/abi", "runtime/include"],
    "runtime/writer": ["runtime/abi", "runtime/demangle", "format"],
    "viewer": [
        "format",
        "runtime/writer/include",
        "runtime/abi/compile_commands.h",
        "runtime/abi/control.h",
        "runtime/abi/copy_proofs.h",
        "runtime/abi/launch.h",
        "runtime/abi/processor.h",
        "runtime/abi/trace_settings.h",
    ],
}

# The folders of a room from the bottom up, one layer to a line. A folder may include itself and
# any that stands before it, so there can be no cycle. Each subfolder counts as a folder of its own,
# and "." is the top of the room.
LAYERS = {
    "format": [
        "include",
        "containers system files",
        "tables heap",
        ".",
    ],
    "pass": [
        "host ir bootstrap",
        "target source effects",
        "steps steps/calls steps/copies steps/types steps/proofs",
        "x86_64 x86_64/bootstrap x86_64/host",
        "aarch64 aarch64/bootstrap aarch64/host",
        ".",
    ],
    "runtime/agent": [
        "arch/common/machine arch/x86_64/machine arch/aarch64/machine",
        "base arch/common arch/x86_64 arch/aarch64 libc",
        "core/process core/record core/unwind core/cells core/signal",
        "features/heap features/arena features/mappings features/footprint",
        "features/history features/schedule features/copies",
        "features/calls features/timeline features/taps features/redaction features/spans",
        "features/sample",
        "features/probes features/waits features/servers features/snapshot features/control",
        "features/attach",
        "lifecycle",
        "api hooks hooks/shared hooks/static",
    ],
    "runtime/writer": [
        "include base",
        "recording process",
        "dwarf symbols",
        "stacks types snapshot",
        "convert .",
        "attach x86_64 aarch64",
    ],
    "viewer": [
        "terminal assets",
        "analysis/costs analysis/source analysis/calls analysis/combine",
        "analysis/heap analysis/memory analysis/trace analysis/history analysis/checks",
        "analysis/threads",
        "output",
        "analysis/advice",
        "patch/sources patch/clang patch",
        "report report/sections export web/parts web web/server",
        "views",
        "cli driver live live/top",
        "actions",
        "console dap doctor",
        "commands/record commands/read commands/live commands",
        "manual .",
    ],
}

# The start of a library's header names, and the one room that may know the library.
LIBRARY_ROOMS = {
    "llvm": "pass",
    "libdwarf": "runtime/writer",
    "dwarf.h": "runtime/writer",
    "protobuf-c": "format",
    "ecoprof.pb-c.h": "format",
}

SOURCES = [
    path.relative_to(ROOT)
    for top in ("format", "pass", "runtime", "viewer")
    for path in sorted((ROOT / top).rglob("*"))
    if path.suffix in (".c", ".cpp", ".h", ".S")
]


def room_of(source):
    rooms = [room for room in MAY_INCLUDE if source.is_relative_to(room)]
    assert rooms, f"{source} is in no room"
    return rooms[0]


def may_include(source, name, quoted):
    room = room_of(source)
    if any(name.startswith(start) and room != owner for start, owner in LIBRARY_ROOMS.items()):
        return False
    ending = os.path.normpath(source.parent / name) if name.startswith("..") else name
    candidates = [path for path in SOURCES if f"/{path}".endswith(f"/{ending}")]
    if not candidates or not (quoted or any("include" in path.parts for path in candidates)):
        return True  # a system header, or a generated one
    allowed = [room, *MAY_INCLUDE[room]]
    return any(path.is_relative_to(part) for path in candidates for part in allowed)


def folders_in_order(room):
    return [Path(room, folder) for layer in LAYERS[room] for folder in layer.split()]


def points_down(source, name):
    """False if `name` is a header of the source's room, in a folder after the source's own."""
    room = room_of(source)
    if room not in LAYERS:
        return True
    searched = (source.parent, Path(room), Path(room).parent, Path(room, "include"))
    searched += (Path(room, "arch/x86_64"),)
    paths = (Path(os.path.normpath(folder / name)) for folder in searched)
    header = next((path for path in paths if (ROOT / path).is_file()), None)
    if not header or not header.is_relative_to(room):
        return True
    if header.parent.name == source.parent.name == "machine":
        return True  # the common headers and a processor's make up one interface
    order = folders_in_order(room)
    return source.parent in order and header.parent in order[: order.index(source.parent) + 1]


def forbidden_includes(source, text):
    includes = re.findall(r'^\s*#\s*include\s*(["<])(.+?)[">]', text, re.MULTILINE)
    return [
        f"{source} includes {name}"
        for bracket, name in includes
        if not may_include(source, name, quoted=bracket == '"') or not points_down(source, name)
    ]


def test_every_include_points_the_right_way():
    found = [forbidden_includes(source, (ROOT / source).read_text()) for source in SOURCES]
    assert sum(found, []) == []


@pytest.mark.parametrize("room", LAYERS)
def test_every_folder_has_one_place_in_its_room(room):
    with_sources = {source.parent for source in SOURCES if source.is_relative_to(room)}
    assert sorted(folders_in_order(room)) == sorted(with_sources)


@pytest.mark.parametrize(
    "source, line",
    [
        ("viewer/main.c", '#include "abi/recording.h"'),
        ("viewer/main.c", "#include <libdwarf/libdwarf.h>"),
        ("format/file.c", '#include "../viewer/report/report.h"'),
        ("runtime/agent/any.c", "#include <ecoprof.h>"),
        ("viewer/report/section.c", '#include "export/pprof.h"'),
        ("runtime/writer/symbols/any.c", '#include "writer/types/types.h"'),
        ("format/containers/map.c", '#include "heap/graph.h"'),
        ("format/heap/graph.c", '#include "../envelope.h"'),
        ("runtime/agent/core/cells/cells.c", '#include "features/heap/heap.h"'),
        ("runtime/agent/features/heap/heap.c", '#include "lifecycle/features.h"'),
        ("format/unlisted/any.c", '#include "containers/map.h"'),
    ],
)
def test_a_wrong_include_is_noticed(source, line):
    assert forbidden_includes((ROOT / source).relative_to(ROOT), line)


def test_the_only_cxx_is_the_plugin_shim():
    assert {str(path) for path in SOURCES if path.suffix == ".cpp"} <= {"pass/plugin.cpp"}
