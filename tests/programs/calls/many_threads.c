/* Threads count at the same time, and those that come later take over the trees of ended ones.
 * profile: --profile-calls
 * routes: plugin
 * expect: stacks("calls", "step") == [(["worker", "step"], 100 * 4 * 5000)]
 */
#include "case.h"

static void step(void) { __asm__ volatile(""); }

static void *worker(void *unused) {
    TIMES(5000) step();
    return unused;
}

int main(void) {
    TIMES(100) {
        pthread_t threads[4];
        TIMES(4) REQUIRE(pthread_create(&threads[i], NULL, worker, NULL) == 0);
        TIMES(4) pthread_join(threads[i], NULL);
    }
}
