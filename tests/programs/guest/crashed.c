/* A crash with a trampled heap loses nothing that was recorded.
 * routes: plugin cc preload
 * expect: total("allocs", "main", "work") == 1000
 */
#include "case.h"

FRAME void work(void) { CHURN(1000, 32); }

int main(void) {
    work();
    memset(KEEP((char *)malloc(32)) - 16, 0xff, 4096);
    *KEEP((volatile int *)NULL) = 1;
}
