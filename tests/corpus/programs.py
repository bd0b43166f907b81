"""The corpus. A program's work has a size: at FULL it takes about half a second of CPU, and at
SMALL it is short enough for Valgrind."""

from dataclasses import dataclass
from typing import Callable, Optional

from harness.process import Command

from . import clients, inputs
from .cache import workload
from .origins import Built, Origin, Packaged, Use

SMALL, FULL = 1, 10
# Programs allocate for their variables, so every run has the same ones.
ENVIRONMENT = ("env", "-i", "PATH=/usr/bin:/bin", "HOME=/nonexistent", "PYTHONHASHSEED=0")


@dataclass(frozen=True)
class Program:
    """Its output is its standard output, or what a server's client gets, and the folder `out`."""

    name: str
    origin: Origin
    arguments: Callable[[int], Command]
    client: Optional[clients.Client] = None  # a server gets SIGTERM when this has finished
    is_quick: bool = False  # whether ./dev test runs it
    # A program that fills the room which malloc_usable_size reports reallocates more often under
    # Valgrind, whose blocks have none to spare. So heaptrack counts its allocations, and not DHAT.
    uses_spare_room: bool = False
    # Go leaves by the bare system call, so it gets no snapshot at exit. This option keeps it
    # running once its work is done, and the snapshot is taken on request.
    stay_option: str = ""

    def command(self, use: Use, size: int, *tool: object) -> Command:
        executable = self.origin.executable(use)
        return [*ENVIRONMENT, *self.origin.settings(), *tool, executable, *self.arguments(size)]


# Valgrind cannot see je_malloc, so its build sends those calls to malloc.
REDIS_FOR_VALGRIND = """
$CC -O2 -g -c "$SHIM" -o src/shim.o
wraps=$(printf ' -Wl,--wrap=je_%s' malloc calloc realloc free malloc_usable_size)
cd src
$CC -g -rdynamic $wraps -o redis-server-valgrind *.o ../deps/hiredis/libhiredis.a \
    ../deps/lua/src/liblua.a ../deps/hdr_histogram/libhdrhistogram.a \
    ../deps/jemalloc/lib/libjemalloc.a -lm -pthread
"""
# One of Debian's patches replaces the bundled jemalloc with the system's, so it is undone.
REDIS = Built(
    "src/redis-server",
    "redis",
    """cat debian/patches/*USE_SYSTEM_JEMALLOC* | patch -R -p1
    make -C src CC="$CC" CXX="$CXX" USE_SYSTEMD=no redis-server""",
    has_probes=True,
    valgrind_shim=("jemalloc_for_valgrind.c", REDIS_FOR_VALGRIND),
)
# Debian's patches replace Lua's own short Makefile with one for libtool.
LUA = Built(
    "src/lua",
    "lua5.4",
    """cd src
    echo '#define DEB_HOST_MULTIARCH "none"' > lua5.4-deb-multiarch.h
    ls *.c | grep -v luac.c | xargs -n 8 -P "$(nproc)" $CC -O2 -g -DLUA_USE_LINUX -c
    $CC *.o -o lua -lm""",
    has_probes=True,
)
YAML_CPP = Built(
    "build/util/parse",
    "yaml-cpp",
    """cmake -B build -G 'Unix Makefiles' -DCMAKE_BUILD_TYPE=RelWithDebInfo -DBUILD_TESTING=OFF
    cmake --build build --target yaml-cpp-parse""",
    has_probes=True,
)
SQLITE = Built(
    "sqlite3",
    "sqlite3",
    "./configure --disable-readline --disable-shared && make sqlite3",
    has_probes=False,
)
NGINX = Built(
    "objs/nginx", "nginx", "./configure --with-cc-opt='-O2 -Wno-error' && make", has_probes=False
)
PYTHON = ("python3.11-minimal", "libpython3.11-minimal", "libpython3.11-stdlib")
JQ_FILTER = 'group_by(.kind) | map({kind: .[0].kind, words: map(.note | split(" ")) | flatten})'

PROGRAMS = (
    Program(
        "redis",
        REDIS,
        lambda size: ["--port", 0, "--unixsocket", clients.SOCKET, "--save", ""],
        clients.redis,
    ),
    Program("lua", LUA, lambda size: [workload("trees.lua"), size], is_quick=True),
    Program("yaml-cpp", YAML_CPP, lambda size: [inputs.services_yaml(600 * size)]),
    Program(
        "sqlite",
        SQLITE,
        lambda size: [":memory:", f".param set $size {size}", f".read {workload('orders.sql')}"],
        uses_spare_room=True,
    ),
    Program(
        "nginx",
        NGINX,
        lambda size: ["-p", ".", "-e", "stderr", "-c", workload("nginx.conf")],
        clients.http,
    ),
    Program(
        "git",
        Packaged("usr/bin/git", ("git",)),
        lambda size: ["--git-dir", inputs.repository(100 * size), "log", "--patch", "--stat"],
        is_quick=True,
    ),
    Program(
        "python",
        Packaged("usr/bin/python3.11", PYTHON),
        lambda size: ["-B", "-S", workload("word_index.py"), inputs.text(2000 * size)],
    ),
    Program(
        "openssl",
        Packaged("usr/bin/openssl", ("openssl", "libssl3")),
        lambda size: ["dgst", "-sha512", *[inputs.text(40_000)] * 10 * size],
    ),
    Program(
        "vpxenc",
        Packaged("usr/bin/vpxenc", ("vpx-tools", "libvpx7")),
        lambda size: [*"--codec=vp8 --ivf -p 1 -t 1 -q -o -".split(), inputs.video(4 * size)],
    ),
    Program(
        "flac",
        Packaged("usr/bin/flac", ("flac", "libflac12", "libogg0")),
        lambda size: ["-8", "--silent", "--stdout", inputs.audio(12 * size)],
        is_quick=True,
    ),
    Program(
        "zstd",
        Packaged("usr/bin/zstd", ("zstd",)),
        lambda size: ["-12", "-T2", "-B1M", "--stdout", inputs.text(12_000 * size)],
    ),
    Program(
        "jq",
        Packaged("usr/bin/jq", ("jq", "libjq1", "libonig5")),
        lambda size: ["-c", JQ_FILTER, inputs.orders_json(2000 * size)],
    ),
    Program(
        "ripgrep",
        Packaged("usr/bin/rg", ("ripgrep",)),
        lambda size: ["-j1", "-I", "-r", "$2 $1", r"(\w+) (\w+)", inputs.text(12_000 * size)],
    ),
    Program(
        "hugo",
        Packaged("usr/bin/hugo", ("hugo", "libsass1", "libwebp7")),
        lambda size: [
            *("--quiet", "--noBuildLock", "--source", inputs.site(25 * size)),
            *("--destination", "/proc/self/cwd/out"),
        ],
        stay_option="--watch",
    ),
)
