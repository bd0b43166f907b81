/* Inlined frames from split debug information.
 * routes: plugin cc preload
 * clangs: 19 22
 * cflags: -gsplit-dwarf
 * expect: own("allocs", "main", "outer", "inner") == 100
 */
#include "case.h"

INLINE void inner(void) { CHURN(100, 8); }

FRAME void outer(void) { inner(); }

int main(void) { outer(); }
