/* Without perf, a system call that lasts about a tick of the kernel's gains no time from the code
 * after it, although its samples come late.
 * routes: plugin
 * perf: denied
 * expect: near(total("time", "reads"), measured("reads"), 0.17)
 * expect: near(total("time", "computes"), measured("computes"), 0.17)
 */
#include "case.h"
#include <sys/mman.h>

#define MOST_BYTES (1L << 28)

FRAME void reads(int fd, char *buffer, long size_bytes) {
    REQUIRE(read(fd, buffer, size_bytes) > 0);
}

FRAME void computes(double ms) {
    FOR_CPU_MS(ms)
        for (int turn = 0; turn < 100000; turn++) __asm__ volatile("");
}

int main(void) {
    int fd = open("/dev/urandom", O_RDONLY);
    char *buffer = mmap(NULL, MOST_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    double reading_ms = 0, computing_ms = 0, bytes_per_ms = 10000;
    FOR_CPU_MS(6000) {
        long size_bytes = bytes_per_ms * (2 + 6 * drand48());
        double start_ms = CPU_MS();
        reads(fd, buffer, size_bytes < MOST_BYTES ? size_bytes : MOST_BYTES);
        double between_ms = CPU_MS();
        computes(2 + 6 * drand48());
        computing_ms += CPU_MS() - between_ms, reading_ms += between_ms - start_ms;
        bytes_per_ms = size_bytes / (between_ms - start_ms);
    }
    NOTE(reads, reading_ms * 1000), NOTE(computes, computing_ms * 1000);
}
