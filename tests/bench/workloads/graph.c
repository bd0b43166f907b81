/* graph BLOCKS POINTERS BYTES: builds a heap and prints how long one snapshot of it stopped the
 * program. With one pointer a block it is a list; each further pointer leads to a random block. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zprof.h>

struct block {
    struct block *links[4];
} * first;

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    size_t count = strtoul(argv[1], NULL, 10), pointers = strtoul(argv[2], NULL, 10);
    size_t size_bytes = strtoul(argv[3], NULL, 10), random = 1;
    struct block **all = malloc(count * sizeof(struct block *));
    for (size_t i = 0; i < count; i++) {
        struct block *block = malloc(size_bytes);
        memset(block, 1, size_bytes);
        block->links[0] = first;
        first = all[i] = block;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 1; k < pointers; k++) {
            random = random * 6364136223846793005 + 1442695040888963407;
            all[i]->links[k] = all[(random >> 33) % count];
        }
    }
    free((void *)all);

    double start_ns = now_ns();
    unsigned uid = zprof_snapshot_take("bench");
    printf("%.0f ns/pause\n", now_ns() - start_ns);
    return fflush(stdout) != 0 || uid == 0;
}
