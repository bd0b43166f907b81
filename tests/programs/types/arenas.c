/* An arena's blocks are allocations. Inside a chunk from malloc, their bytes are not also the
 * chunk's.
 * clangs: 19 22
 * expect: [row("types", "particle")[key] for key in ("allocs", "live_blocks", "live_bytes")] == [
 *     3000, 999, 999 * 64]
 * expect: [row("types", "token")[key] for key in ("allocs", "live_blocks")] == [101, 100]
 * expect: total("allocs", "main", "particles") == 3001
 * expect: total("live-bytes", "particles") == 1000000 == total("peak-bytes", "particles")
 * expect: total("live-bytes", "tokens") == 100 * 16
 * expect: report()["allocations"]["peak_bytes"] == 1000000 + 100 * 16
 * expect: row("types", "[unknown type in nested]")["allocs"] == 2
 * expect: row("types", "[unknown type in nested]")["live_blocks"] == 0
 */
#include "case.h"

#include <zprof.h>

static char pool[4096];

FRAME void particles(void) {
    char *chunk = KEEP((char *)malloc(1000000));
    for (int round = 0; round < 3; round++) {
        zprof_arena_reset(chunk);
        TIMES(1000) zprof_arena_alloc(chunk, chunk + (999 - i) * 1000, 64, "particle");
    }
    zprof_arena_free(chunk, chunk);
    zprof_arena_free(chunk, chunk);
    zprof_arena_free(pool, chunk + 1000);
}

FRAME void tokens(void) {
    TIMES(100) zprof_arena_alloc(pool, pool + i * 16, 16, "token");
    zprof_arena_alloc(pool, pool, 16, "token");
    zprof_arena_alloc(pool, NULL, 16, "token");
}

/* Two arenas hand out one address. */
FRAME void nested(void) {
    static char outer, inner;
    zprof_arena_alloc(&outer, pool, 64, NULL);
    zprof_arena_alloc(&inner, pool, 8, NULL);
    zprof_arena_free(&inner, pool);
    zprof_arena_reset(&outer);
}

int main(void) {
    nested();
    particles();
    tokens();
}
