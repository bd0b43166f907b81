/* Recursion that is very deep, or takes a million different paths, folds; the counts stay exact.
 * profile: --profile-calls
 * routes: plugin
 * expect: own("calls", "descends") == 50_001 and depth("calls", "descends") == 128
 * expect: own("calls", "left") == own("calls", "right") == 2 ** 19 - 1
 * expect: len(stacks("calls")) < 20_000
 * expect: stacks("calls", "after") == [(["main", "after"], 1)]
 * expect: warns("folded into an earlier call")
 */
#include "case.h"

FRAME void descends(int levels) {
    if (levels) descends(levels - 1);
}

FRAME void right(int levels);

FRAME void left(int levels) {
    if (levels) left(levels - 1), right(levels - 1);
}

FRAME void right(int levels) {
    if (levels) left(levels - 1), right(levels - 1);
}

static void after(void) {}

int main(void) { descends(50000), left(18), right(18), after(); }
