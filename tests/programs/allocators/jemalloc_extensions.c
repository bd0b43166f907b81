/* jemalloc's own entry points count like the standard ones, and the two families mix.
 * routes: plugin cc preload
 * cflags: -ljemalloc
 * expect: total("allocs", "main", "work") == 400
 * expect: total("live-bytes", "main", "work") == 100 * 300
 */
#include "case.h"
#include <jemalloc/jemalloc.h>

FRAME void work(void) {
    TIMES(100) sdallocx(KEEP((char *)mallocx(100, 0)), 100, 0);
    TIMES(100) dallocx(KEEP((char *)malloc(100)), 0);
    TIMES(100) KEEP((char *)rallocx(KEEP((char *)mallocx(200, 0)), 300, 0));
}

int main(void) { work(); }
