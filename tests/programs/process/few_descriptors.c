/* Every descriptor is in use, from the first new thread to the exit.
 * routes: plugin cc preload
 * limits: --nofile=16
 * expect: total("allocs", "worker") == 100
 * expect: near(total("time", "worker"), 200_000)
 */
#include "case.h"

FRAME void *worker(void *unused) {
    CHURN(100, 8);
    SPIN_MS(200);
    return unused;
}

int main(void) {
    int opened = 0;
    while (dup(0) >= 0) opened++;
    REQUIRE(opened == 13);
    IN_THREAD(worker);
}
