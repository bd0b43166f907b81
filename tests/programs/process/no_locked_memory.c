/* Without privileges or lockable memory, which perf events need, times are still right.
 * routes: plugin preload
 * user: nobody
 * limits: --memlock=0
 * expect: near(total("time", "worker"), 200_000, 0.2)
 */
#include "case.h"
static pthread_barrier_t measured;

FRAME void *holds_a_clock(void *unused) {
    pthread_barrier_wait(&measured);
    return unused;
}

FRAME void *worker(void *unused) {
    SPIN_MS(200);
    return unused;
}

int main(void) {
    pthread_t threads[400];
    pthread_barrier_init(&measured, NULL, 401);
    TIMES(400) REQUIRE(pthread_create(&threads[i], NULL, holds_a_clock, NULL) == 0);
    IN_THREAD(worker);
    pthread_barrier_wait(&measured);
    TIMES(400) pthread_join(threads[i], NULL);
}
