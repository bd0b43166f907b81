"""What qemu-user cannot do, under Debian's arm64 kernel. The aarch64 zprof makes each profile, and
this machine's reads it."""

import contextlib
import functools
import json
import shutil

import pytest
from harness import PROGRAMS, ROOT, ZPROF, Profile, build, output_of
from harness.arm64.booted import KERNELS, BootedCase, boot
from harness.arm64.emulated import BOARDS
from harness.arm64.places import booted_programs, emulated_programs, matching
from harness.arm64.product import DEBIAN, TRIPLE, debian_root, whole_product

# Starts ./app with the arguments as its roles, and requires at the end that it is unharmed.
WITH_HOST = """
set -ex
mkfifo input output
{launch} ./app "$@" <input >output &
exec 3>input 4<output
read -r pid <&4
{script}
exec 3>&-
cat <&4
wait $!
rm input output
"""


@pytest.fixture(scope="module")
def machines(module_folder):
    """Boots each kernel when it is first asked for."""
    with contextlib.ExitStack() as running:

        @functools.cache
        def machine_of(kernel):
            (module_folder / kernel).mkdir()
            return running.enter_context(boot(KERNELS[kernel], module_folder / kernel))

        yield machine_of


@pytest.fixture(params=["4k", "two_cores"])
def machine(request, machines):
    return machines(request.param)


@pytest.fixture(scope="module")
def host(module_folder):
    flags = [f"--target={TRIPLE}", *BOARDS["protected"].flags, "-lm"]
    return build(module_folder, ROOT / "tests/attach/host.c", "preload", flags=flags).folder / "app"


@pytest.fixture
def with_host(machine, host, folder):
    def run(roles, script, launch=""):
        shutil.copy(host, folder)
        text = WITH_HOST.format(script=script, launch=launch)
        done = machine.run(["sh", "-c", text, "sh", *roles.split()], folder)
        assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-1000:]
        return done.stdout

    return run


def in_turns(kernel, names, first=0):
    """Programs take turns at the boards, since each run here takes seconds."""
    return [(kernel, name, list(BOARDS)[i % 2]) for i, name in enumerate(names, first)]


# qemu-user has small pages, so every program meets the larger ones here. Two cores run on the
# host's clock, so they get the programs that stop threads, whose answers are counts.
@pytest.mark.parametrize(
    "kernel, name, board",
    in_turns("4k", booted_programs())
    + in_turns("16k", booted_programs() + emulated_programs(), 1)
    + in_turns("two_cores", matching("heap/*")),
)
def test_program(machines, folder, kernel, name, board):
    case = BootedCase(PROGRAMS / name, BOARDS[board].with_root(debian_root()), machines(kernel))
    case.check(folder, case.route(board), "clang")


def test_tagged_pointers(machines, folder):
    board = BOARDS["plain"].with_root(debian_root())
    case = BootedCase(ROOT / "tests/arm64/tagged_pointers.c", board, machines("4k"))
    case.check(folder, "plugin", "clang")


def test_the_plugin_works_in_a_clang_that_runs_on_aarch64(machine, folder):
    """qemu-user runs the compiler, which would take long in the machine."""
    root = DEBIAN.unpack("clang-14", with_dependencies=True)
    source = "void *malloc(unsigned long), *volatile kept; int main(void) { kept = malloc(24); }"
    (folder / "app.c").write_text(source)
    clang = [*BOARDS["plain"].with_root(root).emulator(), root / "usr/lib/llvm-14/bin/clang"]
    plugin = f"-fpass-plugin={whole_product()}/lib/zprof.so"
    output_of(
        [*clang, plugin, "-O2", "-g", "-c", "app.c"], folder, {"ZPROF_FLAGS": "--profile-calls"}
    )
    output_of([f"{TRIPLE}-gcc", "app.o", "-o", "app"], folder)
    assert machine.run(["./app"], folder).returncode == 0
    profile = Profile(folder / "app.ecoprof")
    assert (profile.total("calls", "main"), profile.total("alloc-bytes", "main")) == (1, 24)


def test_it_reads_a_profile_from_x86_64(machine, folder):
    profile = build(folder, "int main(void) { CHURN(77, 24); }").profile()
    there = machine.run(["zprof", "view", "--json", "app.ecoprof"], folder)
    assert json.loads(there.stdout) == json.loads(
        output_of([ZPROF, "view", "--json", "app.ecoprof"], folder)
    )
    assert profile.total("allocs", "main") == 77


def test_it_finishes_a_recording_from_x86_64(machine, folder):
    source = "FRAME void f(void) { CHURN(77, 24); } int main(void) { f(); raise(SIGKILL); }"
    build(folder, source).run(via=["prlimit", "--fsize=1000000"])  # which is quick to copy
    (recording,) = folder.glob("*.rec")
    (folder / "built").mkdir()
    (folder / "app").rename(folder / "built/app")
    done = machine.run(["zprof", "finish", "--symbols", "built", recording], folder)
    assert done.returncode == 0, done.stderr
    assert Profile(folder / "app.ecoprof").total("allocs", "main", "f") == 77, done.stderr


def test_a_running_program_is_viewed_and_snapshot(with_host, folder):
    script = """
        sleep 0.5
        zprof view --pid $pid --folded allocs >allocs
        zprof snapshot $pid 2>&1
    """
    said = with_host("leaks reads sleeps", script, launch="zprof run")
    assert "Leaks, from 1 place" in said and "> leaks:" in said
    assert "plays;leaks" in (folder / "allocs").read_text()


@pytest.mark.parametrize(
    "roles, function",
    [
        ("computes", "computes"),
        ("allocates polls sleeps", "allocates"),
        ("spawns masks allocates", "allocates"),
    ],
)
def test_attaching_twice_sees_the_work(with_host, folder, roles, function):
    with_host(
        roles, "for name in first second; do zprof attach $pid --for 0.3s -o $name.ecoprof; done"
    )
    for name in ("first", "second"):
        profile = Profile(folder / f"{name}.ecoprof")
        assert profile.total("time", "plays", function) > 0, profile.view()
        assert function != "allocates" or profile.total("allocs", "plays", function) > 0


@pytest.mark.parametrize("role", ["polls", "reads", "sleeps"])
def test_attaching_does_not_end_a_wait(with_host, folder, role):
    with_host(role, "zprof attach $pid --for 0.2s")
    assert Profile(folder / "app.ecoprof").warns("attached")


def test_attaching_refuses_a_thread_in_a_handler(with_host):
    said = with_host("stays_in_handler", "sleep 1; ! zprof attach $pid --for 0.2s 2>&1")
    assert "came to a safe place" in said


def test_sampling_from_outside(with_host, folder):
    with_host("computes", "zprof attach $pid --time-only --for 0.3s")
    assert Profile(folder / "app.ecoprof").total("time", "plays") > 0
