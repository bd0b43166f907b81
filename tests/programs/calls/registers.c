/* A probe that has to add a node sits among live integer, vector and x87 registers, in a leaf that
 * would use the red zone. The output is compared with that of an unprofiled run.
 * profile: --profile-calls
 * routes: plugin
 * cflags: -march=native -ffp-contract=off
 * expect: own("calls", "mixes", "step") == 8
 */
#include "case.h"
typedef double lanes __attribute__((vector_size(32)));
static volatile long seed = 3;

INLINE long step(long value) { return value * 31 + seed; }

FRAME double mixes(long a, long b, long c, long d, long e, long f, double x) {
    volatile long spilled[4] = {a, b, c, d};
    lanes wide = (lanes){1, 2, 3, 4} * x;
    long double exact = x / 3.0L;
    TIMES(8) a = step(a) % 1000 + b * c - d * e + f, wide = wide * x + (double)a, exact += a;
    return wide[0] + wide[1] + wide[2] + wide[3] + (double)exact + spilled[0] + spilled[3];
}

int main(void) {
    printf("%.17g\n", mixes(seed, seed + 1, seed + 2, seed + 3, seed + 4, seed + 5, seed / 7.0));
}
