"""Where each known-answer program is run for aarch64: under qemu-user, unless it is listed here."""

from ..layout import PROGRAMS

# The reason, and the programs that are run under Debian's kernel instead.
NEED_A_KERNEL = {
    "a snapshot's scanner is a kind of clone that qemu-user refuses": """
        heap/* allocators/shared_granules.c
    """,
    "qemu-user has no perf events, and hides the kernel's time": "core/time_*",
    "qemu-user 7 loses the pages that MREMAP_DONTUNMAP leaves": """
        guest/unloaded_libraries.c guest/vanished_libraries.c process/unwinds_and_loads.cpp
    """,
    "qemu-user catches the signals that the program ignores": "process/ignored_signals.c",
    "only zprof itself, at the exit, can read a deleted program": "process/deletes_itself.c",
    "qemu-user has no message queues or robust locks": "subsystems/messages.c waits/semantics.c",
    "qemu-user's time for translating much code is the program's": "stacks/crypto_libraries.c",
    "they execute an aarch64 program": """
        guest/fork_and_exec.c process/forks_without_wiping.c process/limits_own_memory.c
        process/vfork_and_spawn.c subsystems/descriptors.c waits/kinds.c
    """,
    "their limits or their user would be the emulator's too": """
        process/few_descriptors.c process/locks_memory*.c process/no_locked_memory.c
        process/small_address_space.c process/small_files.c process/thousand_threads.c
    """,
}

# The reason, and the programs that are not run at all.
LEFT_OUT = {
    "they take minutes under emulation": "core/many_paths.c guest/many_threads.c",
    "their answers need steps that are brief, as only a real processor's are": """
        core/time_in_kernel.c core/time_without_bias.c
    """,
}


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
