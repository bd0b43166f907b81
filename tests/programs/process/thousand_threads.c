/* A thousand threads with small stacks are alive at once, without privileges.
 * routes: plugin preload
 * user: nobody
 * expect: total("allocs", "meets") == 1000 * 20
 * expect: total("live-bytes", "meets") == 0
 */
#include "case.h"
static pthread_barrier_t all_alive;

FRAME void *meets(void *unused) {
    CHURN(10, 8);
    pthread_barrier_wait(&all_alive);
    CHURN(10, 8);
    return unused;
}

int main(void) {
    static pthread_t threads[1000];
    pthread_attr_t small;
    pthread_attr_init(&small);
    REQUIRE(pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN) == 0);
    pthread_barrier_init(&all_alive, NULL, 1000);
    TIMES(1000) REQUIRE(pthread_create(&threads[i], &small, meets, NULL) == 0);
    TIMES(1000) pthread_join(threads[i], NULL);
}
