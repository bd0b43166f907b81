/* A child counts its own calls, under the callers that it inherited, and SIGKILL loses none.
 * profile: --profile-calls
 * routes: plugin
 * expect: stacks("calls", "step") == [(["main", "spawns", "step"], 30)]
 * expect: [child.stacks("calls") for child in children()] == [[(["main", "spawns", "step"], 500)]]
 * expect: not report()["complete"]
 */
#include "case.h"

static void step(void) { __asm__ volatile(""); }

static void spawns(void) {
    TIMES(10) step();
    if (!fork()) {
        TIMES(500) step();
        _exit(0);
    }
    REAP();
    TIMES(20) step();
}

int main(void) { spawns(), raise(SIGKILL); }
