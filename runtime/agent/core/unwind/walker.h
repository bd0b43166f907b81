/* One position in a walk up the stack, and the step to the caller.
 *
 * Every load is checked. On the thread's own stack its bounds are known. On any other (a fiber's,
 * the alternate signal stack) the kernel is asked about each page as the walk reaches it.
 *
 * A walk follows only sp and fp. For the rare frame that needs another register, the frames below
 * it are walked again with all of them. A caller that comes from anything but plain unwind tables
 * is believed only if a call instruction ends at its address. */
#ifndef ZP_AGENT_WALKER_H
#define ZP_AGENT_WALKER_H

#include "core/process/thread.h"
#include "core/unwind/rule.h"

#include <ucontext.h>

typedef struct {
    uintptr_t pc; /* a return address, or an interrupted instruction's address plus 1 */
    uintptr_t sp, fp;
    uintptr_t low, high;         /* memory known to be readable */
    const ucontext_t *registers; /* all of them, if this frame was interrupted; else NULL */
    const ucontext_t *origin;    /* those of the last frame that was interrupted, or NULL */
    const zp_thread *thread;
    unsigned stack_changes;
    bool on_own_stack;
} zp_walker;

typedef enum {
    ZP_STEP_DONE,
    ZP_STEP_GUESSED, /* by the frame pointer, for want of a better way: a caller may be missing */
    ZP_STEP_ROOT,
    ZP_STEP_OUTERMOST,
    ZP_STEP_BROKEN,
} zp_step;

/* `mapped` is an address at or just below the stack pointer that is known to be readable, or 0. */
ZP_INLINE void zp_walker_enter_stack(zp_walker *walker, uintptr_t mapped) {
    const zp_thread *thread = walker->thread;
    walker->on_own_stack =
        walker->sp >= thread->stack_low + ZP_RED_ZONE_BYTES && walker->sp < thread->stack_high;
    if (walker->on_own_stack) {
        walker->low = walker->sp - ZP_RED_ZONE_BYTES;
        walker->high = thread->stack_high;
    } else {
        walker->low = mapped & ~(ZP_PAGE_BYTES - 1);
        walker->high = mapped ? walker->low + ZP_PAGE_BYTES : 0;
    }
}

uintptr_t zp_find_top_of_frame(const uintptr_t *frame);

/* The stack pointer of the caller of a running function, whose frame pointer is `frame`. Every
 * function between that and this must have one too. */
ZP_INLINE uintptr_t zp_stack_above(const uintptr_t *frame) {
    return ZP_HAS_LINK_REGISTER ? zp_find_top_of_frame(frame) : (uintptr_t)(frame + 2);
}

/* At that caller. */
ZP_INLINE zp_walker zp_walker_above(const zp_thread *thread, const uintptr_t *frame) {
    zp_walker walker = {.pc = zp_code_address(frame[1]),
                        .sp = zp_stack_above(frame),
                        .fp = frame[0],
                        .thread = thread};
    zp_walker_enter_stack(&walker, (uintptr_t)(frame + 1));
    return walker;
}

zp_walker zp_walker_interrupted(const zp_thread *thread, const ucontext_t *context);

/* The commonest step: by a frame pointer, in memory that is known to be readable, to a caller.
 * For any other it does nothing and returns false. */
ZP_INLINE bool zp_walker_step_plainly(zp_walker *walker, zp_rule rule) {
    uintptr_t end = walker->fp + 2 * sizeof(uintptr_t);
    const uintptr_t *frame = (const uintptr_t *)walker->fp;
    if (unlikely(rule.kind != ZP_RULE_FRAME_POINTER || end <= walker->sp || end > walker->high ||
                 walker->fp < walker->low || end < walker->fp || !frame[1]))
        return false;
    walker->sp = zp_top_of_frame(walker->fp, rule);
    walker->fp = frame[0];
    walker->pc = zp_code_address(frame[1]);
    walker->registers = NULL;
    return true;
}

zp_step zp_walker_step(zp_walker *walker, zp_rule rule);

#endif
