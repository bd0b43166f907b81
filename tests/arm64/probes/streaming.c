/* Probes work in SME's streaming mode, where the agent's own vector instructions would trap.
 * profile: --profile-calls
 * cflags: -march=armv9-a+sme
 * expect: own("calls", "main", "starts", "adds") == 8
 */
#include "case.h"
#include <arm_sve.h>

static volatile long seed = 3;

FRAME svint64_t adds(svint64_t lanes, svbool_t some) __arm_streaming {
    return svadd_m(some, lanes, seed);
}

FRAME long starts(void) __arm_streaming {
    svint64_t lanes = svindex_s64(seed, 5);
    svbool_t some = svcmpgt(svptrue_b64(), lanes, seed + 5);
    TIMES(8) lanes = adds(lanes, some);
    return svaddv(svptrue_b64(), lanes);
}

int main(void) {
    printf("%ld\n", starts());
}
