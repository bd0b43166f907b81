/* Calibrating the clock raises no floating-point flag and springs no trap.
 * profile: --profile-calls
 * cflags: -lm
 * env: ZPROF_TRACE=calls ZPROF_TIMESTAMPS=1
 * expect: own("calls", "main", "step") == 100000
 */
#include "case.h"
#include <fenv.h>

FRAME void step(void) { CHURN(1, 8); }

int main(void) {
    REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0);
    feenableexcept(FE_ALL_EXCEPT);
    TIMES(100000) step();
}
