/* Children record correctly whatever the parent's other threads were doing at the fork.
 * routes: plugin preload
 * expect: [child.total("allocs", "in_child") for child in children()] == [50] * 12
 * expect: all(child.total("allocs", "allocates") == 0 for child in children())
 * expect: total("live-bytes", "allocates") == 0
 */
#include "case.h"
static _Atomic int done;

FRAME void *allocates(void *unused) {
    while (!done) CHURN(100, 16 + i);
    return unused;
}

FRAME void in_child(void) { CHURN(50, 8); }

int main(void) {
    pthread_t threads[2];
    TIMES(2) pthread_create(&threads[i], NULL, allocates, NULL);
    TIMES(12)
        if (fork() == 0) in_child(), _exit(0);
    done = 1;
    TIMES(2) pthread_join(threads[i], NULL);
    TIMES(12) REAP();
}
