"""A program keeps the allocator that it was linked with, and each block still counts once."""

import pytest
from harness import ROUTES, build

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
