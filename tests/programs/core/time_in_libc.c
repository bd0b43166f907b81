/* Stacks pass through a C library that has no frame pointers.
 * routes: plugin cc preload
 * expect: near(total("time", "main", "copies"), 300_000)
 * expect: near(total("time", "main", "sorts"), 300_000)
 * expect: total("time", "main", "sorts", "compare") > 100_000
 */
#include "case.h"
static char from[1 << 20], to[1 << 20];
static int numbers[256];

FRAME int compare(const void *a, const void *b) {
    TIMES(200) __asm__ volatile("");
    return *(const int *)a - *(const int *)b;
}

FRAME void copies(void) {
    FOR_CPU_MS(300)
        TIMES(8) memcpy(KEEP(to), KEEP(from), sizeof to);
}

FRAME void sorts(void) {
    FOR_CPU_MS(300) qsort(numbers, 256, sizeof *numbers, compare);
}

int main(void) { copies(), sorts(); }
