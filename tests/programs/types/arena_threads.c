/* Threads share an arena, and each frees what another allocated.
 * expect: [row("types", "job")[key] for key in ("allocs", "live_blocks")] == [4 * 20000, 4]
 * expect: total("live-bytes", "make_chunk") + row("types", "job")["live_bytes"] == 4 * 20000 * 32
 */
#include "case.h"

#include <zprof.h>

enum { THREADS = 4, JOBS = 20000, JOB_BYTES = 32 };

static char *chunk;
static pthread_barrier_t allocated;

static char *job(long thread, long index) { return chunk + (thread * JOBS + index) * JOB_BYTES; }

static void *work(void *number) {
    long own = (long)number;
    TIMES(JOBS) zprof_arena_alloc(&chunk, job(own, i), JOB_BYTES, "job");
    pthread_barrier_wait(&allocated);
    TIMES(JOBS - 1) zprof_arena_free(&chunk, job((own + 1) % THREADS, i));
    return NULL;
}

FRAME void make_chunk(void) { chunk = KEEP((char *)malloc(THREADS * JOBS * JOB_BYTES)); }

int main(void) {
    pthread_t threads[THREADS];
    make_chunk();
    pthread_barrier_init(&allocated, NULL, THREADS);
    TIMES(THREADS) REQUIRE(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    TIMES(THREADS) pthread_join(threads[i], NULL);
}
