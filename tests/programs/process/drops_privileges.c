/* A daemon gives up root, if it has it, and only then makes the recording grow.
 * routes: plugin cc preload
 * expect: total("allocs", "main", "grows") == 2**13 - 1
 * expect: not warns("[truncated]")
 */
#include "case.h"

FRAME void grows(int levels) {
    CHURN(1, 8);
    if (levels > 1) grows(levels - 1), grows(levels - 1);
}

int main(void) {
    if (geteuid() == 0) REQUIRE(setgid(65534) == 0 && setuid(65534) == 0);
    grows(13);
}
