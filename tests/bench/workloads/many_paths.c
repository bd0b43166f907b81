/* Allocations from very many distinct stacks, 50 frames deep: the cost of a path that is new.
 *
 *   many_paths PATHS
 *
 * At each of 25 levels, one bit of the path's number chooses between two functions. Nothing recurs,
 * so no path can be folded into another. */
#include <stdio.h>
#include <stdlib.h>

#define FRAME __attribute__((noinline)) static
/* Keeps the call from becoming a jump, and the functions from being merged. */
#define AFTER(text) __asm__ volatile("" : : "r"(text) : "memory")

FRAME void level_0(unsigned long route) {
    (void)route;
    void *block = malloc(24);
    AFTER(block);
    free(block);
}

#define LEVEL(own, inner)                                                                          \
    FRAME void left_##own(unsigned long route) {                                                   \
        level_##inner(route);                                                                      \
        AFTER("left");                                                                             \
    }                                                                                              \
    FRAME void right_##own(unsigned long route) {                                                  \
        level_##inner(route);                                                                      \
        AFTER("right");                                                                            \
    }                                                                                              \
    FRAME void level_##own(unsigned long route) {                                                  \
        (route & 1 ? right_##own : left_##own)(route >> 1);                                        \
        AFTER("level");                                                                            \
    }
#define FIVE_LEVELS(inner, a, b, c, d, e)                                                          \
    LEVEL(a, inner) LEVEL(b, a) LEVEL(c, b) LEVEL(d, c) LEVEL(e, d)

FIVE_LEVELS(0, 1, 2, 3, 4, 5)
FIVE_LEVELS(5, 6, 7, 8, 9, 10)
FIVE_LEVELS(10, 11, 12, 13, 14, 15)
FIVE_LEVELS(15, 16, 17, 18, 19, 20)
FIVE_LEVELS(20, 21, 22, 23, 24, 25)

int main(int argc, char **argv) {
    if (argc != 2) return fputs("usage: many_paths PATHS\n", stderr), 2;
    for (long i = 0, paths = atol(argv[1]); i < paths; i++) level_25((unsigned long)i);
}
