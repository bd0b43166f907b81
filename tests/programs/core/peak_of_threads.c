/* The peak is the largest sum over all threads at one moment, whoever frees the blocks.
 * expect: near(report()["allocations"]["peak_bytes"], 4 * 1000 * 1000, 0.01)
 * expect: near(total("peak-bytes", "together"), 4 * 1000 * 1000, 0.01)
 * expect: total("peak-bytes", "alone") == 0
 */
#include "case.h"

static char *blocks[4][3000];

FRAME void *together(void *row) {
    TIMES(1000) ((char **)row)[i] = KEEP((char *)malloc(1000));
    return NULL;
}

FRAME void *alone(void *unused) {
    TIMES(3000) blocks[0][i] = KEEP((char *)malloc(1000));
    return unused;
}

int main(void) {
    pthread_t threads[4];
    TIMES(4) pthread_create(&threads[i], NULL, together, blocks[i]);
    TIMES(4) pthread_join(threads[i], NULL);
    TIMES(4000) free(blocks[i % 4][i / 4]);
    for (int round = 0; round < 5; round++) {
        IN_THREAD(alone);
        TIMES(3000) free(blocks[0][i]);
    }
}
