/* Inlined functions are frames of their own.
 * routes: plugin cc preload
 * clangs: 19 22
 * expect: own("allocs", "main", "outer", "middle", "inner") == 1000
 * expect: depth("allocs", "inner") == 4
 * expect: near(total("time", "main", "outer", "middle", "inner"), 200_000)
 */
#include "case.h"

INLINE void inner(void) {
    CHURN(1000, 24);
    SPIN_MS(200);
}

INLINE void middle(void) { inner(); }

FRAME void outer(void) { middle(); }

int main(void) { outer(); }
