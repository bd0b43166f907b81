"""Where each known-answer program is run for aarch64: under qemu-user, unless it is listed here."""

from ..layout import PROGRAMS

# The reason, and the programs that are run under Debian's kernel instead.
NEED_A_KERNEL = {
    "a snapshot's scanner is a kind of clone that qemu-user refuses": "heap/*",
    "they need perf events, or time in the kernel": "core/time_*",
}

# The reason, and the programs that are not run at all.
LEFT_OUT: dict[str, str] = {}


def matching(*patterns: str) -> list[str]:
    """Each pattern is globs under tests/programs, and each glob must match a program."""
    names = set()
    for glob in " ".join(patterns).split():
        found = [path for path in PROGRAMS.glob(glob) if path.suffix in (".c", ".cpp")]
        assert found, f"no program matches {glob}"
        names |= {str(path.relative_to(PROGRAMS)) for path in found}
    return sorted(names)


def booted_programs() -> list[str]:
    left_out = matching(*LEFT_OUT.values())
    return [name for name in matching(*NEED_A_KERNEL.values()) if name not in left_out]


def emulated_programs() -> list[str]:
    elsewhere = matching(*NEED_A_KERNEL.values(), *LEFT_OUT.values())
    return [name for name in matching("*/*") if name not in elsewhere]
