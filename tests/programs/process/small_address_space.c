/* Under a limit of 4 GB the program can still have most of it.
 * routes: plugin cc preload
 * limits: --as=4294967296
 * expect: total("live-bytes", "main", "work") == 3 * 2**30 + 1000 * 100
 */
#include "case.h"

FRAME void work(void) {
    TIMES(1000) REQUIRE(KEEP((char *)malloc(100)));
    TIMES(12) REQUIRE(KEEP((char *)malloc(1 << 28)));
}

int main(void) { work(); }
