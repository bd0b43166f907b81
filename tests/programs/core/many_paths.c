/* Tree recursion makes four million distinct stacks: the total stays exact and the memory bounded.
 * expect: total("allocs", "main", "grows") == 2**22 - 1
 */
#include "case.h"
#include <sys/resource.h>

FRAME void grows(int levels) {
    CHURN(1, 8);
    if (levels > 1) grows(levels - 1), grows(levels - 1);
}

int main(void) {
    grows(22);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    REQUIRE(usage.ru_maxrss < 128 * 1024);
}
