"""Runs the libFuzzer targets of tests/fuzz. As a program it is ./dev fuzz.

NAME_fuzz.c starts from the files in NAME_seeds/, if there are any, and from a real profile. A
fuzzer of DWARF starts from real debug sections instead.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Sequence

from .layout import BUILD, ROOT
from .process import output_of
from .program import build
from .variant import build_sanitized, run_to_the_end

SOURCES = ROOT / "tests/fuzz"
FUZZERS = sorted(path.name.removesuffix("_fuzz.c") for path in SOURCES.glob("*_fuzz.c"))

SAMPLE = """
INLINE void inner(void) { CHURN(10, 8); SPIN_MS(10); }
FRAME void *worker(void *unused) { inner(); return KEEP(strdup(KEEP("leaked"))) ? unused : NULL; }
int main(void) { inner(), IN_THREAD(worker); }
"""

# The sections that make up each DWARF fuzzer's input. Those of one word are alternatives.
DWARF_INPUTS = {
    "dwarf_lines": ["line"],
    "dwarf_outline": ["abbrev", "info"],
    "dwarf_raw": ["ranges|rnglists", "addr", "abbrev"],
}
DWARF_BUILDS = ["clang -gdwarf-4", "clang -gdwarf-5", "gcc -gdwarf-2", "gcc -gdwarf-5 -gdwarf64"]


def add_profile(scratch: Path, corpus: Path) -> None:
    settings = {"ZPROF_HEAP": 1, "ZPROF_TRACE": "all", "ZPROF_TRACE_LIMIT": "8K"}
    sample = build(scratch, SAMPLE, options=["--profile-calls"]).profile(env=settings).path
    (corpus / sample.name).write_bytes(sample.read_bytes())


def debug_section(binary: Path, kinds: str) -> bytes:
    """The first of those sections that the binary has, or nothing."""
    dump = binary.with_name("section")
    for kind in kinds.split("|"):
        dump.write_bytes(b"")
        output_of(["objcopy", f"--dump-section=.debug_{kind}={dump}", binary])
        if contents := dump.read_bytes():
            return contents
    return b""


def add_debug_sections(kinds: Sequence[str], scratch: Path, corpus: Path) -> None:
    for number, command in enumerate(DWARF_BUILDS):
        compiler, *flags = command.split()
        build(scratch, SAMPLE, "preload", clang=compiler, flags=[*flags, "-ffunction-sections"])
        sections = [debug_section(scratch / "app", kind) for kind in kinds]
        assert sections[0], f"{command} made no {kinds[0]} section"
        if len(sections) > 1:
            sections = [len(section).to_bytes(2, "little") + section for section in sections]
        (corpus / f"sections-{number}").write_bytes(b"".join(sections))


def fuzz(variant: Path, name: str, corpus: Path, limits: Sequence[str]) -> None:
    """Grows the corpus. An input that fails is kept in build/fuzz, and the run raises."""
    findings = BUILD / "fuzz"
    findings.mkdir(exist_ok=True)
    corpus.mkdir(exist_ok=True, parents=True)
    with tempfile.TemporaryDirectory(prefix="zprof-fuzz-") as scratch:
        if name in DWARF_INPUTS:
            add_debug_sections(DWARF_INPUTS[name], Path(scratch), corpus)
        else:
            add_profile(Path(scratch), corpus)
    seeds = SOURCES.glob(f"{name}_seeds")
    options = [f"-artifact_prefix={findings}/{name}-", "-timeout=60", "-print_final_stats=1"]
    run_to_the_end([variant / f"tests/{name}_fuzz", *options, *limits, corpus, *seeds])


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description="Runs the fuzzers.")
    parser.add_argument("seconds", nargs="?", type=int, default=60, help="for each fuzzer")
    parser.add_argument("name", nargs="?", choices=FUZZERS, help="only this fuzzer")
    options = parser.parse_args()
    variant = build_sanitized()
    for name in [options.name] if options.name else FUZZERS:
        try:
            fuzz(variant, name, BUILD / "fuzz" / name, [f"-max_total_time={options.seconds}"])
        except subprocess.CalledProcessError as failure:
            sys.exit(f"{name} failed. To repeat it, give the input named above to {failure.cmd[0]}")


if __name__ == "__main__":
    main()
