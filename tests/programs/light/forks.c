/* A forked child stays in light mode, with totals of its own. Freeing its parent's sampled blocks
 * takes nothing from what it holds.
 * routes: plugin cc preload
 * env: ZPROF=light ZPROF_SEED=1 ZPROF_SAMPLE_BYTES=16384
 * expect: report()["allocations"]["allocs"] == 100_000
 * expect: near(total("live-bytes", "in_parent"), 100_000 * 200)
 * expect: children()[0].report()["allocations"]["allocs"] == 50_000
 * expect: children()[0].report()["allocations"]["estimated"]
 * expect: children()[0].report()["light"]["sample_bytes"] == 16384
 * expect: near(children()[0].total("live-bytes", "in_child"), 50_000 * 300)
 * expect: children()[0].total("allocs", "in_parent") == 0
 */
#include "case.h"
static char *blocks[100000];

FRAME void in_parent(void) {
    TIMES(100000) blocks[i] = KEEP((char *)malloc(200));
}

FRAME void in_child(void) {
    TIMES(50000) KEEP((char *)malloc(300));
}

int main(void) {
    in_parent();
    if (fork() == 0) {
        TIMES(100000) free(blocks[i]);
        in_child();
        exit(0);
    }
    REAP();
}
