/* A loop that allocates at the bottom of a stack that does not change.
 *
 *   deep_loop PAIRS DEPTH */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define FRAME __attribute__((noinline, disable_tail_calls))

FRAME static void allocate_once(size_t size_bytes) {
    void *block = malloc(size_bytes);
    __asm__ volatile("" : "+r"(block) : : "memory");
    free(block);
}

FRAME static void descend(long levels, long pairs) {
    if (levels > 1) {
        descend(levels - 1, pairs);
    } else {
        for (long i = 0; i < pairs; i++) allocate_once(16 + i % 128);
    }
    __asm__ volatile("" ::: "memory");
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: deep_loop PAIRS DEPTH\n", stderr), 2;
    long pairs = atol(argv[1]);
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    descend(atol(argv[2]), pairs);
    clock_gettime(CLOCK_MONOTONIC, &end);
    double ns = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
    printf("%.1f ns/pair\n", ns / pairs);
}
