/* Threads that each allocate far less than the distance between samples are still sampled fairly.
 * env: ZPROF=light ZPROF_SEED=1 ZPROF_SAMPLE_BYTES=16384
 * expect: 0 <= report()["allocations"]["allocs"] - 4000 * 20 <= 8
 * expect: near(total("alloc-bytes", "brief"), 4000 * 20 * 100)
 */
#include "case.h"

FRAME void *brief(void *unused) {
    CHURN(20, 100);
    return unused;
}

int main(void) {
    TIMES(4000) IN_THREAD(brief);
}
