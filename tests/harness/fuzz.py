"""Runs the libFuzzer targets of tests/fuzz. As a program it is ./dev fuzz.

NAME_fuzz.c starts from the files in NAME_seeds/, if there are any, and from a real profile.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Sequence

from .layout import BUILD, ROOT
from .program import build
from .variant import build_sanitized, run_to_the_end

SOURCES = ROOT / "tests/fuzz"
FUZZERS = sorted(path.name.removesuffix("_fuzz.c") for path in SOURCES.glob("*_fuzz.c"))

SAMPLE = """
INLINE void inner(void) { CHURN(10, 8); SPIN_MS(10); }
FRAME void *worker(void *unused) { inner(); return KEEP(strdup(KEEP("leaked"))) ? unused : NULL; }
int main(void) { inner(), IN_THREAD(worker); }
"""


def fuzz(variant: Path, name: str, corpus: Path, limits: Sequence[str]) -> None:
    """Grows the corpus. An input that fails is kept in build/fuzz, and the run raises."""
    findings = BUILD / "fuzz"
    findings.mkdir(exist_ok=True)
    corpus.mkdir(exist_ok=True, parents=True)
    with tempfile.TemporaryDirectory(prefix="zprof-fuzz-") as scratch:
        sample = (
            build(Path(scratch), SAMPLE, options=["--profile-calls"])
            .profile(env={"ZPROF_HEAP": 1, "ZPROF_TRACE": "all", "ZPROF_TRACE_LIMIT": "8K"})
            .path
        )
        (corpus / sample.name).write_bytes(sample.read_bytes())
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
