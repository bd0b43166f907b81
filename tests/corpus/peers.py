"""What Valgrind and heaptrack say about a small run. zprof has no part in it, so it is kept."""

import inspect
import re
from pathlib import Path

from .cache import cached
from .origins import Use
from .programs import SMALL, Program
from .runs import run_once

VALGRIND_LIMIT_S = 900
# By default Valgrind makes libc and libstdc++ free their own blocks, which a native run does not.
VALGRIND = ("valgrind", "--run-libc-freeres=no", "--run-cxx-freeres=no")
DHAT = (*VALGRIND, "--tool=dhat", "--dhat-out-file=/dev/null")
MEMCHECK = (
    *VALGRIND,
    "--leak-check=summary",
    "--leak-check-heuristics=none",
    "--undef-value-errors=no",
)


def log_of(program: Program, *tool: str) -> str:
    command = program.command(Use.VALGRIND, SMALL, *tool)

    def fill(folder: Path) -> None:
        (folder / "log").write_text(run_once(program, SMALL, command, VALGRIND_LIMIT_S)[1])

    client = inspect.getsource(program.client) if program.client else ""
    return (cached(f"{tool[0]}-{program.name}", (command, client), fill) / "log").read_text()


def numbers(pattern: str, log: str) -> list[int]:
    return [int(number.replace(",", "")) for number in re.findall(pattern, log)]


def allocations_by_peer(program: Program) -> int:
    """Like zprof's count, it includes reallocations."""
    if program.uses_spare_room:
        (count,) = numbers(r"\tallocations:\s+(\d+)", log_of(program, "heaptrack"))
    else:
        (count,) = numbers(r"Total: +[\d,]+ bytes in ([\d,]+) blocks", log_of(program, *DHAT))
    return count


def leaked_bytes_by_memcheck(program: Program) -> int:
    """A "possibly lost" block has a pointer to its inside, which zprof counts as reachable."""
    log = log_of(program, *MEMCHECK)
    lost = numbers(r"(?:definitely|indirectly) lost: ([\d,]+) bytes", log)
    assert len(lost) == 2 or "no leaks are possible" in log, log
    return sum(lost)
