"""A program keeps the allocator that it was linked with, and each block still counts once."""

import pytest
from harness import ROUTES, build, output_of

# The usable sizes tell the allocators apart, and must be those of an unprofiled run.
SOURCE = r"""
#include <malloc.h>
static void *blocks[1000];
FRAME void in_c(void) {
    TIMES(1000) blocks[i] = KEEP((char *)realloc(KEEP((char *)calloc(1, 4)), 8));
    TIMES(500) free(blocks[2 * i]);
}
FRAME void in_cxx(void) {
    TIMES(300) delete KEEP(new long);
    TIMES(200) delete[] KEEP(new char[100]);
}
FRAME void in_libc(void) { TIMES(100) free(KEEP(strdup(KEEP("text")))); }
int main() {
    in_c(), in_cxx(), in_libc();
    REQUIRE(malloc_usable_size(blocks[1]) < 24); /* the least that glibc gives */
}
"""
STATIC = {
    "jemalloc": ["-l:libjemalloc_pic.a", "-lm"],
    "tcmalloc": ["-l:libtcmalloc_minimal.a", "-no-pie"],
}


def check_own_calls(profile):
    assert profile.total("allocs", "main", "in_c") == 2000
    assert profile.total("live-bytes", "main", "in_c") == 500 * 8
    assert profile.total("allocs", "main", "in_cxx") == 500
    assert profile.total("live-bytes", "main", "in_cxx") == 0


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("library", ["jemalloc", "tcmalloc_minimal", "mimalloc"])
def test_shared(folder, route, library):
    profile = build(folder, SOURCE, route, cxx=True, flags=[f"-l{library}"]).profile()
    check_own_calls(profile)
    assert profile.total("allocs", "main", "in_libc") == 100


@pytest.mark.parametrize("route", ROUTES)
def test_preloaded_by_the_user(folder, route):
    app = build(folder, SOURCE, route, cxx=True)
    check_own_calls(app.profile(env={"LD_PRELOAD": "libjemalloc.so.2"}))


@pytest.mark.parametrize("route", ["plugin", "cc"])
@pytest.mark.parametrize("allocator", STATIC)
def test_static_is_seen_through_probes(folder, route, allocator):
    profile = build(folder, SOURCE, route, cxx=True, flags=STATIC[allocator]).profile()
    check_own_calls(profile)
    assert profile.warns("allocator") or profile.total("allocs", "main", "in_libc") == 100


@pytest.mark.parametrize("allocator", STATIC)
def test_static_without_probes_is_reported(folder, allocator):
    profile = build(folder, SOURCE, "preload", cxx=True, flags=STATIC[allocator]).profile()
    assert profile.warns("allocator")
    assert "allocator" in profile.view()


PREFIXED = r"""
#include "case.h"
void *P(malloc)(size_t), *P(realloc)(void *, size_t), P(free)(void *);
static void (*volatile release)(void *) = P(free);
static void *blocks[1000];
FRAME void stores(void) { TIMES(1000) blocks[i] = P(realloc)(KEEP((char *)P(malloc)(8)), 100); }
FRAME void churns(void) { TIMES(500) P(free)(KEEP((char *)P(malloc)(10))); }
FRAME void by_pointer(void) { TIMES(50) release(KEEP((char *)P(malloc)(10))); }
FRAME void plain(void) { CHURN(30, 10); }
int main(void) { stores(), churns(), by_pointer(), plain(); }
"""


def check_prefixed(profile):
    counts = [profile.total("allocs", name) for name in ("stores", "churns", "by_pointer", "plain")]
    assert counts == [2000, 500, 50, 30]
    assert profile.total("live-bytes", "main") == 100_000
    assert not profile.warns("allocator of its own")


def bundled_jemalloc(folder):
    """As Redis builds it: every name has a prefix, and libc's allocator stays."""
    archive = output_of(["gcc", "-print-file-name=libjemalloc_pic.a"], folder).strip()
    rows = map(str.split, output_of(["nm", "-g", "--defined-only", archive], folder).splitlines())
    names = {
        row[2] for row in rows if len(row) == 3 and not row[2].startswith(("je_", "_Z", "DW."))
    }
    (folder / "renames").write_text("".join(f"{name} je_{name}\n" for name in names))
    output_of(["objcopy", "--redefine-syms=renames", archive, "libbundled.a"], folder)
    return ["-DP(name)=je_##name", folder / "libbundled.a", "-lm"]


@pytest.mark.parametrize("more", [[], ["-flto", "-fuse-ld=lld"]])
def test_a_bundled_allocator_is_seen_through_probes(folder, more):
    check_prefixed(
        build(folder, PREFIXED, "cc", flags=[*bundled_jemalloc(folder), *more]).profile()
    )


def test_a_bundled_allocator_without_probes_is_named(folder):
    assert (
        build(folder, PREFIXED, "preload", flags=bundled_jemalloc(folder))
        .profile()
        .warns("je_malloc")
    )


@pytest.mark.parametrize("route", ["cc", "preload"])
@pytest.mark.parametrize("prefix, library", [("mi", "mimalloc"), ("tc", "tcmalloc_minimal")])
def test_prefixed_names_of_a_shared_allocator(folder, route, prefix, library):
    flags = [f"-DP(name)={prefix}_##name", f"-l{library}"]
    check_prefixed(build(folder, PREFIXED, route, flags=flags).profile())


def test_a_namesake_is_no_allocator(folder):
    source = """
    FRAME double tc_new(double scale) { return scale * 2; }
    FRAME long mi_malloc(const char *name) { return strlen(name); }
    int main(void) { REQUIRE(tc_new(2) == 4 && mi_malloc(KEEP("abc")) == 3); }
    """
    assert build(folder, source, "cc").profile().total("allocs", "main") == 0


SMALL_BLOCKS = r"""
static const size_t sizes[] = {8, 16, 24, 16, 5, 48, 32, 16};
FRAME long resident_kb(void) {
    long size, pages;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(fscanf(file, "%ld %ld", &size, &pages) == 2 && fclose(file) == 0);
    return pages * 4;
}
FRAME void fills(void) { TIMES(2400000) *KEEP((char *)malloc(sizes[i % 8])) = 1; }
int main(void) {
    long before = resident_kb();
    fills();
    FILE *noted = fopen("grown", "w");
    fprintf(noted, "%ld", resident_kb() - before);
}
"""


@pytest.mark.parametrize("library", ["jemalloc", "tcmalloc_minimal", "mimalloc"])
def test_small_blocks_take_little_more_memory(folder, library):
    app = build(folder, SMALL_BLOCKS, flags=[f"-l{library}"])
    app.run(env={"ZPROF": "off"})
    native_kb = int((folder / "grown").read_text())
    assert app.profile().total("live-bytes", "fills") == 300_000 * 165
    assert int((folder / "grown").read_text()) <= 1.3 * native_kb
