/* An operator new that never calls malloc is seen through the compiler's probes.
 * expect: total("allocs", "main", "work") == 1000
 * expect: total("live-bytes", "main", "work") == 500 * 16
 */
#include "case.h"
#include <new>
alignas(16) static char pool[1 << 20];
static size_t used_bytes;

FRAME void *operator new(size_t size_bytes) {
    char *block = pool + used_bytes;
    used_bytes += (size_bytes + 15) & ~15ul;
    return block;
}

FRAME void operator delete(void *block) noexcept { (void)KEEP((char *)block); }

FRAME void operator delete(void *block, size_t) noexcept { (void)KEEP((char *)block); }

struct Pair {
    long first, second;
};

FRAME void work() {
    TIMES(500) delete KEEP(new Pair);
    TIMES(500) (void)KEEP(new Pair);
}

int main() { work(); }
