/* A child has a profile of its own, with nothing counted twice.
 * routes: plugin cc preload
 * expect: total("allocs", "before") == 100
 * expect: total("allocs", "in_child") == 0
 * expect: [child.total("allocs", "in_child") for child in children()] == [200]
 * expect: children()[0].total("allocs", "before") == 0
 * expect: near(children()[0].total("time", "in_child"), 200_000)
 */
#include "case.h"

FRAME void before(void) { CHURN(100, 8); }

FRAME void in_child(void) {
    CHURN(200, 8);
    SPIN_MS(200);
}

int main(void) {
    before();
    if (fork() == 0) in_child(), exit(0);
    REQUIRE(wait(NULL) > 0);
    REQUIRE(wait(NULL) == -1 && errno == ECHILD);
}
