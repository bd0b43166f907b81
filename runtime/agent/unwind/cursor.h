/* One position in a walk up the stack, and the step to the caller.
 *
 * Every load is checked. On the thread's own stack its bounds are known. On any other (a fiber's,
 * the alternate signal stack) the kernel is asked about each page as the walk reaches it. */
#ifndef ZP_AGENT_CURSOR_H
#define ZP_AGENT_CURSOR_H

#include "process/thread.h"
#include "unwind/rule.h"

#include <ucontext.h>

#define ZP_RED_ZONE_BYTES 128

typedef struct {
    uintptr_t pc; /* a return address, or an interrupted instruction's address plus 1 */
    uintptr_t sp, fp;
    uintptr_t bx;            /* 0 if it is not known */
    uintptr_t low, high;     /* memory known to be readable */
    const greg_t *registers; /* all of them, if this frame was interrupted; else NULL */
    const zp_thread *thread;
    unsigned signal_frames;
    bool on_own_stack;
} zp_cursor;

typedef enum {
    ZP_STEP_DONE,
    ZP_STEP_GUESSED, /* by the frame pointer, for want of a rule: a caller may be missing */
    ZP_STEP_ROOT,
    ZP_STEP_OUTERMOST,
    ZP_STEP_BROKEN,
} zp_step;

/* `mapped` is an address at or just below the stack pointer that is known to be readable, or 0. */
ZP_INLINE void zp_cursor_enter_stack(zp_cursor *cursor, uintptr_t mapped) {
    const zp_thread *thread = cursor->thread;
    cursor->on_own_stack =
        cursor->sp >= thread->stack_low + ZP_RED_ZONE_BYTES && cursor->sp < thread->stack_high;
    if (cursor->on_own_stack) {
        cursor->low = cursor->sp - ZP_RED_ZONE_BYTES;
        cursor->high = thread->stack_high;
    } else {
        cursor->low = mapped & ~(ZP_PAGE_BYTES - 1);
        cursor->high = mapped ? cursor->low + ZP_PAGE_BYTES : 0;
    }
}

/* At the caller of the function whose frame pointer is `frame`. */
ZP_INLINE zp_cursor zp_cursor_above(const zp_thread *thread, const uintptr_t *frame) {
    zp_cursor cursor = {
        .pc = frame[1], .sp = (uintptr_t)(frame + 2), .fp = frame[0], .thread = thread};
    zp_cursor_enter_stack(&cursor, (uintptr_t)(frame + 1));
    return cursor;
}

zp_cursor zp_cursor_interrupted(const zp_thread *thread, const ucontext_t *context);

zp_step zp_cursor_step(zp_cursor *cursor, zp_rule rule);

#endif
