/* Blocks of known sizes: first in the main thread, and after a pause in another. */
#include "case.h"

#include <zprof.h>

static const size_t sizes[] = {0, 1, 2, 3, 16, 17, 24, 1000, 1024, 1025};

FRAME void mixed(void) {
    TIMES(3000) free(KEEP((char *)malloc(sizes[i % 10])));
}

FRAME void every_way(void) {
    static char pool[64];
    char *block = KEEP((char *)calloc(10, 10));
    block = KEEP((char *)realloc(block, 5000));
    free(block);
    free(KEEP((char *)aligned_alloc(64, 640)));
    zprof_arena_alloc(pool, pool, 40, "item");
    zprof_arena_reset(pool);
}

FRAME void *late(void *unused) {
    pthread_setname_np(pthread_self(), "late");
    TIMES(2000) free(KEEP((char *)malloc(65536)));
    return unused;
}

int main(void) {
    mixed();
    every_way();
    usleep(600000);
    IN_THREAD(late);
}
