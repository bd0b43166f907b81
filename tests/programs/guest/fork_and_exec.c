/* Forks race with allocating threads, and no stray signal kills what a child executes.
 * routes: plugin cc preload
 * expect: total("allocs", "main", "after") == 10
 */
#include "case.h"
static _Atomic int done;

FRAME void *allocates(void *unused) {
    while (!done) CHURN(100, 64);
    return unused;
}

FRAME void after(void) { CHURN(10, 8); }

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, allocates, NULL);
    TIMES(100) {
        if (fork() == 0) {
            SPIN_MS(2);
            execl("/bin/true", "true", NULL);
            _exit(1);
        }
        int status;
        REQUIRE(wait(&status) > 0 && status == 0);
    }
    REQUIRE(system("exit 0") == 0);
    done = 1, pthread_join(thread, NULL), after();
}
