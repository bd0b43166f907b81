/* C11 threads, which do not pass through pthread_create's symbol, are recorded and sampled.
 * routes: plugin preload
 * expect: total("allocs", "worker") == 100
 * expect: near(total("time", "worker"), 200_000)
 */
#include "case.h"
#include <threads.h>

FRAME int worker(void *unused) {
    CHURN(100, 8);
    SPIN_MS(200);
    return unused ? 0 : 5;
}

int main(void) {
    thrd_t thread;
    int result;
    REQUIRE(thrd_create(&thread, worker, NULL) == thrd_success);
    REQUIRE(thrd_join(thread, &result) == thrd_success && result == 5);
}
