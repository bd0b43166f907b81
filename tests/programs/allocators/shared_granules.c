/* Threads allocate and free tiny blocks that lie side by side, and so share words of the shadow.
 * cflags: -ljemalloc
 * env: ZPROF_HEAP=1
 * expect: total("allocs", "churns") == 4 * 100 * 1000
 * expect: total("live-bytes", "churns") == 4 * sum(i % 24 + 1 for i in range(1000))
 * expect: total("leaked-bytes", "churns") == 0
 * expect: not warns("cannot see")
 */
#include "case.h"

static char *blocks[1000][4];
static pthread_barrier_t turn;

/* Each round frees a neighbour's blocks. */
FRAME void *churns(void *number) {
    for (long round = 0; round < 100; round++) {
        TIMES(1000) {
            char **slot = &blocks[i][((long)number + round) % 4];
            free(*slot);
            *slot = KEEP((char *)malloc(i % 24 + 1));
        }
        pthread_barrier_wait(&turn);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    pthread_barrier_init(&turn, NULL, 4);
    TIMES(4) pthread_create(&threads[i], NULL, churns, (void *)i);
    TIMES(4) pthread_join(threads[i], NULL);
}
