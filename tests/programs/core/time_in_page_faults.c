/* The kernel's time in page faults belongs to the code that touched the pages.
 * routes: plugin
 * user: nobody
 * expect: near(total("time", "touches"), total("time", "computes"), 0.3)
 */
#include "case.h"
#include <sys/mman.h>

#define SIZE_BYTES (16L << 20)

FRAME void touches(char *pages) {
    TIMES(SIZE_BYTES / 4096) KEEP(pages)[i * 4096] = 1;
}

FRAME void computes(double ms) { SPIN_MS(ms); }

int main(void) {
    char *pages = mmap(NULL, SIZE_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, SIZE_BYTES, MADV_NOHUGEPAGE);
    double touching_ms = 0;
    while (touching_ms < 600) {
        double start_ms = CPU_MS();
        touches(pages);
        touching_ms += CPU_MS() - start_ms;
        madvise(pages, SIZE_BYTES, MADV_DONTNEED);
    }
    computes(touching_ms);
}
