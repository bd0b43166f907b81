/* It changes folder, closes every descriptor, reuses their numbers and leaves by _exit.
 * routes: plugin cc preload
 * expect: total("allocs", "main", "work") == 1000
 * expect: near(total("time", "main", "work"), 300_000)
 */
#include "case.h"
#include <sys/mman.h>

FRAME void work(void) {
    CHURN(1000, 32);
    SPIN_MS(300);
}

int main(void) {
    REQUIRE(chdir("/") == 0);
    close_range(3, ~0u, 0);
    TIMES(20) REQUIRE(memfd_create("own", 0) == 3 + i);
    work();
    TIMES(20) REQUIRE(lseek(3 + i, 0, SEEK_END) == 0);
    _exit(7);
}
