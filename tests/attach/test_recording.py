"""What an attachment records, and how it ends."""

import os

import pytest
from attach.hosts import HERE, OWN_ALLOCATOR, hosting
from harness import AS_NOBODY, Profile, build, near, output_of, public_prefix
from live.support import allocs_of, eventually

pytestmark = pytest.mark.usefixtures("app")


def test_time_and_allocations_of_old_and_new_threads_again_and_again(folder):
    with hosting(folder, "computes", "leaks", "spawns", "masks") as host:
        for _ in range(2):
            profile = host.profile(cpu_ms=1500)  # a busy machine shares it out unevenly
            assert profile.total("time", "main", "plays", "computes") > 50_000
            assert profile.total("time", "plays", "masks") > 20_000
            assert profile.total("allocs", "is_brief") >= 10
            assert {frames[0] for frames, _ in profile.stacks("allocs", "leaks")} == {"plays"}
            kept = profile.total("live-bytes", "leaks") // 1000
            assert kept > 10 and abs(profile.total("allocs", "leaks") - 2 * kept) <= 2
            assert "earlier blocks are unknown" in " ".join(host.said.split())
            assert "detached" in host.said
    assert not list(folder.glob("*.rec"))


def test_time_adds_up_to_what_the_process_used(folder):
    with hosting(folder, "computes", "allocates") as host:
        before_ns = host.cpu_ns()
        with host.attached():
            host.let_run(1000)
        # The process runs on while zprof comes and goes, for as long as the machine makes that.
        most_us = (host.cpu_ns() - before_ns) / 1000
        assert 0.9 * 1_000_000 < Profile(folder / "app.ecoprof").total("time") < 1.05 * most_us


def test_the_busy_thread_of_a_crowd_joins_at_once(folder):
    """It is borrowed to wake the others, for so long that its own signal comes meanwhile."""
    with hosting(folder, "crowds") as host:
        host.process.stdout.readline()
        for _ in range(5):
            assert host.profile(cpu_ms=150).total("time", "computes") > 50_000


def test_each_attachment_has_its_own_options(folder):
    with hosting(folder, "leaks", "sleeps", "computes") as host:
        assert host.profile("--waits", cpu_ms=300).report("--waits")["waits"]
        profile = host.profile("--hz", 0)
        assert profile.total("allocs", "leaks") > 0
        assert not profile.report()["waits"]
        assert profile.report()["samples"] == 0
        for options in (["--light"], [], ["--light"]):
            counted = host.profile(*options).report()["allocations"]
            assert bool(counted.get("estimated")) == bool(options)


def test_a_library_that_is_opened_later_is_covered_and_then_released(folder):
    source = """#include "case.h"
        __attribute__((constructor)) FRAME void sets_up(void) { CHURN(77, 8); }"""
    (folder / "late.c").write_text(source)
    include = f"-I{HERE.parent}/programs"
    output_of(
        ["gcc", "-D_GNU_SOURCE", include, "-shared", "-fPIC", "late.c", "-o", "late.so"], folder
    )
    with hosting(folder, "opens_late") as host, host.attached():
        (folder / "open").touch()
        assert host.process.stdout.readline() == "opened\n"
    assert Profile(folder / "app.ecoprof").total("allocs", "sets_up") == 77


def test_detaching_gives_the_program_its_own_calls_back(folder):
    source = """#include <dlfcn.h>
        #include <sys/prctl.h>
        FRAME void *malloc_now(void) { return (void *)malloc; }
        int main(void) {
            prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
            for (char line[8]; printf("%d\\n", getpid()), fflush(stdout), fgets(line, 8, stdin);) {
                Dl_info reference, symbol;
                dladdr(malloc_now(), &reference);
                dladdr(dlsym(RTLD_DEFAULT, "free"), &symbol);
                REQUIRE(strstr(reference.dli_fname, line[0] == 'a' ? "libzprof" : "libc.so"));
                REQUIRE(symbol.dli_fbase == reference.dli_fbase);
            }
        }"""
    build(folder, source, "preload", clang="gcc", flags=["-Wl,-z,now,-z,relro"])
    with hosting(folder) as host:
        with host.attached():
            host.tell("agent")
        host.tell("libc")
        assert host.proc("timers") == "" and "perf_event" not in host.proc("maps")
        assert ".rec" not in host.proc("maps")


