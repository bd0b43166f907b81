/* In a static program the agent's data and libc's lie among the program's.
 * routes: cc
 * cflags: -static
 * env: ZPROF_HEAP=1
 * expect: total("leaked-bytes") == total("leaked-bytes", "drops") == 2 * 1000
 * expect: report()["heap"]["reachable"] == {"blocks": 2, "bytes": 30}
 */
#include "case.h"

void *global;
_Thread_local void *local;

FRAME void *drops(void *unused) {
    KEEP((char *)malloc(1000));
    return unused;
}

int main(void) {
    drops(NULL), IN_THREAD(drops), global = malloc(10), local = malloc(20), puts("done");
}
