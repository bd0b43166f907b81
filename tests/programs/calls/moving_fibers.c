/* Two fibers swap threads at every turn, and run at the same time. Each has a stack of its own.
 * profile: --profile-calls
 * routes: plugin
 * expect: stacks("calls", "works") == [(["fiber", "works"], 2 * 50 * 2000)]
 * expect: stacks("calls", "yields") == [(["fiber", "yields"], 2 * 50)]
 * expect: stacks("calls", "between") == [(["carrier", "between"], 2 * 50)]
 */
#include "case.h"
#include <ucontext.h>
static ucontext_t fibers[2], homes[2];
static char stacks[2][1 << 16];
static pthread_barrier_t turn;

static void works(void) { __asm__ volatile(""); }

static void between(void) { pthread_barrier_wait(&turn); }

static void yields(int self) { swapcontext(&fibers[self], &homes[self]); }

static void fiber(int self) {
    for (;; yields(self))
        TIMES(2000) works();
}

static void *carrier(void *first) {
    TIMES(50) {
        long next = ((long)first + i) % 2;
        swapcontext(&homes[next], &fibers[next]), between();
    }
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    pthread_barrier_init(&turn, NULL, 2);
    TIMES(2) {
        getcontext(&fibers[i]);
        fibers[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        makecontext(&fibers[i], (void (*)(void))fiber, 1, (int)i);
    }
    TIMES(2) pthread_create(&threads[i], NULL, carrier, (void *)i);
    TIMES(2) pthread_join(threads[i], NULL);
}
