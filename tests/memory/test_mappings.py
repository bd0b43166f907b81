"""The program's own mappings, under each allocator and way of linking."""

import json
import subprocess

import pytest
from harness import build, near, start, zprof

PRELUDE = """
#include <sys/mman.h>
#define MB (1L << 20)
#define MAP(bytes) mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
"""

HOLDER = """
FRAME void **maps(void) { return MAP(3 * MB); }
FRAME void holds(void **table) { TIMES(100) table[i * 1000] = malloc(200); }
FRAME void drops(void) { KEEP((char *)malloc(200)); }
FRAME void *churns(void *unused) { CHURN(20, 30 * MB); return unused; }
int main(void) {
    holds(maps());
    TIMES(100) drops();
    IN_THREAD(churns);
}
"""


@pytest.mark.parametrize(
    "route, flags",
    [
        ("preload", ["-ljemalloc"]),
        ("preload", ["-ltcmalloc"]),
        ("preload", ["-lmimalloc"]),
        ("cc", ["-l:libjemalloc_pic.a", "-lm"]),
        ("cc", ["-static"]),
    ],
)
def test_only_the_programs_count_and_are_roots(folder, route, flags):
    program = build(folder, PRELUDE + HOLDER, route, flags=flags)
    profile = program.profile(env={"ZPROF_HEAP": 1})
    assert profile.total("mapped-bytes") == profile.total("mapped-bytes", "maps") == 3 << 20
    assert profile.total("leaked-blocks", "holds") == 0
    assert profile.total("leaked-blocks", "drops") >= 98  # the allocator's globals may hold a few
    assert program.profile(env={"ZPROF": "light"}).total("mapped-bytes") == 3 << 20


def test_threads_that_reuse_each_others_addresses(folder):
    source = """
    FRAME void *keeps(void) { return MAP(4096); }
    FRAME void *churns(void *unused) {
        TIMES(3000) { munmap(MAP(4096), 4096); if (i % 10 == 0) keeps(); }
        return unused;
    }
    int main(void) {
        pthread_t threads[4];
        TIMES(4) pthread_create(&threads[i], NULL, churns, NULL);
        TIMES(4) pthread_join(threads[i], NULL);
    }"""
    profile = build(folder, PRELUDE + source).profile()
    assert profile.total("mapped-bytes") == profile.total("mapped-bytes", "keeps") == 1200 * 4096


SPIKE = """
#include <string.h>
FRAME char *maps(void) { return memset(MAP(80 * MB), 1, 60 * MB); }
FRAME void allocates(void) { TIMES(20 * 16) KEEP(memset(malloc(MB / 16), 1, MB / 16)); }
int main(int argc, char **argv) {
    allocates();
    char *start = maps();
    if (argc > 1) { SPIN_MS(100); raise(SIGKILL); }
    munmap(start, 80 * MB);
}
"""


@pytest.mark.parametrize(
    "flags, env", [([], {}), ([], {"ZPROF": "light"}), (["-static"], {}), (["-ljemalloc"], {})]
)
@pytest.mark.parametrize("arguments", [[], ["killed"]])
def test_the_rss_is_split_at_its_peak(folder, flags, env, arguments):
    profile = build(folder, PRELUDE + SPIKE, "cc", flags=flags).profile(*arguments, env=env)
    report = profile.report("--gc-stats")
    rss, (path,) = report["gc_stats"]["rss"], report["mappings"]["paths"]
    peak = rss["at_peak"]
    assert near(peak["bytes"], rss["peak_bytes"]) and near(peak["mapped_bytes"], 60 << 20, 0.2)
    assert near(peak["live_bytes"] + peak["allocator_free_bytes"], 22 << 20, 0.2)
    assert path["resident_at_peak_bytes"] == peak["mapped_bytes"]
    assert rss["mapped_bytes"] == path["resident_bytes"] == (peak["mapped_bytes"] * len(arguments))
    assert "maps" in [frame["function"] for frame in path["stack"]]
    assert "Peak RSS" in profile.view() and "in its own mappings" in " ".join(
        profile.view().split()
    )


def test_the_rss_of_a_live_process_is_split(folder):
    source = SPIKE.replace("raise(SIGKILL)", 'puts(""), fflush(stdout), pause()')
    command = [*build(folder, PRELUDE + source, "cc").command, "stays"]
    with start(command, folder, stdout=subprocess.PIPE) as app:
        app.stdout.readline()
        done = zprof("view", "--pid", app.pid, "--gc-stats", "--json", cwd=folder)
        app.kill()
    report = json.loads(done.stdout)
    rss, (path,) = report["gc_stats"]["rss"], report["mappings"]["paths"]
    assert near(rss["mapped_bytes"], 60 << 20, 0.2)
    assert near(rss["live_bytes"] + rss["allocator_free_bytes"], 22 << 20, 0.2)
    assert min(rss["stack_bytes"], rss["file_bytes"], rss["zprof_bytes"]) > 0
    assert path["resident_bytes"] == rss["mapped_bytes"]


def test_mappings_are_one_holder(folder):
    source = """int main(void) {
        void **start = MAP(3 * MB);
        munmap((char *)start + MB, MB);
        start[9] = malloc(5000), start[MB / 3] = malloc(3000);
    }"""
    roots = build(folder, PRELUDE + source).profile(env={"ZPROF_HEAP": 1}).report()["heap"]["roots"]
    assert (roots[0]["name"], roots[0]["retained_bytes"]) == ("[mapped memory]", 8000)
