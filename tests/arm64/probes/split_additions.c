/* A signal between a counter's load and its store loses no count, though the handler counts at the
 * same node and the same site. The emulator must take signals after any instruction.
 * profile: --profile-calls
 * env: QEMU_SINGLESTEP=1 ZPROF_CALL_TIME=sampled
 * expect: own("calls", "whole") == own("calls", "tiny") == total("copies") == 60_000 + 500
 */
#include "case.h"
#include <sys/time.h>
#include <zprof.h>

static volatile int handled, sink;
struct line {
    char bytes[64];
} here, there;

FRAME void whole(void) {
    __asm__ volatile("");
}

INLINE void tiny(void) {
    sink = 1;
}

INLINE void first(void) {
    sink = 0;
}

ZPROF_SKIP FRAME void works(void) {
    first(); /* the first probe in a function is never light */
    tiny();
    whole();
    *KEEP(&here) = *KEEP(&there);
}

ZPROF_SKIP static void on_alarm(int number) {
    if (handled == 500) return;
    handled++, works();
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, NULL);
}

int main(void) {
    TIMES(20000) works(); /* a site's first copies are all walked */
    signal(SIGALRM, on_alarm);
    raise(SIGALRM);
    TIMES(40000) works();
    while (handled < 500) usleep(100);
}
