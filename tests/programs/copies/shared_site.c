/* A hot site's total is exact, and its callers' shares are close even if they take turns. Large
 * copies are always on their own path.
 * expect: total("copies", "duplicate") == 3_000_003
 * expect: total("copy-bytes", "duplicate") == 1_000_000 * 200 + 2_000_000 * 8 + 3 * 5000
 * expect: near(total("copies", "long_ones"), 1_000_000, 0.05)
 * expect: near(total("copy-bytes", "long_ones"), 1_000_000 * 200, 0.05)
 * expect: near(total("copy-bytes", "short_ones"), 2_000_000 * 8, 0.1)
 * expect: total("copies", "large_ones") == 3 and total("copy-bytes", "large_ones") == 15_000
 */
#include "case.h"

static char from[5000], to[5000];

FRAME void duplicate(size_t length) { memcpy(KEEP(to), KEEP(from), length); }

FRAME void long_ones(void) { duplicate(200); }

FRAME void short_ones(void) {
    TIMES(2) duplicate(8);
}

FRAME void large_ones(void) { duplicate(5000); }

int main(void) {
    TIMES(1000000) {
        long_ones();
        short_ones();
        if (i % 300000 == 299999) large_ones();
    }
}
