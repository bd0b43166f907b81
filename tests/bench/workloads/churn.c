/* Allocation churn: the cost of one malloc/free pair at a given stack depth.
 *
 *   churn PAIRS DEPTH LIVE THREADS
 *
 * Each thread keeps LIVE blocks and replaces one at random, PAIRS times, from
 * one of 16 call paths that are DEPTH frames deep. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

static long pairs, depth, live;

NOINLINE static void *left(long level, unsigned route, size_t size);
NOINLINE static void *right(long level, unsigned route, size_t size);

#define STEP(name)                                                                                 \
    NOINLINE static void *name(long level, unsigned route, size_t size) {                          \
        void *block = level == 0  ? malloc(size)                                                   \
                      : route & 1 ? right(level - 1, route >> 1, size)                             \
                                  : left(level - 1, route >> 1, size);                             \
        KEEP_FRAME();                                                                              \
        return block;                                                                              \
    }
STEP(left)
STEP(right)

static void *churn(void *seed) {
    uint64_t state = (uintptr_t)seed * 2654435761u + 1;
    char **blocks = calloc(live, sizeof *blocks);
    for (long i = 0; i < pairs; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        char **slot = &blocks[(state >> 33) % live];
        free(*slot);
        *slot = left(depth, (i >> 4) & 15, 16 + (state >> 57));
        **slot = 1;
    }
    for (long i = 0; i < live; i++) free(blocks[i]);
    free(blocks);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 5) return fputs("usage: churn PAIRS DEPTH LIVE THREADS\n", stderr), 2;
    pairs = atol(argv[1]), depth = atol(argv[2]), live = atol(argv[3]);
    long threads = atol(argv[4]);
    pthread_t ids[threads];
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long i = 0; i < threads; i++) pthread_create(&ids[i], NULL, churn, (void *)i);
    for (long i = 0; i < threads; i++) pthread_join(ids[i], NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    double ns = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
    printf("%.1f ns/pair\n", ns / pairs);
}
