/* Tiny inlined calls are counted without moving the position. Their paths stay exact, what they
 * call is under them, and one with a loop still has its own time.
 * profile: --profile-calls
 * clangs: 19 22
 * expect: total("calls", "main", "sums") == 1 + 3 * 1000 + 500
 * expect: total("calls", "main", "sums", "outer") == 3 * 1000
 * expect: total("calls", "main", "sums", "outer", "inner") == 2 * 1000
 * expect: total("calls", "main", "sums", "odd") == 500
 * expect: total("calls", "main", "fails", "outer", "inner", "gives_up") == 7
 * expect: total("calls", "main", "after") == 7
 * expect: total("calls", "fails", "after") == 0
 * expect: total("time", "main", "waits", "loops") > 0.8 * total("time", "main", "waits")
 */
#include "case.h"

#include <setjmp.h>

#define TINY static inline __attribute__((always_inline))

static jmp_buf escape;
static volatile int sink, limit = 1000000, too_much = 2000000;

FRAME _Noreturn void gives_up(void) { longjmp(escape, 1); }

TINY int inner(int value) {
    if (value > limit) gives_up();
    return value * 3;
}

TINY int outer(int value) { return inner(value) + inner(value + 1); }

TINY void odd(int value) { sink = value; }

TINY void loops(void) {
    TIMES(20000000) sink = 1;
}

FRAME void sums(void) {
    TIMES(1000) {
        sink = outer((int)i);
        if (i % 2) odd((int)i);
    }
}

FRAME void fails(void) { sink = outer(too_much); }

FRAME void after(void) { sink = 0; }

FRAME void waits(void) {
    FOR_CPU_MS(100) loops();
}

int main(void) {
    sums();
    for (volatile int round = 0; round < 7; round++) {
        if (!setjmp(escape)) fails();
        after();
    }
    waits();
}
