/* A static program's waits and requests are seen too.
 * routes: cc
 * cflags: -static
 * env: ZPROF_WAITS=1
 * expect: 45_000 <= total("wait", "main", "sleeps") <= 1.01 * measured("sleeps")
 * expect: [(r["route"], r["wait_us"] >= 45_000) for r in report()["routes"]] == [("GET /", True)]
 */
#include "loopback.h"

FRAME void sleeps(void) { usleep(50000); }

int main(void) {
    ends ends = connect_to_self();
    ASK(ends, GET("/")), MEASURE(sleeps, sleeps()), ANSWER(ends, OK);
}
