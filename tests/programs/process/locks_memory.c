/* mlockall neither fails because of zprof's tables nor fills them.
 * routes: plugin preload
 * user: nobody
 * expect: total("allocs", "main", "work") == 1000
 */
#include "case.h"
#include <sys/mman.h>
#include <sys/resource.h>

FRAME void work(void) { CHURN(1000, 32); }

int main(void) {
    printf("%d\n", mlockall(MCL_CURRENT | MCL_FUTURE));
    work();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    REQUIRE(usage.ru_maxrss < 64 * 1024L);
}
