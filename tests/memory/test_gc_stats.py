"""--gc-stats against real allocators. A program prints its allocator's own figures."""

import signal

import pytest
from harness import Profile, build, near

MB = 1_000_000
PARTS = "live allocator_free stack file other zprof".split()

TOUCH = "#define TOUCHED(size) KEEP((char *)memset(KEEP((char *)malloc(size)), 1, size))\n"

# 30 MB are free but pinned, 10 MB live in small blocks and 20 MB in a large one. The untouched
# block takes no memory.
FRAGMENTED = (
    TOUCH
    + """#include <sys/mman.h>
    static char *blocks[40000];
    static void *fragment(void *unused) {
        TIMES(40000) blocks[i] = TOUCHED(1000);
        TIMES(40000) if (i % 4 != 3) free(blocks[i]);
        return unused;
    }
    static void *go_deep(void *unused) {
        char deep[5000000];
        (void)KEEP((char *)memset(deep, 1, sizeof deep));
        return unused;
    }
    int main(int count, char **arguments) {
        IN_THREAD(go_deep);
        (void)TOUCHED(20000000);
        memset(mmap(NULL, 15000000, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 15000000);
        (void)KEEP((char *)malloc(500000000));
        if (count > 1) IN_THREAD(fragment); else fragment(NULL);
    }"""
)


def stats(profile):
    return profile.report("--gc-stats")["gc_stats"]


def printed_numbers(app):
    outcome = app.run()
    assert outcome.returncode == 0, outcome.stderr
    return [int(word) for word in outcome.stdout.split()], Profile(app.folder / "app.ecoprof")


def test_rss_is_explained(folder):
    app = build(folder, FRAGMENTED)
    for arguments in ([], ["in-thread"]):
        profile = app.profile(*arguments)
        found = stats(profile)
        rss = found["rss"]
        assert near(found["reclaimed_bytes"], 30 * MB, 0.001)
        assert found["allocated_bytes"] == found["reclaimed_bytes"] + found["live_bytes"]
        assert near(rss["live_bytes"], 30 * MB) and near(rss["allocator_free_bytes"], 30 * MB)
        assert near(rss["other_bytes"], 15 * MB, 0.3)
        assert 5 * MB < rss["zprof_bytes"] < 20 * MB
        assert rss["bytes"] == sum(rss[f"{part}_bytes"] for part in PARTS) <= rss["peak_bytes"]
        assert (found["passes"], found["boehm"], found["jemalloc"]) == (0, None, None)
    assert "the allocator's free space" in profile.view("--gc-stats")


def test_stacks_are_counted(folder):
    source = """static pthread_barrier_t deep_enough;
        static void *go_deep(void *stays) {
            char deep[3000000];
            (void)KEEP((char *)memset(deep, 1, sizeof deep));
            pthread_barrier_wait(&deep_enough);
            while (stays) pause();
            return NULL;
        }
        int main(void) {
            pthread_t thread;
            pthread_barrier_init(&deep_enough, NULL, 2);
            pthread_create(&thread, NULL, go_deep, &thread);
            go_deep(NULL);
        }"""
    assert 6 * MB < stats(build(folder, source).profile())["rss"]["stack_bytes"] < 9 * MB


def test_trims_are_counted(folder):
    source = """#include <malloc.h>
        int main(void) {
            static char *blocks[10000];
            TIMES(10000) blocks[i] = TOUCHED(1000);
            TIMES(9999) free(blocks[i]);
            int released = 0;
            TIMES(3) released += malloc_trim(0);
            printf("%d", released);
        }"""
    for route, flags in (("plugin", []), ("cc", ["-static"])):
        (released,), profile = printed_numbers(build(folder, TOUCH + source, route, flags=flags))
        found = stats(profile)
        assert found["malloc_trim"] == {"calls": 3, "released_calls": released}
        assert found["passes"] == 3 and found["rss"]["allocator_free_bytes"] < 5 * MB
        assert "malloc_trim: 3 calls" in profile.view("--gc-stats")


def test_boehm_collections_are_counted(folder):
    source = """#include <gc.h>
        int main(void) {
            GC_INIT();
            TIMES(200000) (void)KEEP((char *)GC_MALLOC(100));
            GC_gcollect();
            printf("%lu %zu", (unsigned long)GC_get_gc_no(), GC_get_total_bytes());
        }"""
    for route in ("plugin", "preload"):
        numbers, profile = printed_numbers(build(folder, source, route, flags=["-lgc"]))
        boehm = stats(profile)["boehm"]
        assert [boehm["collections"], boehm["allocated_bytes"]] == numbers
        assert near(boehm["reclaimed_bytes"], boehm["allocated_bytes"], 0.05)
        assert f"Boehm GC: {numbers[0]} collections" in profile.view("--gc-stats")


