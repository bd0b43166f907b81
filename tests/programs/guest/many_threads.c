/* Finished threads give back their memory and descriptors.
 * routes: plugin cc preload
 * expect: total("allocs", "brief") == 10_000
 */
#include "case.h"
#include <sys/resource.h>

FRAME void *brief(void *unused) {
    CHURN(1, 8);
    return unused;
}

int main(void) {
    TIMES(10000) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, brief, NULL) == 0);
        pthread_join(thread, NULL);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    REQUIRE(usage.ru_maxrss < 64 * 1024 && dup(0) < 32);
}
