/* The program keeps its own allocator, whose smallest blocks are 8 bytes apart.
 * routes: plugin cc preload
 * cflags: -ljemalloc
 * expect: total("live-bytes", "main", "work") == 500 * 8
 */
#include "case.h"
#include <malloc.h>
static char *blocks[1000];

FRAME void work(void) {
    TIMES(1000) blocks[i] = KEEP((char *)malloc(8));
    TIMES(500) free(blocks[2 * i]);
}

int main(void) { work(), printf("%zu\n", malloc_usable_size(blocks[1])); }
