/* An allocator that could be inlined into its callers, and ignores the size, is counted exactly.
 * clangs: 19 22
 * expect: own("allocs", "main", "work") == 1000
 * expect: total("live-bytes", "main", "work") == 500 * 8
 */
#include "case.h"
#include <new>
static long pool[1000];
static long *next_block = pool, *last_freed;

void *operator new(size_t) { return next_block++; }

void operator delete(void *block) noexcept { last_freed = (long *)block; }

void operator delete(void *block, size_t) noexcept { last_freed = (long *)block; }

FRAME void work() {
    TIMES(500) delete KEEP(new long);
    TIMES(500) (void)KEEP(new long);
}

int main() {
    work();
    REQUIRE(last_freed == &pool[499]);
}
