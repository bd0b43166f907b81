"""Runs known-answer programs under qemu-user, the way that a board without zprof would run them.

This machine's plugin compiles them, and its zprof finishes their recordings. The kernel is not
taught to start aarch64 programs, so the bootstrap cannot execute one again, and the agent is
preloaded for it.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..case import Case
from ..layout import ZPROF
from ..process import Command, Outcome, output_of
from ..program import Program
from .product import COMPILERS_ROOT, TRIPLE, agent


@dataclass(frozen=True)
class Board:
    """A processor, as qemu names it, and the flags that programs are compiled with for it."""

    cpu: str
    flags: tuple[str, ...] = ()
    root: Path = COMPILERS_ROOT

    def with_root(self, root: Path) -> "Board":
        return replace(self, root=root, flags=(*self.flags, f"--sysroot={root}"))

    def emulator(self) -> list[object]:
        return ["qemu-aarch64", "-cpu", self.cpu, "-L", self.root]


BOARDS = {
    # Armv8.0, which has neither signed pointers nor the newer atomic instructions.
    "plain": Board("cortex-a72"),
    # The standard's own algorithm for signatures is very slow to emulate.
    "protected": Board("max,pauth-impdef=on,sve=off", ("-mbranch-protection=standard",)),
}


@dataclass
class EmulatedProgram(Program):
    board: Board = BOARDS["plain"]

    def run(self, *arguments: object, via: Command = (), **options: Any) -> Outcome:
        launch = ["-E", f"LD_PRELOAD={agent()}", "-E", "_ZPROF_SAVED="]
        if "-static" in self.flags:
            launch = ["-E", "_ZPROF_TOOL=/nowhere/zprof"]
        emulator = [*via, *self.board.emulator(), *launch]
        outcome = self.execute([*emulator, "./app", *arguments], **options)
        if recordings := sorted(self.folder.glob("*.rec")):
            output_of([ZPROF, "finish", "--quiet", "--sysroot", self.board.root, *recordings])
        return outcome

    def run_plain(self, *arguments: object, via: Command = (), **options: Any) -> Outcome:
        return super().run_plain(*arguments, via=[*via, *self.board.emulator()], **options)


class CrossCase(Case):
    """A case that is compiled for a board."""

    def __init__(self, source: Path, board: Board):
        super().__init__(source)
        self.board = board
        self.gcc = [f"{TRIPLE}-gcc", *board.flags]
        self.header["cflags"] = [
            flags.replace("-march=native", "") for flags in self.header["cflags"]
        ]

    def compiler_flags(self) -> list[str]:
        return [f"--target={TRIPLE}", *self.board.flags, *super().compiler_flags()]

    def route(self, board_name: str) -> str:
        """The boards share the routes between them."""
        routes = [route for route, clang in self.variants() if clang == "clang"]
        return routes[0] if board_name == "plain" else routes[:2][-1]


class EmulatedCase(CrossCase):
    def program(self, folder: Path, route: str, clang: str) -> Program:
        agent()  # a static link needs it
        return EmulatedProgram(**vars(super().program(folder, route, clang)), board=self.board)