@pytest.mark.parametrize("flags", [["-ljemalloc"], ["-ltcmalloc"], ["-no-pie", "-fno-pie"]])
def test_other_allocators_and_linkages(folder, flags):
    flags = ["-lm", "-Wl,-z,now,-z,relro", *flags]
    build(folder, HERE / "host.c", "preload", clang="gcc", flags=flags)
    with hosting(folder, "allocates", "handles", "leaks") as host:
        for _ in range(3):
            profile = host.profile(cpu_ms=200)
            assert profile.total("allocs", "allocates") > 1000
            assert profile.total("live-bytes", "allocates") <= 2 * 64 * 5008


def test_live_commands_work_and_otherwise_name_attach(folder):
    with hosting(folder, "leaks") as host:
        for _ in range(2):
            for command in (["top", "--once"], ["snapshot"], ["console"], ["view", "--pid"]):
                assert f"zprof attach {host.pid}" in host.zprof(*command, host.pid).stderr
            with host.attached():
                eventually(lambda: allocs_of(host.report(), "leaks"))
                assert "leaks" in host.output("top", "--once", "--interval", "50ms", host.pid)
                assert "leaks" in host.output("snapshot", host.pid)
                assert "profiled already" in host.zprof("attach", host.pid).stderr


def test_it_ends_after_a_time_and_with_the_process(folder):
    with hosting(folder, "leaks") as host:
        assert host.zprof("attach", host.pid, "--for", "50ms", "-q", "-o", "a.ecoprof").stderr == ""
        assert (folder / "a.ecoprof").exists()
        with host.attached() as tool:
            host.end()
            assert "exit status 0" in tool.stderr.read() and tool.wait() == 0
            assert host.process.stderr.read() == ""


def test_a_container_is_named_by_its_own_binaries(folder):
    (folder / "inside").mkdir()
    script = "mount -t tmpfs none inside && mv app inside && cd inside && exec ./app leaks computes"
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    via = ["unshare", *user, "--mount", "--pid", "--fork", "--mount-proc", "sh", "-c", script]
    with hosting(folder, via=via) as host:
        assert host.pid == 1
        host.pid = host.process.pid
        host.pid = int(host.proc(f"task/{host.pid}/children"))
        with host.attached() as tool:
            host.let_run(200)
            assert allocs_of(host.report(), "leaks")
            host.end()
            assert tool.wait() == 0
    profile = Profile(folder / "app.ecoprof")
    assert profile.total("allocs", "leaks") and profile.total("time", "computes")


def test_another_users_process_whose_executable_is_deleted(folder):
    with hosting(folder, "leaks", "computes", via=AS_NOBODY) as host:
        (folder / "app").unlink()
        assert host.profile().total("allocs", "leaks")


def test_an_ordinary_user_attaches_to_its_own_process(folder):
    folder.chmod(0o777)
    with hosting(folder, "leaks", "computes", via=AS_NOBODY) as host:
        for _ in range(2):
            with host.attached(via=AS_NOBODY, command=public_prefix() / "bin/zprof"):
                eventually(lambda: allocs_of(host.report(), "leaks"))
                host.let_run(100)
            profile = Profile(folder / "app.ecoprof")
            assert profile.total("allocs", "leaks") and profile.total("time", "computes")


@pytest.mark.parametrize("flags", [[], ["-Wl,--exclude-libs,ALL"]])
def test_an_allocator_in_the_executable_gives_time_and_a_warning(folder, flags):
    build(folder, HERE / "host.c", "preload", clang="gcc", flags=[*OWN_ALLOCATOR, *flags])
    with hosting(folder, "allocates", "reads") as host:
        profile = host.profile()
        assert profile.total("time", "allocates") and profile.warns("its own allocator")


def test_light_mode_keeps_exact_totals_and_estimates_the_paths(folder):
    with hosting(folder, "allocates") as host:
        profile = host.profile("--light", cpu_ms=200)
    counted = profile.report()["allocations"]
    assert (
        counted["estimated"]
        and abs(counted["allocs"] - counted["frees"] - counted["reallocs"]) <= 128
    )
    assert near(profile.total("alloc-bytes", "allocates"), counted["bytes"], 0.3)


def test_a_timeline_of_requests_again_and_again(folder):
    with hosting(folder, "serves") as host:
        for _ in range(2):
            with host.attached("--trace", "all"):
                eventually(
                    lambda: "GET /shop" in host.output("view", "--pid", host.pid, "--timeline")
                )
            events = Profile(folder / "app.ecoprof").report("--timeline")["events"]
            first = [(event["kind"], event["name"], event["seq"]) for event in events[:2]]
            assert first == [("enter", "GET /shop", 0), ("exit", "GET /shop", 1)]
