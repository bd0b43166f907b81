/* A timer's handler leaves by siglongjmp at any instant, and sampling goes on afterwards.
 * routes: plugin preload
 * expect: near(total("time", "main", "after"), 200_000)
 * expect: total("allocs", "main", "after") == 100
 */
#include "case.h"
#include <setjmp.h>
#include <sys/time.h>
static sigjmp_buf again;
static volatile sig_atomic_t jumps;

static void on_alarm(int number) { siglongjmp(again, number); }

FRAME void after(void) {
    CHURN(100, 8);
    SPIN_MS(200);
}

int main(void) {
    signal(SIGALRM, on_alarm);
    sigsetjmp(again, 1);
    if (jumps++ < 1000) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50 + jumps % 100}, NULL);
        for (;;) __asm__ volatile("");
    }
    after();
}
