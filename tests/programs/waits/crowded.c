/* Many threads on more locks than there are queues: each wait is charged once, and the locks work.
 * routes: preload
 * env: ZPROF_WAITS=1
 * expect: total("caused-wait", "works") > 0
 * expect: near(total("caused-wait"), report()["waits"]["lock_us"], 0.01)
 */
#include "case.h"

enum { THREADS = 8, LOCKS = 3000, TURNS = 6000 };

static struct {
    pthread_mutex_t lock;
    long count;
} * counters;

static _Atomic long next_turn;

FRAME void *works(void *unused) {
    TIMES(TURNS) {
        long at = next_turn++ / THREADS % LOCKS;
        pthread_mutex_lock(&counters[at].lock);
        long count = counters[at].count;
        if (i % 64 == 0) usleep(100);
        counters[at].count = count + 1;
        pthread_mutex_unlock(&counters[at].lock);
    }
    return unused;
}

int main(void) {
    pthread_t threads[THREADS];
    counters = calloc(LOCKS, sizeof *counters);
    TIMES(THREADS) pthread_create(&threads[i], NULL, works, NULL);
    TIMES(THREADS) pthread_join(threads[i], NULL);
    long total = 0;
    TIMES(LOCKS) total += counters[i].count;
    REQUIRE(total == (long)THREADS * TURNS);
}
