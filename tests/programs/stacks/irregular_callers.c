/* The same stack pointer and return address lead to many stacks, in an order with no pattern, and
 * some of them are deep enough for a guess to end at a frame mark.
 * routes: plugin preload
 * expect: [total("allocs", name, "descends") for name in ("first", "second", "third")] ==
 *     [3 * 20000] * 3
 */
#include "case.h"

FRAME void allocates(void) {
    TIMES(3) CHURN(1, 8);
}

FRAME void descends(int levels) { levels ? descends(levels - 1) : allocates(); }

static int depth;

FRAME void first(void) { descends(depth), (void)KEEP("first"); }

FRAME void second(void) { descends(depth), (void)KEEP("second"); }

FRAME void third(void) { descends(depth), (void)KEEP("third"); }

int main(void) {
    void (*volatile callers[])(void) = {first, second, third};
    unsigned state = 1;
    TIMES(20000) {
        state = state * 1103515245 + 12345;
        depth = (state >> 20) % 4 * 30;
        TIMES(3) callers[(i + (state >> 10)) % 3]();
    }
}
