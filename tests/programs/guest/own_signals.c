/* It resets every signal, takes SIGPROF for itself, and blocks all signals in its worker.
 * routes: plugin cc preload
 * expect: near(total("time", "main", "first"), 200_000)
 * expect: near(total("time", "worker"), 300_000)
 */
#include "case.h"
static volatile sig_atomic_t strays;

static void on_signal(int number) { strays += number; }

FRAME void first(void) { SPIN_MS(200); }

FRAME void *worker(void *unused) {
    SPIN_MS(300);
    return unused;
}

int main(void) {
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    signal(SIGPROF, on_signal);
    first();
    sigset_t all;
    sigfillset(&all), pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL), pthread_join(thread, NULL);
    REQUIRE(strays == 0);
}
