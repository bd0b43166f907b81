/* Live at exit, live at the peak and short-lived are three different questions.
 * routes: plugin cc preload
 * clangs: 19 22
 * expect: total("live-bytes", "forgets") == 10 * 7919
 * expect: total("live-bytes", "spikes") + total("live-bytes", "churns") == 0
 * expect: near(total("peak-bytes", "spikes"), 20_000_000, 0.01)
 * expect: total("peak-bytes", "forgets") == 0
 * expect: total("temp-allocs", "churns") == 1000
 */
#include "case.h"
static char *blocks[2000];

FRAME void spikes(void) {
    TIMES(2000) blocks[i] = KEEP((char *)malloc(10000));
    TIMES(2000) free(blocks[i]);
}

FRAME void churns(void) { CHURN(1000, 100000); }

FRAME void forgets(void) {
    TIMES(10) KEEP((char *)malloc(7919));
}

int main(void) { spikes(), churns(), forgets(); }
