/* SIGKILL loses nothing that was recorded.
 * routes: plugin cc preload
 * expect: total("live-bytes", "main", "work") == 1_000_000
 * expect: near(total("time", "main", "work"), 200_000)
 * expect: report()["complete"] is False
 */
#include "case.h"

FRAME void work(void) {
    TIMES(1000) KEEP((char *)malloc(1000));
    SPIN_MS(200);
}

int main(void) { work(), raise(SIGKILL); }
