/* jemalloc's operator new never calls malloc, and a failed one throws through the hook.
 * clangs: 19 22
 * routes: plugin cc preload
 * cflags: -Wl,--no-as-needed -ljemalloc
 * expect: total("allocs", "main", "work") == 1000
 * expect: total("live-bytes", "main", "work") == 0
 */
#include "case.h"
#include <new>

FRAME void fails() {
    try {
        (void)KEEP(new char[1ul << 60]);
    } catch (std::bad_alloc &) {
        puts("thrown");
    }
}

FRAME void work() {
    TIMES(1000) delete KEEP(new long);
}

int main() { fails(), work(); }
