/* Probes among live SVE registers keep all of their lanes, and the predicates.
 * profile: --profile-calls
 * cflags: -march=armv8.2-a+sve
 * expect: own("calls", "mixes", "step") == 8 and total("copies", "mixes") == 8
 */
#include "case.h"
#include <arm_sve.h>

static volatile long seed = 3;
struct line {
    char bytes[64];
} here, there;

INLINE long step(long value) {
    return value * 31 + seed;
}

/* Such a function has to keep z8 to z23 and p4 to p15 for its caller. */
FRAME svint64_t mixes(svint64_t lanes, svbool_t some) {
    TIMES(8) {
        *KEEP(&here) = *KEEP(&there);
        lanes = svadd_m(some, lanes, step(i));
    }
    return lanes;
}

int main(void) {
    REQUIRE(svcntd() > 2);
    svint64_t first = svindex_s64(seed, 5), second = svindex_s64(seed, 7);
    svbool_t some = svcmpgt(svptrue_b64(), first, seed + 5);
    svint64_t third = mixes(first, some);
    printf("%ld\n", svaddv(some, svmla_x(some, first, second, third)));
}
