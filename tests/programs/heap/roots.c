/* Each kind of root keeps its block, and only what none leads to is leaked.
 * routes: plugin cc preload
 * env: ZPROF_HEAP=1
 * expect: total("leaked-bytes") == total("leaked-bytes", "drops_ring") == 3 * 1000
 * expect: total("live-bytes", "holds") == 100 + 200 + 300 + 400 + 131072
 * expect: report()["heap"]["leaked_directly"] == {"blocks": 1, "bytes": 1000}
 * expect: report()["heap"]["leaked_indirectly"] == {"blocks": 2, "bytes": 2000}
 * expect: report()["heap"]["runtime"]["blocks"] == 1
 * expect: {root["name"]: root["retained_bytes"] for root in report()["heap"]["roots"]} ==
 *     {"plain": 100, "inside": 200, "per_thread": 300, "[mapped memory]": 400, "sealed": 131072,
 *     "[leaked]": 3000}
 * expect: warns("skipped 65536 protected bytes")
 */
#include "case.h"
#include <sys/mman.h>

#define LARGEST_PAGE 65536

char *plain, *inside, *sealed;
_Thread_local char *per_thread;

FRAME void holds(void) {
    plain = malloc(100);
    inside = (char *)malloc(200) + 199;
    per_thread = malloc(300);
    char **mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapped[7] = malloc(400);
    sealed = aligned_alloc(LARGEST_PAGE, 2 * LARGEST_PAGE);
    REQUIRE(mprotect(sealed + LARGEST_PAGE, LARGEST_PAGE, PROT_NONE) == 0);
}

FRAME void drops_ring(void) {
    void **ring[3];
    TIMES(3) ring[i] = KEEP((void **)malloc(1000));
    TIMES(3) *ring[i] = ring[(i + 1) % 3];
}

int main(void) { holds(), drops_ring(), puts("done"); }
