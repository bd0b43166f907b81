/* A fully static program.
 * clangs: 19 22
 * routes: cc
 * cflags: -static
 * expect: total("allocs", "main", "work") == 1001
 * expect: near(total("time", "main", "work"), 200_000)
 */
#include "case.h"

FRAME void work(void) {
    CHURN(1000, 8);
    free(KEEP(strdup(KEEP("text"))));
    SPIN_MS(200);
}

int main(void) { work(); }
