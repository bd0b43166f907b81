/* System time stays with its caller when the calls are shorter than the sampling period.
 * routes: plugin
 * user: nobody
 * expect: near(total("time", "reads"), total("time", "computes"), 0.35)
 * expect: near(total("time", "main"), 4_000_000)
 */
#include "case.h"
static char buffer[1 << 22];

FRAME void reads(int fd) { REQUIRE(read(fd, buffer, 1 + rand() % sizeof buffer) > 0); }

FRAME void computes(double ms) {
    for (double end_ms = ELAPSED_MS() + ms; ELAPSED_MS() < end_ms;)
        TIMES(2000) __asm__ volatile("");
}

int main(void) {
    int fd = open("/dev/zero", O_RDONLY);
    REQUIRE(read(fd, buffer, sizeof buffer) > 0);
    /* A read that takes twice the mean of full ones has lost its core. */
    double start_ms = CPU_MS();
    TIMES(10) REQUIRE(read(fd, buffer, sizeof buffer) > 0);
    double longest_ms = 2 * (CPU_MS() - start_ms) / 10;
    FOR_CPU_MS(4000) {
        start_ms = ELAPSED_MS();
        reads(fd);
        double took_ms = ELAPSED_MS() - start_ms;
        computes(took_ms < longest_ms ? took_ms : longest_ms);
    }
}
