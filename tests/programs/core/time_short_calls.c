/* System time stays with its caller when the calls are shorter than the sampling period.
 * routes: plugin
 * user: nobody
 * expect: near(total("time", "reads"), total("time", "computes"), 0.35)
 * expect: near(total("time", "main"), 2_000_000)
 */
#include "case.h"
static char buffer[1 << 22];

FRAME void reads(int fd) { REQUIRE(read(fd, buffer, 1 + rand() % sizeof buffer) > 0); }

FRAME void computes(long steps) {
    TIMES(steps) __asm__ volatile("");
}

int main(void) {
    int fd = open("/dev/zero", O_RDONLY);
    double ahead_ms = 0; /* how much longer it has read than computed */
    FOR_CPU_MS(2000) {
        double start = CPU_MS();
        if (ahead_ms > 0)
            computes(rand() % 600000), ahead_ms -= CPU_MS() - start;
        else
            reads(fd), ahead_ms += CPU_MS() - start;
    }
}
