/* mlockall passes over what it cannot fill: a thread's guard, and pages past a file's end.
 * routes: plugin
 * expect: total("allocs", "work") == 10
 */
#include "case.h"
#include <sys/mman.h>

FRAME void work(void) { CHURN(10, 32); }

static void *sleeps(void *unused) {
    pause();
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small), pthread_attr_setstacksize(&small, 1 << 17);
    pthread_create(&thread, &small, sleeps, NULL);
    REQUIRE(mmap(NULL, 8192, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0) != MAP_FAILED);
    printf("%d\n", mlockall(MCL_CURRENT));
    work();
}
