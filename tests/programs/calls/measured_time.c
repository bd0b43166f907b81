/* Measured time is elapsed time, so it includes sleep, and it needs no exit: `waits` never returns.
 * There are no samples, since one that fell in a hook would take its weight from a function.
 * profile: --profile-calls
 * routes: plugin
 * env: ZPROF_HZ=0
 * expect: 60_000 <= own("time", "main", "naps") <= report()["wall_us"] - 39_000
 * expect: 39_000 <= own("time", "waits") <= report()["wall_us"]
 * expect: total("time", "main") >= 100_000
 * expect: "measured at entry and exit" in view()
 */
#include "case.h"
#include <semaphore.h>
static sem_t started;

static void *waits(void *unused) {
    for (sem_post(&started);;) pause();
}

static void naps(void) { usleep(61000); }

int main(void) {
    naps();
    pthread_t thread;
    sem_init(&started, 0, 0), pthread_create(&thread, NULL, waits, NULL), sem_wait(&started);
    usleep(41000);
}
