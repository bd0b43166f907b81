/* Counts are per path, whether a function is inlined, recursive or called back from libc.
 * profile: --profile-calls
 * clangs: 19 22
 * expect: own("calls", "main", "often", "leaf") == 900 and own("calls", "main", "seldom", "leaf") == 7
 * expect: row("functions", "leaf")["calls"] == 907
 * expect: own("calls", "halves") == 2047 and depth("calls", "halves") == 12
 * expect: own("calls", "main", "sorts", "compares") == 1
 * expect: stacks("calls", "before_main") == [(["[program]", "before_main"], 1)]
 * expect: total("calls", "shy") == 0 and depth("calls", "behind_shy") == 2
 * expect: [row["name"] for row in report()["functions"]].count("often") == 1
 * expect: row("functions", "often")["allocs"] == 1
 */
#include "case.h"
#include <zprof.h>
static volatile int sink;

static void leaf(void) { sink++; }

static void often(void) {
    CHURN(1, 8);
    TIMES(900) leaf();
}

static void seldom(void) {
    TIMES(7) leaf();
}

static void halves(int levels) {
    if (levels) halves(levels - 1), halves(levels - 1);
}

static int compares(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void sorts(void) { qsort(KEEP(((int[]){2, 1})), 2, sizeof(int), compares); }

static void behind_shy(void) { sink++; }

ZPROF_SKIP static void shy(void) { behind_shy(); }

__attribute__((constructor)) static void before_main(void) { sink++; }

int main(void) { often(), seldom(), halves(10), sorts(), shy(); }
