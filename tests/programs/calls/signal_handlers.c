/* Handlers that interrupt the probes, and call the same function, lose no count.
 * profile: --profile-calls
 * routes: plugin
 * expect: own("calls", "handles") == 2000 and own("calls", "shared") == 3_000_000 + 2000
 */
#include "case.h"
#include <sys/time.h>
static volatile int handled;

FRAME void shared(void) { __asm__ volatile(""); }

static void handles(void) { shared(); }

#include <zprof.h>

ZPROF_SKIP static void on_alarm(int number) {
    if (handled < 2000) handled++, handles();
}

int main(void) {
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    TIMES(3000000) shared();
    while (handled < 2000) pause();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}
