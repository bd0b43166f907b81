/* A recording that may not pass 1 MB causes no SIGXFSZ, and the totals stay exact.
 * routes: plugin cc preload
 * limits: --fsize=1048576
 * expect: total("allocs") == 2**16 - 1
 * expect: warns("totals are exact")
 */
#include "case.h"

FRAME void grows(int levels) {
    CHURN(1, 8);
    if (levels > 1) grows(levels - 1), grows(levels - 1);
}

int main(void) { grows(16); }
