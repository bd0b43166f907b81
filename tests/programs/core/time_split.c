/* Time follows the CPU clock, at the rate asked for where perf events are allowed.
 * routes: plugin cc preload
 * expect: near(total("time", "main", "heavy"), 600_000)
 * expect: near(total("time", "main", "light"), 200_000)
 * expect: total("time", "nap") < 20_000
 * expect: near(own("self", "heavy"), 600_000)
 * expect: report()["samples"] >= (700 if report()["clock"] == "perf" else 70)
 * expect: row("functions", "heavy")["file"].endswith("time_split.c")
 */
#include "case.h"

FRAME void heavy(void) { SPIN_MS(600); }

FRAME void light(void) { SPIN_MS(200); }

FRAME void nap(void) { usleep(300000); }

int main(void) { heavy(), nap(), light(); }
