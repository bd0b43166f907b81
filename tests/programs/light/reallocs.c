/* In light mode a reallocation is an allocation of its new size, and its old block stops being live.
 * routes: plugin cc preload
 * env: ZPROF=light ZPROF_SEED=1 ZPROF_SAMPLE_BYTES=16384
 * expect: report()["allocations"]["allocs"] == 300_000
 * expect: report()["allocations"]["reallocs"] == 200_000
 * expect: report()["allocations"]["frees"] == 50_000
 * expect: report()["allocations"]["bytes"] == 100_000 * (100 + 1000 + 400)
 * expect: near(total("reallocs", "grows"), 100_000) and near(total("reallocs", "shrinks"), 100_000)
 * expect: total("reallocs", "begins") == 0 and near(total("allocs", "begins"), 100_000)
 * expect: near(total("live-bytes", "shrinks"), 50_000 * 400)
 * expect: total("live-bytes") == total("live-bytes", "shrinks")
 */
#include "case.h"

FRAME char *begins(void) { return realloc(KEEP((char *)NULL), 100); }

FRAME char *grows(char *block) { return realloc(block, 1000); }

FRAME char *shrinks(char *block) { return realloc(block, 400); }

int main(void) {
    TIMES(100000) {
        char *block = KEEP(shrinks(grows(begins())));
        if (i % 2) free(block);
    }
}
