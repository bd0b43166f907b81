/* A library allocates before main and keeps a pointer to free. The program is not PIE, and its
 * environment is its own.
 * clangs: 19 22
 * routes: plugin cc preload
 * library: early
 * cflags: -fno-pic -no-pie -L. -learly -Wl,-rpath,$ORIGIN
 * expect: total("allocs", "prepares") == 500
 * expect: total("allocs", "main", "work") == 1000
 * expect: total("live-bytes", "main", "work") == 0
 */
#include "case.h"
extern void (*release)(void *);
#ifdef LIBRARY
void (*release)(void *);

__attribute__((constructor)) FRAME void prepares(void) {
    release = free;
    CHURN(500, 8);
    REQUIRE(write(1, "once\n", 5) == 5);
}
#else
FRAME void work(void) {
    TIMES(1000) release(malloc(8));
}

int main(void) {
    REQUIRE(release == free && !getenv("LD_PRELOAD"));
    work();
}
#endif
