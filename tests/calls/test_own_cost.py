"""What zprof itself costs is shown as [zprof], and not as the time of the program's functions."""

import os
import subprocess

import pytest
from harness import build

FIXED_WORK = """
FRAME void mixes(void) {
    unsigned long x = 1;
    TIMES(150000000) { x = x * 6364136223846793005 + 1; __asm__ volatile("" : "+r"(x)); }
}
FRAME void allocates(void) { CHURN(10000000, 24); }
struct record { char bytes[64]; } from, to;
FRAME void copies(void) { TIMES(100000000) { to = from; __asm__ volatile("" ::: "memory"); } }
int main(int count, char **words) {
    (*words[1] == 'm' ? mixes : *words[1] == 'a' ? allocates : copies)();
}
"""
TIMED = ["--profile-calls"]


def test_fixed_work_takes_no_longer_at_a_high_rate(folder):
    program = build(folder, FIXED_WORK)

    def least_time(hz):
        runs = [program.profile("mixes", env={"ZPROF_HZ": hz}) for _ in range(2)]
        return min(run.total("time", "mixes") for run in runs)

    assert least_time("20000") == pytest.approx(least_time("200"), rel=0.25)


@pytest.mark.parametrize("function", ["allocates", "copies"])
def test_hooks_and_probes_are_not_a_timed_calls_own(folder, function):
    profile = build(folder, FIXED_WORK, options=TIMED).profile(function)
    sampled = profile.total("cpu", "[zprof]")
    assert sampled > 5_000
    assert profile.total("time", "[zprof]") == pytest.approx(sampled, rel=0.25)


def test_new_paths_are_not_a_timed_calls_own(folder):
    lines = ["FRAME void f0(unsigned x) { CHURN(1, 8); }"]
    for n in range(1, 15):
        lines += [f'FRAME void {s}{n}(unsigned x) {{ f{n - 1}(x); KEEP("{s}"); }}' for s in "ab"]
        lines.append(f"FRAME void f{n}(unsigned x) {{ (x & 1 ? a{n} : b{n})(x >> 1); }}")
    lines.append("int main(void) { TIMES(10000) f14(i); }")
    program = build(folder, "\n".join(lines), options=TIMED)
    runs = [program.profile() for _ in range(3)]
    # A tenth on an idle machine. On a busy one, main also has its waits for a processor.
    assert min(run.total("time", "main") / run.total("time", "[zprof]") for run in runs) < 1


def test_a_preempted_thread_is_reported(folder):
    text = "int main(void) { SPIN_MS(150); }"
    program = build(folder, text, options=TIMED)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    rivals = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(2)]
    try:
        assert program.profile().warns("for a processor")
    finally:
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_a_sleeping_thread_is_not_reported_as_preempted(folder):
    text = "#include <unistd.h>\nint main(void) { usleep(200000); }"
    assert not build(folder, text, options=TIMED).profile().warns("for a processor")
