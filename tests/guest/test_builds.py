"""The answer does not depend on the compiler, its options, the linker or the allocator."""

import pytest
from harness import CLANGS, PROGRAMS, ROUTES, ZPROF, Profile, build, output_of, plugin_for
from harness.variant import SANITIZING_CLANG

WORK = r"""
INLINE void inner(void) { CHURN(100, 24); }
FRAME void direct(void) { inner(); }
FRAME void in_libc(void) { TIMES(10) KEEP(strdup(KEEP((char *)"four"))); }
FRAME void *in_thread(void *unused) { CHURN(7, 8); return unused; }
FRAME void work(void) { direct(), in_libc(), IN_THREAD(in_thread); }
"""
PROGRAM = WORK + "int main(void) { work(); }"


def check_work(profile):
    assert profile.own("alloc-bytes", "main", "work", "direct", "inner") == 100 * 24
    assert profile.total("live-bytes", "main", "work", "direct") == 0
    assert profile.total("live-bytes", "main", "work", "in_libc") == 10 * 5
    assert profile.total("allocs", "in_thread") == 7


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "flags",
    [
        "-O0",
        "-O1",
        "-O3",
        "-Os",
        "-flto -fuse-ld=lld",
        "-flto=thin -fuse-ld=lld",
        "-flto -fuse-ld=bfd",
        "-fno-pic -no-pie -fuse-ld=lld",
        "-fPIC -fno-plt -Wl,-z,now",
        "-ffunction-sections -fdata-sections -fvisibility=hidden -Wl,--gc-sections,--as-needed",
    ],
)
def test_options(folder, route, flags):
    check_work(build(folder, PROGRAM, route, flags=flags.split()).profile())


@pytest.mark.parametrize("clang", CLANGS[1:])
@pytest.mark.parametrize(
    "route, flags",
    [
        ("plugin", "-O3 -flto -fuse-ld=lld"),
        ("cc", "-flto=thin -fuse-ld=lld"),
        ("preload", "-O1"),
    ],
)
def test_newer_clangs(folder, clang, route, flags):
    check_work(build(folder, PROGRAM, route, clang=clang, flags=flags.split()).profile())


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O3 -flto", "-fno-pie -no-pie"])
def test_gcc(folder, flags):
    check_work(build(folder, PROGRAM, "preload", clang="gcc", flags=flags.split()).profile())


@pytest.mark.parametrize("cxx", [False, True])
@pytest.mark.parametrize("flags", ["-static", "-static-pie -fPIE", "-static -fuse-ld=lld -flto"])
def test_static(folder, flags, cxx):
    check_work(build(folder, PROGRAM, "cc", flags=flags.split(), cxx=cxx).profile())


def build_library(folder, route):
    (folder / "work.c").write_text(f'#include "{PROGRAMS}/case.h"\n{WORK}')
    compiler = {
        "plugin": ["clang", f"-fpass-plugin={plugin_for('clang')}"],
        "cc": [ZPROF, "cc", "--profile"],
    }[route]
    flags = ["-O2", "-g", "-shared", "-fPIC", "-Wl,-z,defs"]
    output_of([*compiler, *flags, "work.c", "-o", "libwork.so"], folder)


HOST = "void work(void); int main(void) { work(); }"
LINK_LIBRARY = ["-L.", "-lwork", "-Wl,-rpath,$ORIGIN"]


@pytest.mark.parametrize("library_route", ["plugin", "cc"])
@pytest.mark.parametrize("route", ROUTES)
def test_a_shared_library_without_undefined_symbols(folder, library_route, route):
    build_library(folder, library_route)
    app = build(folder, HOST, route, flags=LINK_LIBRARY)
    assert app.run().returncode == 0
    check_work(Profile(folder / "app.ecoprof"))


def test_a_profiled_library_in_a_foreign_host_says_what_to_do(folder):
    build_library(folder, "plugin")
    done = build(folder, HOST, "preload", flags=LINK_LIBRARY).run_plain()
    assert done.returncode == 0
    assert done.stderr.count("zprof run") == 1


@pytest.mark.parametrize("route", ["plugin", "cc"])
def test_main_in_an_unprofiled_library(folder, route):
    source = f"#include <gtest/gtest.h>\n{WORK}\nTEST(suite, works) {{ work(); }}"
    app = build(folder, source, route, cxx=True, flags=["-O0", "-lgtest_main", "-lgtest"])
    done = app.run()
    assert (done.returncode, done.stdout.count("[  PASSED  ] 1 test.")) == (0, 1)
    check_work(Profile(folder / "app.ecoprof"))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("sanitizer", ["address", "thread", "memory", "leak", "undefined"])
def test_with_a_sanitizer_it_works_or_says_what_is_off(folder, route, sanitizer):
    source = "FRAME void work(void) { CHURN(100, 8); SPIN_MS(20); } int main(void) { work(); }"
    flags = [f"-fsanitize={sanitizer}"]
    profile = build(folder, source, route, clang=SANITIZING_CLANG, flags=flags).profile()
    assert profile.warns("anitizer") or profile.total("allocs", "main", "work") == 100
