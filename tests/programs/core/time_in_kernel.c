/* System time belongs to the function that made the call, also for an ordinary user.
 * routes: plugin cc preload
 * user: nobody
 * expect: near(total("time", "reads"), 400_000, 0.2)
 * expect: near(total("time", "computes"), 400_000, 0.2)
 */
#include "case.h"
static char buffer[1 << 20];

FRAME void reads(int fd) {
    FOR_CPU_MS(40)
        TIMES(8) REQUIRE(read(fd, buffer, sizeof buffer) > 0);
}

FRAME void computes(void) { SPIN_MS(40); }

int main(void) {
    int fd = open("/dev/zero", O_RDONLY);
    TIMES(10) reads(fd), computes();
}
