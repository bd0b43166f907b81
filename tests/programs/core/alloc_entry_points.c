/* Every way into the allocator counts once, and a failure not at all.
 * routes: plugin cc preload
 * clangs: 19 22
 * expect: total("allocs", "main", "direct") == 6
 * expect: total("alloc-bytes", "main", "direct") == 1 + 20 + 320 + 4000 + 50_000 + 600_000
 * expect: total("alloc-bytes", "main", "through_libc") == 700
 * expect: total("allocs", "main", "through_pointer") == 100
 * expect: total("live-bytes", "main") == 0
 */
#include "case.h"
#include <stdint.h>
void *(*volatile allocate)(size_t) = malloc;

FRAME void direct(void) {
    void *aligned;
    free(KEEP((char *)malloc(1)));
    free(KEEP((char *)calloc(4, 5)));
    free(KEEP((char *)aligned_alloc(64, 320)));
    REQUIRE(posix_memalign(&aligned, 4096, 4000) == 0 && (uintptr_t)aligned % 4096 == 0);
    free(KEEP((char *)aligned));
    char *grown = KEEP((char *)reallocarray(NULL, 500, 100));
    REQUIRE(KEEP((char *)realloc(grown, PTRDIFF_MAX)) == NULL && errno == ENOMEM);
    free(KEEP((char *)realloc(grown, 600000)));
}

FRAME void through_libc(const char *text) {
    TIMES(100) free(KEEP(strdup(KEEP(text))));
}

FRAME void through_pointer(void) {
    TIMES(100) free(allocate(8));
}

int main(void) { direct(), through_libc("abcdef"), through_pointer(); }
