/* Light mode's totals stay exact across threads, and a sampled block that another thread frees stops
 * being live.
 * routes: plugin cc preload
 * env: ZPROF=light ZPROF_SEED=1 ZPROF_SAMPLE_BYTES=16384
 * expect: 0 <= report()["allocations"]["allocs"] - 800_000 <= 8
 * expect: 0 <= report()["allocations"]["frees"] - 800_000 <= 8
 * expect: report("--thread", "maker")["allocations"]["allocs"] == 800_000
 * expect: near(total("allocs", "makes"), 800_000)
 * expect: total("live-bytes", "makes") == 0 and total("live-blocks", "makes") == 0
 * expect: near(total("peak-bytes", "makes"), 400_000 * 100)
 */
#include "case.h"

enum { THREADS = 4, BLOCKS = 100000 };

static char *blocks[THREADS][BLOCKS];

FRAME void *makes(void *shelf) {
    pthread_setname_np(pthread_self(), "maker");
    CHURN(BLOCKS, 100);
    TIMES(BLOCKS) ((char **)shelf)[i] = KEEP((char *)malloc(100));
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    TIMES(THREADS) REQUIRE(pthread_create(&threads[i], NULL, makes, blocks[i]) == 0);
    TIMES(THREADS) pthread_join(threads[i], NULL);
    TIMES(THREADS *BLOCKS) free(blocks[i / BLOCKS][i % BLOCKS]);
}