def test_jemalloc_purges_and_free_space(folder):
    source = """#include <jemalloc/jemalloc.h>
        const char *malloc_conf = "dirty_decay_ms:-1";
        static void fill_and_free(void) {
            static char *blocks[30000];
            TIMES(30000) blocks[i] = TOUCHED(1024);
            TIMES(30000) free(blocks[i]);
        }
        int main(void) {
            TIMES(2) fill_and_free(), mallctl("arena.4096.purge", NULL, NULL, NULL, 0);
            fill_and_free();
            uint64_t purges = 1;
            size_t size = sizeof purges;
            mallctl("epoch", NULL, NULL, &purges, size);
            mallctl("stats.arenas.4096.dirty_npurge", &purges, &size, NULL, 0);
            printf("%lu", (unsigned long)purges);
        }"""
    (purges,), profile = printed_numbers(build(folder, TOUCH + source, flags=["-ljemalloc"]))
    found = stats(profile)
    assert found["jemalloc"]["purges"] == purges >= 2
    assert near(found["jemalloc"]["purged_bytes"], 61 * MB)
    assert near(found["rss"]["allocator_free_bytes"], 31 * MB, 0.25)


def test_the_chart_survives_a_kill_in_bounded_space(folder):
    source = """static void hold(void) { TIMES(150) { SPIN_MS(2); usleep(12000); } }
        int main(void) {
            char *block = TOUCHED(50000000);
            hold();
            free(block);
            hold();
            kill(getpid(), SIGKILL);
        }"""
    assert build(folder, TOUCH + source).run().returncode == -signal.SIGKILL
    profile = Profile(folder / "app.ecoprof")
    points = profile.report("--gc-stats")["memory_over_time"]
    assert 20 < len(points) <= 256
    assert [point["time_us"] for point in points] == sorted(point["time_us"] for point in points)
    assert max(point["heap_bytes"] for point in points) == 50 * MB
    assert max(point["rss_bytes"] for point in points) > 50 * MB > 5 * points[-1]["rss_bytes"]
    assert points[-1]["heap_bytes"] == 0
    assert stats(profile)["rss"]["at_peak"]["live_bytes"] > 40 * MB
    rows = [line.partition("│")[2] for line in profile.view("--gc-stats").splitlines()]
    assert any("█" in row and len(row) < 64 for row in rows)


def test_the_timeline_is_zprofs_share_while_the_program_runs(folder):
    source = """
    FRAME void traced(void) { static volatile int calls; calls++; }
    int main(void) {
        TIMES(3000000) traced();
        SPIN_MS(100);
        raise(SIGKILL);
    }"""
    app = build(folder, source, options=["--profile-calls"])
    assert app.run(env={"ZPROF_TRACE": "all"}).returncode == -signal.SIGKILL
    report = Profile(folder / "app.ecoprof").report("--gc-stats")
    points = report["memory_over_time"]
    assert points[-1]["zprof_bytes"] > 15 * MB
    assert max(point["rss_bytes"] - point["zprof_bytes"] for point in points) < 8 * MB
    assert report["gc_stats"]["rss"]["file_bytes"] < 8 * MB


def test_zprofs_share_is_known_after_a_kill(folder):
    body = """int main(int count, char **arguments) {
        TIMES(1000000) KEEP((char *)malloc(24));
        SPIN_MS(250);
        if (count > 1) raise(SIGKILL);
    }"""
    app = build(folder, body)
    whole = app.profile()
    exact = stats(whole)["rss"]["zprof_bytes"]
    assert not whole.warns("most of the RSS")
    assert app.run("kill").returncode == -signal.SIGKILL
    killed = Profile(folder / "app.ecoprof")
    assert abs(stats(killed)["rss"]["zprof_bytes"] - exact) < 1e6 < exact
    assert killed.report("--gc-stats")["memory_over_time"][-1]["zprof_bytes"] > exact - 1e6
    assert "Without zprof's own" in killed.view("--gc-stats")


@pytest.mark.parametrize(
    "pool, is_unseen",
    [
        ("data", True),
        ("mmap(NULL, 30 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)", False),
    ],
)
def test_memory_that_no_path_explains_is_warned_of(folder, pool, is_unseen):
    body = f"""#include <sys/mman.h>
    char data[30 << 20];
    int main(void) {{
        char *pool = {pool};
        memset(KEEP(pool), 1, 30 << 20);
        CHURN(10, 100);
    }}"""
    profile = build(folder, body).profile()
    assert bool(profile.warns("outside the heap that zprof sees")) == is_unseen
    assert "Peak RSS" in profile.view()
