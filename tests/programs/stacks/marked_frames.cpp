/* A frame mark never outlives its frame: not a return, a throw, a longjmp or a switch of fibers.
 * routes: plugin
 * clangs: 19 22
 * expect: total("allocs", "main", "left", "loops") == 3 * 40 * 5
 * expect: total("allocs", "main", "right", "loops") == 3 * 60 * 5
 * expect: total("allocs", "fiber", "loops") == 100 * 5
 */
#include "case.h"
#include <csetjmp>
#include <ucontext.h>

enum Ending { RETURNS, THROWS, JUMPS, YIELDS };

static std::jmp_buf back;
static ucontext_t home, away;
static char stack[1 << 16];
static volatile long five = 5;

FRAME void loops(Ending ending) {
    TIMES(five) {
        free(KEEP((char *)malloc(8)));
        if (ending == YIELDS) swapcontext(&away, &home);
    }
    if (ending == JUMPS) std::longjmp(back, 1);
}

FRAME void ends(Ending ending) {
    TIMES(five - 4) loops(ending);
    if (ending == THROWS) throw ending;
}

FRAME void left(Ending ending) { ends(ending); }

FRAME void right(Ending ending) { ends(*KEEP(&ending)); }

FRAME void fiber() {
    for (;;) loops(YIELDS);
}

FRAME void attempt(bool goes_left, Ending ending) {
    try {
        if (!setjmp(back)) (goes_left ? left : right)(ending);
    } catch (Ending) {
    }
}

int main() {
    getcontext(&away);
    away.uc_stack = {stack, 0, sizeof stack};
    makecontext(&away, fiber, 0);
    TIMES(300) attempt(i / 3 % 5 < 2, Ending(i % 3));
    TIMES(500) swapcontext(&home, &away);
}
