/* A process of 1 GB forks, and its child pays nothing for the parent's blocks.
 * routes: plugin preload
 * expect: total("live-bytes", "fills") == 2**30
 * expect: [child.total("alloc-bytes") for child in children()] == [100 * 8]
 * expect: children()[0].total("live-bytes") == 0
 */
#include "case.h"
static char *blocks[1 << 14];

FRAME void fills(void) {
    TIMES(1 << 14) *KEEP(blocks[i] = malloc(1 << 16)) = 1;
}

FRAME void in_child(void) {
    TIMES(1 << 13) free(blocks[i]);
    CHURN(100, 8);
}

int main(void) {
    fills();
    if (fork() == 0) in_child(), exit(0);
    REAP();
}
