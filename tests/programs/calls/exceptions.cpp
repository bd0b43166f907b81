/* The tree stays right whoever catches: a probed function, a skipped one, or a foreign library.
 * profile: --profile-calls
 * routes: plugin
 * clangs: 19 22
 * library: runner
 * cflags: -L. -lrunner -Wl,-rpath,$ORIGIN
 * expect: own("calls", "main", "catches", "guarded", "throws") == 100
 * expect: own("calls", "~Guard") == 300 and total("calls", "throws", "~Guard") == 0
 * expect: own("calls", "catches", "recovers") == 100 and own("calls", "recovers") == 300
 * expect: total("calls", "guarded", "recovers") == 0
 * expect: depth("calls", "throws") == 4
 */
#include "case.h"
void run_both(void (*first)(), void (*second)());
#ifdef LIBRARY
void run_both(void (*first)(), void (*second)()) {
    try {
        first();
    } catch (int) {
        second();
    }
}
#else
#include <zprof.h>

struct Guard {
    ~Guard() { (void)KEEP(this); }
};

FRAME void throws() { throw 1; }

static void guarded() {
    Guard guard;
    throws();
}

static void recovers() { __asm__ volatile(""); }

static void catches() {
    try {
        guarded();
    } catch (int) {
        recovers();
    }
}

ZPROF_SKIP static void catches_unprobed() {
    try {
        guarded();
    } catch (int) {
        recovers();
    }
}

int main() {
    TIMES(100) catches(), catches_unprobed(), run_both(guarded, recovers);
}
#endif
