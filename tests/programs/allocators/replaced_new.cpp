/* The program's own operator new is still used, and a block that it takes from malloc counts once.
 * routes: plugin cc preload
 * clangs: 19 22
 * expect: total("allocs", "main", "work") == 1000
 * expect: total("live-bytes", "main", "work") == 0
 */
#include "case.h"
#include <new>
static int news;

FRAME void *operator new(size_t size_bytes) { return news++, malloc(size_bytes); }

FRAME void operator delete(void *block) noexcept { free(block); }

FRAME void operator delete(void *block, size_t) noexcept { free(block); }

FRAME void work() {
    TIMES(1000) delete KEEP(new long);
}

int main() {
    work();
    REQUIRE(*KEEP(&news) == 1000);
}
