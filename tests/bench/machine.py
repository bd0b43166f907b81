"""What a reader needs to know about the machine that the figures come from."""

import os
import platform
from pathlib import Path

from harness import output_of


def field(path: str, name: str) -> str:
    lines = Path(path).read_text().splitlines()
    return next(line.partition(":")[2].strip() for line in lines if line.startswith(name))


def describe_machine() -> str:
    memory_gb = int(field("/proc/meminfo", "MemTotal").split()[0]) / 2**20
    is_virtual = "hypervisor" in field("/proc/cpuinfo", "flags").split()
    facts = (
        field("/proc/cpuinfo", "model name"),
        f"{len(os.sched_getaffinity(0))} {'virtual ' if is_virtual else ''}cores",
        f"{memory_gb:.0f} GB",
        f"Linux {platform.release().partition('-')[0]}",
        " ".join(platform.libc_ver()),
        output_of(["clang", "--version"]).splitlines()[0],
        f"load {os.getloadavg()[0]:.1f}",
    )
    return ", ".join(facts)
