/* A grandchild has its own profile, and a child that recorded nothing has none.
 * routes: plugin cc preload
 * env: ZPROF_HZ=0
 * expect: sorted(child.total("allocs") for child in children()) == [20, 30]
 * expect: total("allocs", "work") == 10
 */
#include "case.h"

FRAME void work(int count) { CHURN(count, 8); }

int main(void) {
    work(10);
    if (fork() == 0) _exit(0);
    REAP();
    if (fork() == 0) {
        work(20);
        if (fork() == 0) work(30), exit(0);
        REAP();
        exit(0);
    }
    REAP();
}
