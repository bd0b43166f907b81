/* In a container the rate is lower and the times are still right.
 * routes: plugin cc preload
 * perf: denied
 * expect: report()["clock"] == "timer"
 * expect: near(total("time", "heavy"), 600_000)
 * expect: near(total("time", "light"), 200_000)
 */
#include "case.h"

FRAME void heavy(void) { SPIN_MS(600); }

FRAME void light(void) { SPIN_MS(200); }

int main(void) { heavy(), light(); }
