/* Each of libc's ways to allocate counts once in light mode's totals, and is sampled.
 * routes: plugin cc preload
 * env: ZPROF=light ZPROF_SEED=1 ZPROF_SAMPLE_BYTES=16384
 * expect: report()["allocations"]["allocs"] == 500_000
 * expect: report()["allocations"]["frees"] == 500_000
 * expect: report()["allocations"]["bytes"] == 500_000 * 256
 * expect: all(near(total("allocs", name), 100_000)
 *     for name in ("plain", "zeroed", "aligned", "posix", "duplicated"))
 * expect: total("live-bytes") == 0
 */
#include "case.h"
static char text[256];

FRAME void plain(void) { CHURN(100000, 256); }

FRAME void zeroed(void) {
    TIMES(100000) free(KEEP((char *)calloc(16, 16)));
}

FRAME void aligned(void) {
    TIMES(100000) free(KEEP((char *)aligned_alloc(64, 256)));
}

FRAME void duplicated(void) {
    TIMES(100000) free(KEEP(strdup(KEEP(text))));
}

FRAME void posix(void) {
    TIMES(100000) {
        void *block;
        REQUIRE(posix_memalign(&block, 64, 256) == 0);
        free(KEEP((char *)block));
    }
}

int main(void) {
    memset(text, 'x', sizeof text - 1);
    plain(), zeroed(), aligned(), duplicated(), posix();
    free(KEEP((char *)NULL));
}
