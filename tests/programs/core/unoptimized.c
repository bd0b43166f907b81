/* The pass also runs at -O0.
 * routes: plugin cc preload
 * clangs: 19 22
 * cflags: -O0
 * expect: own("alloc-bytes", "main", "work") == 24_000
 */
#include "case.h"

FRAME void work(void) { CHURN(1000, 24); }

int main(void) { work(); }
