"""Taking snapshots: from zprof.h, on a signal, and when it cannot be done."""

import os
import signal

import pytest
from harness import AS_NOBODY, BUILD, Profile, build, output_of, public_prefix, start, zprof

LIST = """
#include <zprof.h>
struct item { struct item *next; long value[3]; };
struct { struct item *recent; char *buffer; } cache;
FRAME void adds(long count) {
    TIMES(count) {
        struct item *item = malloc(sizeof *item);
        item->next = cache.recent, cache.recent = item;
    }
}
"""


def profile_of(app, *arguments, **options):
    """For a program that cannot run without zprof."""
    done = app.run(*arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return Profile(app.folder / "app.ecoprof"), done


def leftovers(folder):
    return [*folder.glob("*.rec"), *folder.glob("*.snapshot")]


def test_the_calls_of_zprof_h(folder):
    body = """int main(void) {
        zprof_snapshot_info info;
        REQUIRE(zprof_snapshot_count() == 0 && zprof_snapshot_get(0, &info) == -1);
        adds(10);
        unsigned first = zprof_snapshot_take("gone");
        zprof_snapshot_delete_all();
        unsigned before = zprof_snapshot_take("before");
        adds(90), cache.buffer = malloc(5000);
        unsigned dropped = zprof_snapshot_take(NULL), after = zprof_snapshot_take("after");
        REQUIRE(first == 1 && after == 4 && zprof_snapshot_count() == 3);
        REQUIRE(zprof_snapshot_delete(dropped) == 0 && zprof_snapshot_delete(dropped) == -1);
        REQUIRE(zprof_snapshot_get(1, &info) == 0 && info.uid == after);
        REQUIRE(info.block_count == 101 && info.live_bytes == 8200);
        REQUIRE(zprof_snapshot_find(before, &info) == 0 && strcmp(info.title, "before") == 0);
        REQUIRE(zprof_snapshot_get(2, &info) == -1 && zprof_snapshot_get(-1, &info) == -1);
        REQUIRE(zprof_snapshot_find(0, &info) == -1 && zprof_snapshot_find(first, &info) == -1);
        REQUIRE(zprof_snapshot_serialize(before, "one.ecoprof") == 0);
        REQUIRE(zprof_snapshot_serialize(after, "one.heapsnapshot") == 0);
        REQUIRE(zprof_snapshot_serialize(99, "none.ecoprof") == -1);
        REQUIRE(zprof_snapshot_serialize(after, "missing/one.ecoprof") == -1);
    }"""
    profile, _ = profile_of(build(folder, LIST + body))
    heap = profile.report()["heap"]
    assert [(each["uid"], each["title"]) for each in heap["snapshots"]] == [
        (2, "before"),
        (4, "after"),
    ]
    growth = heap["growth"]
    assert [(row["name"], row["blocks"], row["bytes"]) for row in growth["by_type"]] == [
        ("char", 1, 5000),
        ("item", 90, 2880),
    ]
    assert [(row["name"], row["bytes"]) for row in growth["by_holder"]] == [
        ("cache.buffer", 5000),
        ("cache.recent", 2880),
    ]
    backwards = profile.report("--snapshot", "before", "--since", "4")["heap"]
    assert (backwards["blocks"], backwards["growth"]["bytes"]) == (10, -7880)
    assert "+2.88 kB  cache.recent" in profile.view("--heap")
    wrong = zprof("view", "--snapshot", "3", cwd=folder)
    assert wrong.returncode == 1

    alone = Profile(folder / "one.ecoprof").report()["heap"]
    assert [each["title"] for each in alone["snapshots"]] == ["before"]
    assert (folder / "one.heapsnapshot").read_text().startswith('{"snapshot":{"meta"')
    assert not leftovers(folder)


def test_without_the_plugin_the_calls_leave_nothing(folder):
    body = 'int main(void) { return zprof_snapshot_take("x") + zprof_snapshot_count(); }'
    app = build(folder, "#include <zprof.h>\n" + body, "preload")
    assert "zprof" not in output_of(["nm", "app"], folder)
    assert app.run_plain().returncode == 0


def test_the_program_sees_nothing_of_the_copy(folder):
    body = """
    static volatile int signals, forks;
    static void on_child(int number) { signals += number; }
    static void on_fork(void) { forks++; }
    int main(void) {
        int ends[2], lowest;
        char byte;
        signal(SIGCHLD, on_child), pthread_atfork(on_fork, on_fork, on_fork);
        REQUIRE(pipe(ends) == 0 && close(lowest = dup(0)) == 0);
        adds(100000);
        errno = ERANGE;
        REQUIRE(zprof_snapshot_take(NULL) && errno == ERANGE);
        REQUIRE(wait(NULL) == -1 && errno == ECHILD);
        REQUIRE(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 0);
        REQUIRE(zprof_snapshot_count() == 1 && !signals && !forks);
        REQUIRE(dup(0) == ends[1] && dup(0) == lowest);
        if (fork() == 0) _exit(zprof_snapshot_count());
        REAP();
    }"""
    profile, _ = profile_of(build(folder, LIST + body))
    assert profile.report()["heap"]["reachable"]["blocks"] == 100_000


def test_the_copy_holds_no_lock_or_pipe(folder):
    """A mapping holds its file's lock as a descriptor does."""
    body = """#include <sys/file.h>
    #include <sys/mman.h>
    int main(void) {
        adds(300000);
        TIMES(8) {
            int ends[2], file = open("lock", O_RDWR | O_CREAT, 0600);
            REQUIRE(flock(file, LOCK_EX | LOCK_NB) == 0 && pipe2(ends, O_NONBLOCK) == 0);
            void *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                                i % 2 ? MAP_SHARED : MAP_PRIVATE, file, 0);
            unsigned uid = zprof_snapshot_take(NULL);
            REQUIRE(close(ends[1]) == 0 && read(ends[0], &(char){0}, 1) == 0);
            REQUIRE(close(file) == 0 && munmap(mapped, 4096) == 0);
            file = open("lock", O_RDWR);
            REQUIRE(flock(file, LOCK_EX | LOCK_NB) == 0 && close(file) == 0);
            REQUIRE(zprof_snapshot_delete(uid) == 0);
        }
    }"""
    profile_of(build(folder, LIST + body))


def test_a_thread_that_goes_from_a_handler_to_sleep_is_stopped_too(folder):
    """If it were taken for one that blocks the signal, it would drop a lock that the copy holds."""
    body = """#include <sys/file.h>
    static volatile int is_over;
    static void on_user(int number) { TIMES(rand() % 30000) __asm__ volatile(""); }
    static void *locks(void *unused) {
        while (!is_over) {
            int file = open("lock", O_RDWR | O_CREAT, 0600);
            REQUIRE(flock(file, LOCK_EX | LOCK_NB) == 0);
            raise(SIGUSR1), usleep(50), close(file);
        }
        return NULL;
    }
    int main(void) {
        struct sigaction action = {.sa_handler = on_user};
        sigfillset(&action.sa_mask), sigaction(SIGUSR1, &action, NULL);
        pthread_t thread;
        pthread_create(&thread, NULL, locks, NULL);
        TIMES(150) REQUIRE(zprof_snapshot_delete(zprof_snapshot_take(NULL)) == 0);
        is_over = 1, pthread_join(thread, NULL);
    }"""
    profile_of(build(folder, LIST + body))


@pytest.mark.parametrize("child_ms", [0, 800])
def test_scanners_are_not_taken_for_the_programs_children(folder, child_ms):
    body = """#include <sys/resource.h>
    #include <sys/wait.h>
    int main(int argc, char **argv) {
        adds(200000);
        struct rusage used = {0};
        while (used.ru_utime.tv_sec == 0 && used.ru_utime.tv_usec < 150000) {
            zprof_snapshot_delete(zprof_snapshot_take(NULL));
            getrusage(RUSAGE_CHILDREN, &used);
        }
        if (atoi(argv[1]) && fork() == 0) { SPIN_MS(atoi(argv[1])); _exit(0); }
        wait(NULL);
    }"""
    profile, _ = profile_of(build(folder, LIST + body), child_ms, env={"ZPROF_HZ": 20})
    assert profile.warns("child processes did most of the work") == bool(child_ms)


def test_a_snapshot_outlives_a_kill_and_holds_no_data(folder):
    body = """int main(void) {
        adds(200000);
        cache.buffer = malloc(800);
        TIMES(799) cache.buffer[i] = 'A' + i % 8 * 3;
        zprof_snapshot_take("last words");
        raise(SIGKILL);
    }"""
    assert build(folder, LIST + body).run().returncode == -signal.SIGKILL
    (raw,) = folder.glob("*.snapshot")
    with raw.open("rb") as kept:
        report = Profile(folder / "app.ecoprof").report()
        assert b"ADGJMPSV" not in kept.read() + (folder / "app.ecoprof").read_bytes()
    assert not report["complete"]
    assert report["heap"]["largest"][0]["retained_bytes"] == 200_000 * 32
    assert not leftovers(folder)


@pytest.mark.parametrize("damage", ["cut", "scribbled", "missing"])
def test_a_bad_file_costs_only_its_snapshot(folder, damage):
    body = """int main(void) {
        adds(9), zprof_snapshot_take("bad"), zprof_snapshot_take("good");
        if (zprof_snapshot_count()) raise(SIGKILL);
    }"""
    build(folder, LIST + body).run()
    (raw,) = folder.glob("*.1.snapshot")
    whole = raw.read_bytes()
    raw.unlink()
    if damage != "missing":
        raw.write_bytes(
            whole[:-5] if damage == "cut" else whole[:208] + b"\x7f" * (len(whole) - 208)
        )
    profile = Profile(folder / "app.ecoprof")
    assert profile.warns("heap snapshot 1 is left out")
    assert [each["title"] for each in profile.report()["heap"]["snapshots"]] == ["good"]


def test_signals_that_interrupt_the_allocator(folder):
    """Every thread is nearly always in malloc or realloc, and each of its blocks is reachable."""
    body = """
    static _Atomic int is_done;
    static void *churns(void *unused) {
        void **table = calloc(1, 64);
        table[0] = malloc(777);
        for (long turn = 0; !is_done; turn++) {
            table = KEEP((void **)realloc(table, 64 + turn % 2 * 4000));
            CHURN(3, 2000);
        }
        return unused;
    }
    static void *answers(void *unused) {
        sigset_t all;
        sigfillset(&all), pthread_sigmask(SIG_BLOCK, &all, NULL);
        for (size_t taken = 0; taken < 10; taken++) {
            kill(getpid(), SIGUSR2);
            while (zprof_snapshot_count() == taken) usleep(1000);
        }
        is_done = 1;
        return unused;
    }
    int main(void) {
        pthread_t other, sender;
        pthread_create(&other, NULL, churns, NULL), pthread_create(&sender, NULL, answers, NULL);
        churns(NULL);
        pthread_join(other, NULL), pthread_join(sender, NULL);
    }"""
    profile, _ = profile_of(build(folder, LIST + body), env={"ZPROF_SNAPSHOT_SIGNAL": "usr2"})
    assert len(profile.report()["heap"]["snapshots"]) == 10
    for uid in range(1, 11):
        assert profile.report("--snapshot", str(uid))["heap"]["leaks"] == []


@pytest.mark.parametrize("allocator", ["", "libjemalloc.so.2"])
def test_a_block_in_realloc_keeps_what_it_points_to(folder, allocator):
    """The tables grow in place, move, and are remapped, and each has pointers at both ends."""
    body = """
    void **volatile tables[4];
    static _Atomic int is_done;
    FRAME void fills(void) {
        TIMES(4) tables[i] = malloc(400);
        TIMES(200) tables[i / 50][i % 50] = malloc(100);
    }
    static void *resizes(void *which) {
        long step = which ? 15000 : 9000000;
        for (long turn = 0; !is_done; turn++) {
            void *obstacle = KEEP((char *)malloc(2000));
            tables[(long)which] = realloc(tables[(long)which], 400 + turn % 7 * step);
            free(obstacle);
        }
        return NULL;
    }
    int main(void) {
        pthread_t threads[4];
        fills();
        TIMES(4) pthread_create(&threads[i], NULL, resizes, (void *)i);
        TIMES(25) usleep(1000), zprof_snapshot_take(NULL);
        is_done = 1;
        TIMES(4) pthread_join(threads[i], NULL);
    }"""
    profile, _ = profile_of(build(folder, LIST + body), env={"LD_PRELOAD": allocator})
    for uid in range(1, 26):
        heap = profile.report("--snapshot", str(uid), "--focus", "fills|resizes")["heap"]
        assert heap["leaks"] == []
        assert 204 <= heap["reachable"]["blocks"] <= 208


def test_waiting_threads_never_wake_early(folder):
    body = """#include <poll.h>
    #include <sys/epoll.h>
    static _Atomic int is_done;
    static void *waits(void *way) {
        const struct timespec moment = {0, 300000};
        struct epoll_event event;
        int nothing = epoll_create1(0);
        sigset_t all;
        sigfillset(&all), pthread_sigmask(SIG_BLOCK, &all, NULL);
        while (!is_done) {
            if (way == (void *)0) REQUIRE(nanosleep(&moment, NULL) == 0);
            if (way == (void *)1) REQUIRE(poll(NULL, 0, 2) == 0);
            if (way == (void *)2) REQUIRE(epoll_wait(nothing, &event, 1, 2) == 0);
            if (way > (void *)2) REQUIRE(sigtimedwait(&all, NULL, &moment) < 0 && errno == EAGAIN);
        }
        return NULL;
    }
    int main(void) {
        pthread_t threads[6];
        TIMES(6) pthread_create(&threads[i], NULL, waits, (void *)i);
        TIMES(60) REQUIRE(zprof_snapshot_take(NULL));
        is_done = 1;
        TIMES(6) pthread_join(threads[i], NULL);
    }"""
    profile, _ = profile_of(build(folder, LIST + body))
    assert len(profile.report()["heap"]["snapshots"]) == 60


def test_a_signal_reaches_a_program_that_was_not_rebuilt(folder):
    body = """#include <poll.h>
    int main(void) {
        adds(5), dprintf(1, "%d\\n", getpid());
        return poll(&(struct pollfd){0, POLLIN}, 1, -1) != 1;
    }"""
    build(folder, LIST + body, "preload")
    command = [BUILD / "bin/zprof", "run", "--snapshot-signal", "SIGUSR1", "./app"]
    with start(command, folder) as process:
        os.kill(int(process.stdout.readline()), signal.SIGUSR1)
        while not list(folder.glob("*.snapshot")):
            assert process.poll() is None
        process.communicate("")
    assert process.returncode == 0
    largest = Profile(folder / "app.ecoprof").report()["heap"]["largest"]
    assert ("cache.recent -> [from adds]", 160) in [
        (each["held_by"], each["retained_bytes"]) for each in largest
    ]


def test_a_signal_that_cannot_be_had_is_named(folder):
    app = build(folder, "int main(void) { signal(SIGUSR2, SIG_IGN); }")
    for name in ("KILL", "USR3", "0x", "99"):
        said = app.run_unchanged(env={"ZPROF_SNAPSHOT_SIGNAL": name}).stderr
        assert f"the snapshot signal {name} is not one" in said
    assert app.profile(env={"ZPROF_SNAPSHOT_SIGNAL": "12"}).warns("its own action")
    blocks = "int main(void) { sigset_t all; sigfillset(&all), sigprocmask(SIG_BLOCK, &all, 0);"
    app = build(folder, blocks + "raise(SIGUSR2); }")
    assert app.profile(env={"ZPROF_SNAPSHOT_SIGNAL": "USR2"}).warns("blocked the snapshot signal")
    missing = zprof("view", "--heap", cwd=folder)
    assert missing.returncode == 1 and "--heap" in missing.stderr


FAILURES = {
    "would not stop: thread": """
        pthread_t deaf;
        pthread_create(&deaf, NULL, spins_deaf, NULL);
        while (!is_deaf) usleep(1000);
        REQUIRE(zprof_snapshot_take(NULL) == 0);
        is_deaf = 0, pthread_join(deaf, NULL);""",
    "could not be written: File too large": """
        limit(RLIMIT_FSIZE, 100000, 100000);
        zprof_snapshot_take(NULL);""",
    "could not be written: Too many open files": """
        limit(RLIMIT_NOFILE, 3, 64);
        REQUIRE(zprof_snapshot_take(NULL) == 0);""",
    "no memory for its scan": """
        zprof_snapshot_take(NULL), zprof_snapshot_delete_all();
        long pages = 0;
        REQUIRE(fscanf(fopen("/proc/self/statm", "r"), "%*d %*d %*d %*d %*d %ld", &pages) == 1);
        limit(RLIMIT_DATA, pages * 4096 + 4000000, pages * 4096 + 4000000);
        zprof_snapshot_take(NULL);""",
    "could not be copied": """
        limit(RLIMIT_NPROC, 0, 0);
        REQUIRE(zprof_snapshot_take(NULL) == 0);""",
}


@pytest.mark.parametrize("cause", FAILURES)
def test_a_failure_says_why_and_the_program_runs_on(folder, cause):
    """It ends by a kill, since its limits would hinder the writing of its profile too."""
    body = """#include <sys/resource.h>
    #include <sys/syscall.h>
    static _Atomic int is_deaf;
    #include "bare_call.h"
    /* Through setrlimit, the agent would add room for itself. */
    void limit(int resource, rlim_t soft, rlim_t hard) {
        REQUIRE(syscall(SYS_setrlimit, resource, &(struct rlimit){soft, hard}) == 0);
    }
    void *spins_deaf(void *unused) {
        long all = -1;
        bare_call(SYS_rt_sigprocmask, SIG_BLOCK, (long)&all, 0, sizeof all);
        for (is_deaf = 1; is_deaf;) continue;
        return unused;
    }
    int main(void) {
        adds(20000);
        %s
        REQUIRE(zprof_snapshot_count() == 0);
        adds(1), dprintf(1, "runs on"), raise(SIGKILL);
    }"""
    done = build(folder, LIST + body % FAILURES[cause], prefix=public_prefix()).run(via=AS_NOBODY)
    assert done.stdout == "runs on"
    assert cause in done.stderr
    assert not list(folder.glob("*.snapshot"))
    (recording,) = folder.glob("*.rec")
    assert zprof("finish", recording, cwd=folder).returncode == 0
    assert Profile(folder / "app.ecoprof").warns(cause)
    assert cause in zprof("view", "--heap", cwd=folder).stderr
