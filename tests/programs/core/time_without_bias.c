/* Over a long run the error of sampling is small, so a steady bias of 3% would show. The work is
 * measured by the thread's CPU clock, which a busy machine does not stretch. The functions' own
 * limits are wider, because the 2% or so that is spent in the kernel goes to a few random ticks.
 * routes: plugin
 * expect: near(total("time", "main"), 3_000_000, 0.01)
 * expect: near(row("functions", "heavy")["samples"] / report()["samples"], 1750 / 3000, 0.025)
 * expect: near(total("time", "main", "heavy"), 1_750_000, 0.05)
 * expect: near(total("time", "main", "light"), 1_250_000, 0.05)
 */
#include "case.h"

/* Unlike SPIN_MS it seldom reads the clock. That is a system call, and time in the kernel is
 * sampled far more coarsely. */
#define COMPUTE_MS(ms)                                                                             \
    FOR_CPU_MS(ms)                                                                                 \
        TIMES(5000000) __asm__ volatile("")

FRAME void heavy(void) { COMPUTE_MS(1750); }

FRAME void light(void) { COMPUTE_MS(1250); }

int main(void) { heavy(), light(); }
