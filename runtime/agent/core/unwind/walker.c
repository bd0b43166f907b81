#include "core/unwind/walker.h"

#include "machine/context.h"

#define LARGEST_FRAME_BYTES ((uintptr_t)64 << 20)
/* Only a signal frame can lead down the stack, so this bounds a walk that is going in circles. */
#define SIGNAL_FRAME_LIMIT 64

static void resume_at(zp_walker *walker, const ucontext_t *context) {
    walker->registers = context;
    walker->pc = zp_context_pc(context) + 1;
    walker->sp = zp_context_sp(context);
    walker->fp = zp_context_register(context, ZP_REGISTER_FP);
    walker->base = zp_context_register(context, ZP_REGISTER_BASE);
    zp_walker_enter_stack(walker, 0);
    /* After a stack overflow, the pointer is in a page that the thread could not have. */
    if (walker->signal_frames && walker->on_own_stack && !zp_is_readable(walker->low)) {
        walker->on_own_stack = false;
        walker->low = walker->high = 0;
    }
}

zp_walker zp_walker_interrupted(const zp_thread *thread, const ucontext_t *context) {
    zp_walker walker = {.thread = thread};
    resume_at(&walker, context);
    return walker;
}

/* Whether `size_bytes` at `address` may be read as part of this frame or its callers'. */
static bool reach(zp_walker *walker, uintptr_t address, size_t size_bytes) {
    if (address >= walker->low && address < walker->high && size_bytes <= walker->high - address)
        return true;
    uintptr_t last = address + size_bytes - 1;
    if (walker->on_own_stack || address - (walker->sp - ZP_RED_ZONE_BYTES) > LARGEST_FRAME_BYTES ||
        !zp_is_readable(address) || ((address ^ last) >= ZP_PAGE_BYTES && !zp_is_readable(last)))
        return false;
    walker->low = address & ~(ZP_PAGE_BYTES - 1);
    walker->high = zp_round_up(last + 1, ZP_PAGE_BYTES);
    return true;
}

static bool load(zp_walker *walker, uintptr_t address, uintptr_t *word) {
    if (!reach(walker, address, sizeof *word)) return false;
    __builtin_memcpy(word, (const void *)address, sizeof *word);
    return true;
}

/* `saved_fp` is where the caller's fp is, or 0 if it is unchanged. */
static zp_step leave_frame(zp_walker *walker, uintptr_t cfa, uintptr_t saved_fp, zp_rule rule) {
    if (rule.base_slot && !load(walker, cfa + (uintptr_t)(rule.base_slot * 8L), &walker->base))
        walker->base = 0;
    if (cfa <= walker->sp || (saved_fp && !load(walker, saved_fp, &walker->fp)) ||
        !load(walker, cfa - 8, &walker->pc))
        return ZP_STEP_BROKEN;
    walker->sp = cfa;
    walker->registers = NULL;
    /* Fiber libraries end a stack with a null return address. */
    return walker->pc ? ZP_STEP_DONE : ZP_STEP_ROOT;
}

static zp_step guess_caller(zp_walker *walker) {
    if (!walker->fp) return ZP_STEP_BROKEN;
    walker->base = 0;
    zp_step step = leave_frame(walker, walker->fp + 16, walker->fp, (zp_rule){0});
    return step == ZP_STEP_DONE ? ZP_STEP_GUESSED : ZP_STEP_BROKEN;
}

static zp_step step_from_register(zp_walker *walker, zp_rule rule) {
    unsigned number = rule.kind - ZP_RULE_REGISTER;
    uintptr_t base;
    if (number == ZP_REGISTER_SP)
        base = walker->sp;
    else if (number == ZP_REGISTER_FP)
        base = walker->fp;
    else if (number == ZP_REGISTER_BASE && walker->base)
        base = walker->base;
    else if (walker->registers)
        base = zp_context_register(walker->registers, number);
    else
        return guess_caller(walker);
    uintptr_t cfa = base + (uintptr_t)(intptr_t)rule.offset;
    return leave_frame(walker, cfa, rule.fp_slot ? cfa + (uintptr_t)(rule.fp_slot * 8L) : 0, rule);
}

zp_step zp_walker_step(zp_walker *walker, zp_rule rule) {
    uintptr_t cfa;
    switch (rule.kind) {
    case ZP_RULE_FRAME_POINTER:
        return leave_frame(walker, walker->fp + 16, walker->fp, rule);
    case ZP_RULE_MISSING:
    case ZP_RULE_UNSUPPORTED:
        return guess_caller(walker);
    case ZP_RULE_REALIGNED:
        if (!load(walker, walker->fp + (uintptr_t)(intptr_t)rule.offset, &cfa))
            return ZP_STEP_BROKEN;
        return leave_frame(walker, cfa, walker->fp, rule);
    case ZP_RULE_SIGNAL:
        if (++walker->signal_frames > SIGNAL_FRAME_LIMIT ||
            !reach(walker, walker->sp, offsetof(ucontext_t, uc_sigmask)))
            return ZP_STEP_BROKEN;
        resume_at(walker, (const ucontext_t *)walker->sp);
        return ZP_STEP_DONE;
    case ZP_RULE_OUTERMOST:
        return ZP_STEP_OUTERMOST;
    case ZP_RULE_ROOT:
        return ZP_STEP_ROOT;
    default:
        return step_from_register(walker, rule);
    }
}
