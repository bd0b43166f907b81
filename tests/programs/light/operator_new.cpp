/* In light mode operator new counts once, though it calls malloc.
 * routes: plugin cc preload
 * cflags: -std=c++17
 * env: ZPROF=light ZPROF_SEED=1 ZPROF_SAMPLE_BYTES=16384
 * expect: 0 <= report()["allocations"]["allocs"] - 400_000 <= 1
 * expect: 0 <= report()["allocations"]["frees"] - 400_000 <= 1
 * expect: all(near(total("alloc-bytes", name), 100_000 * 256)
 *     for name in ("single", "array", "aligned", "quiet"))
 * expect: total("live-bytes", "main") == 0
 */
#include "case.h"
#include <new>

struct plain {
    char bytes[256];
};

struct alignas(128) wide {
    char bytes[256];
};

FRAME void single() {
    TIMES(100000) delete KEEP(new plain);
}

FRAME void array() {
    TIMES(100000) delete[] KEEP(new char[256]);
}

FRAME void aligned() {
    TIMES(100000) delete KEEP(new wide);
}

FRAME void quiet() {
    TIMES(100000) delete KEEP(new (std::nothrow) plain);
}

int main() { single(), array(), aligned(), quiet(); }
