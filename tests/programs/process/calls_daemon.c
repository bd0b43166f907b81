/* The parent that daemon() ends has a whole profile.
 * routes: plugin preload
 * expect: total("allocs", "main", "before") == 100
 * expect: report()["complete"]
 */
#include "case.h"

FRAME void before(void) { CHURN(100, 8); }

int main(void) {
    before();
    REQUIRE(daemon(1, 1) == 0);
    REQUIRE(getsid(0) == getpid());
}
