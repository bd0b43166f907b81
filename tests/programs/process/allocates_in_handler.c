/* A stack passes through the signal frame to the code that was interrupted.
 * routes: plugin cc preload
 * expect: own("allocs", "main", "raises", "on_signal") == 200
 * expect: total("live-bytes", "on_signal") == 0
 */
#include "case.h"

FRAME void on_signal(int number) { CHURN(1, number); }

FRAME void raises(void) {
    TIMES(200) raise(SIGUSR1);
}

int main(void) { signal(SIGUSR1, on_signal), raises(); }
