/* No sleep is cut short, and errno is the program's.
 * routes: plugin cc preload
 * expect: near(total("time", "spins"), 500_000)
 */
#include "case.h"
#include <poll.h>

FRAME void *spins(void *unused) {
    FOR_CPU_MS(500) {
        errno = 12345;
        TIMES(300000) REQUIRE(*KEEP(&errno) == 12345);
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, spins, NULL);
    TIMES(100) {
        SPIN_MS(1);
        REQUIRE(poll(NULL, 0, 2) == 0 && usleep(1000) == 0);
    }
    pthread_join(thread, NULL);
}
