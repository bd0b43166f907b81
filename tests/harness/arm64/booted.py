"""Boots Debian's arm64 kernel in qemu, with the aarch64 zprof installed, and runs commands there.

The machine has no network and no disk. It reads Debian's files and the product from shared
folders. A test's folder is copied in before each command and out after it, since a recording needs
a file system that can share a mapping.
"""

import contextlib
import shlex
import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Optional

from ..debian import Suite
from ..layout import ROOT
from ..process import HANG_LIMIT_S, Command, Environment, Outcome, output_of, start
from ..program import Program
from .emulated import Board, CrossCase
from .product import DEBIAN, agent, debian_root, whole_product

# It has signed pointers, branch targets and 256-bit SVE, like a recent server.
CPU = "max,pauth-impdef=on,sve-max-vq=2"
# With random addresses, qemu would translate every library again for each process.
KERNEL_OPTIONS = "console=ttyAMA0 panic=-1 mitigations=off cryptomgr.notests norandmaps"
KERNEL_OPTIONS += " print-fatal-signals=1 loglevel=5"
# What shared folders need, in the order of loading. Later kernels have fscache inside netfs.
MODULES = ("virtio_mmio", "netfs", "fscache", "9pnet", "9pnet_virtio", "9p")

TESTS = ROOT / "tests"

# The link lets the programs' sources be found where they were compiled.
SCRIPT = """
[ -e {tests} ] || {{ mkdir -p "$(dirname {tests})" && ln -s /shared_tests {tests}; }}
mkdir -p {folder} && cp -a /exchange/folder/. {folder} && cd {folder} || exit
{{ setsid {command} 2>/exchange/stderr; echo $? >/exchange/status; }} | cat >/exchange/stdout
cp -a . /exchange/result
cd / && rm -r {folder}
"""


@dataclass(frozen=True)
class Kernel:
    suite: Suite
    package: str
    cpu_count: int


LARGE_PAGES = Suite("trixie", architecture="arm64"), "linux-image-arm64-16k"  # Debian has no 64k
KERNELS = {
    "4k": Kernel(DEBIAN, "linux-image-arm64", 1),
    "16k": Kernel(*LARGE_PAGES, 1),
    "two_cores": Kernel(*LARGE_PAGES, 2),
}


class Machine:
    def __init__(self, qemu: "subprocess.Popen[str]", exchange: Path):
        self._qemu = qemu
        self._exchange = exchange
        self._await_ready()

    def _await_ready(self) -> None:
        assert self._qemu.stdout
        watchdog = threading.Timer(HANG_LIMIT_S, self._qemu.kill)
        watchdog.start()
        printed = ""
        try:
            while "init: ready" not in (line := self._qemu.stdout.readline()):
                assert line, f"the machine has stopped, or was stopped for hanging:\n{printed}"
                printed += line
        finally:
            watchdog.cancel()
        print(printed, end="")  # shown if the test fails

    def run(self, command: Command, folder: Path, env: Environment = None) -> Outcome:
        """Like process.run, but a signal gives the status that a shell would."""
        assert self._qemu.stdin
        exchange = self._exchange
        for old in ("folder", "result"):
            shutil.rmtree(exchange / old, ignore_errors=True)
        (exchange / "status").unlink(missing_ok=True)
        output_of(["cp", "-a", folder, exchange / "folder"])
        words = ["env", *(f"{name}={value}" for name, value in (env or {}).items())]
        words += map(str, command)
        script = SCRIPT.format(
            tests=shlex.quote(str(TESTS)),
            folder=shlex.quote(str(folder)),
            command=shlex.join(words),
        )
        (exchange / "script").write_text(script)
        print("script", file=self._qemu.stdin, flush=True)
        self._await_ready()
        output_of(["find", folder, "-mindepth", 1, "-delete"])
        output_of(["cp", "-a", f"{exchange}/result/.", folder])
        status, stdout, stderr = (
            (exchange / name).read_text(errors="replace") for name in ("status", "stdout", "stderr")
        )
        return subprocess.CompletedProcess(words, int(status), stdout, stderr)


def make_initramfs(packages: Path, folder: Path) -> Path:
    tree = folder / "initramfs"
    (tree / "modules").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("init.sh"), tree / "init")
    shutil.copy(next(packages.glob("**/bin/busybox")), tree)
    for index, name in enumerate(MODULES):
        for module in packages.glob(f"**/lib/modules/**/{name}.ko*"):
            shutil.copy(module, tree / f"modules/{index}-{module.name}")
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    archive = folder / "initramfs.cpio"
    output_of(["cpio", "--create", "--format=newc", "-O", archive], tree, input=names)
    return archive


def shared(tag: str, folder: Path, *more: str) -> list[str]:
    path = str(folder).replace(",", ",,")
    source = ",".join([f"local,id={tag},path={path},security_model=none", *more])
    return ["-fsdev", source, "-device", f"virtio-9p-device,fsdev={tag},mount_tag={tag}"]


@contextlib.contextmanager
def boot(kernel: Kernel, folder: Path) -> Iterator[Machine]:
    packages = kernel.suite.unpack(kernel.package, "busybox-static", with_dependencies=True)
    (image,) = packages.glob("boot/vmlinuz-*")
    exchange = folder / "exchange"
    exchange.mkdir()
    qemu: list[object] = ["qemu-system-aarch64", "-machine", "virt", "-cpu", CPU]
    if kernel.cpu_count == 1:  # more would have to take turns
        qemu += ["-icount", "shift=2"]  # the clock counts instructions, whatever the host's load
    qemu += ["-m", "3G", "-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"]
    qemu += [
        "-smp",
        kernel.cpu_count,
        "-kernel",
        image,
        "-initrd",
        make_initramfs(packages, folder),
    ]
    qemu += ["-append", KERNEL_OPTIONS]
    qemu += shared("exchange", exchange)
    qemu += shared("debian", debian_root(), "readonly=on")
    qemu += shared("tests", TESTS, "readonly=on")
    qemu += shared("product", whole_product(), "readonly=on")
    with start(qemu, stderr=subprocess.STDOUT) as process:
        yield Machine(process, exchange)


@dataclass
class BootedProgram(Program):
    """Compiled here, and run and finished there."""

    machine: Optional[Machine] = None

    @property
    def command(self) -> list[object]:
        return ["zprof", "run", "./app"] if self.route == "preload" else ["./app"]

    def execute(self, command: Command, **options: Any) -> Outcome:
        assert self.machine
        return self.machine.run(command, self.folder, **options)


class BootedCase(CrossCase):
    checks_walks = False  # it would nearly double the time

    def __init__(self, source: Path, board: Board, machine: Machine):
        super().__init__(source, board)
        self.machine = machine

    def program(self, folder: Path, route: str, clang: str) -> Program:
        agent()  # a static link needs it
        return BootedProgram(**vars(super().program(folder, route, clang)), machine=self.machine)
