/* Since glibc 2.42, threads' stacks and the program's MAP_STACK mappings merge into one region. The
 * mappings are still roots, the stacks of ended threads are not, and the RSS tells them apart.
 * routes: plugin
 * env: ZPROF_HEAP=1
 * expect: total("leaked-blocks", "holds") == 0
 * expect: total("leaked-blocks", "drops") == 2
 * expect: 1e6 < report("--gc-stats")["gc_stats"]["rss"]["stack_bytes"] < 1.5e6
 * expect: report("--gc-stats")["gc_stats"]["rss"]["other_bytes"] > 4 * 3e6
 */
#include "case.h"
#include <stdbool.h>
#include <sys/mman.h>

#define MAPPED_BYTES (3 << 20)

static pthread_barrier_t all_started;

FRAME void holds(void) {
    void **mapped = mmap(NULL, MAPPED_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    memset(mapped, 1, MAPPED_BYTES);
    mapped[1000] = malloc(100);
}

FRAME void drops(bool is_dropping) {
    void *volatile deep[1 << 17];
    TIMES(1 << 17) deep[i] = NULL;
    if (is_dropping) deep[(1 << 17) - 500] = malloc(200);
    KEEP((char *)deep);
}

static void *runs(void *ends) {
    drops(ends);
    pthread_barrier_wait(&all_started);
    while (!ends) pause();
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    pthread_barrier_init(&all_started, NULL, 4);
    TIMES(3) holds(), pthread_create(&threads[i], NULL, runs, (void *)i);
    holds();
    pthread_barrier_wait(&all_started);
    pthread_join(threads[1], NULL), pthread_join(threads[2], NULL);
}
