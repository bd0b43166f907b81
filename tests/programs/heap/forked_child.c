/* A child's block that only an inherited block points to is no leak.
 * routes: plugin
 * env: ZPROF_HEAP=1
 * expect: children()[0].total("live-bytes", "adds") == 500
 * expect: children()[0].total("leaked-bytes") == 0
 * expect: children()[0].warns("may miss leaks")
 * expect: report()["heap"]["reachable"]["bytes"] == 64
 */
#include "case.h"

void **inherited;

FRAME void adds(void) { inherited[3] = malloc(500); }

int main(void) {
    inherited = calloc(8, sizeof *inherited);
    if (fork() == 0) return adds(), 0;
    REAP();
}
