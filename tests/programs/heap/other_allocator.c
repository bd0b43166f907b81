/* An allocator's own tables are no roots, and blocks that lie end to end stay apart.
 * routes: plugin
 * cflags: -ljemalloc
 * env: ZPROF_HEAP=1
 * expect: total("leaked-bytes", "drops") == 500 * 8
 * expect: total("leaked-bytes", "keeps") == 0
 */
#include "case.h"

void *kept[500];

FRAME void keeps(long i) { kept[i] = malloc(8); }

FRAME void drops(void) { KEEP((char *)malloc(8)); }

int main(void) {
    TIMES(500) keeps(i), drops();
}
