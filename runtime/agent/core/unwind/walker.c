#include "core/unwind/walker.h"

#include "core/unwind/exact.h"
#include "core/unwind/modules.h"
#include "core/unwind/rules.h"
#include "machine/context.h"

#define LARGEST_FRAME_BYTES ((uintptr_t)64 << 20)
/* Only a change of stack can lead down, so this bounds a walk that is going in circles. */
#define STACK_CHANGE_LIMIT 64
#define REPLAYED_FRAME_LIMIT 256
#define CALL_BYTES 8

static void resume_at(zp_walker *walker, const ucontext_t *context) {
    walker->registers = walker->origin = context;
    walker->pc = zp_context_pc(context) + 1;
    walker->sp = zp_context_sp(context);
    walker->fp = zp_context_register(context, ZP_REGISTER_FP);
    zp_walker_enter_stack(walker, 0);
    /* After a stack overflow, the pointer is in a page that the thread could not have. */
    if (walker->stack_changes && walker->on_own_stack && !zp_is_readable(walker->low)) {
        walker->on_own_stack = false;
        walker->low = walker->high = 0;
    }
}

/* The function's rule says, and the address for that is in the frame of its callee. */
__attribute__((noinline)) uintptr_t zp_find_top_of_frame(const uintptr_t *frame) {
    const uintptr_t *callee = __builtin_frame_address(0);
    while (callee[0] > (uintptr_t)callee && callee[0] < (uintptr_t)frame)
        callee = (const uintptr_t *)callee[0];
    zp_rule rule = zp_rule_for(zp_code_address(callee[1]));
    return callee[0] == (uintptr_t)frame && rule.kind == ZP_RULE_FRAME_POINTER
               ? zp_top_of_frame((uintptr_t)frame, rule)
               : (uintptr_t)(frame + 2);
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
    if (!address || !reach(walker, address, sizeof *word)) return false;
    __builtin_memcpy(word, (const void *)address, sizeof *word);
    return true;
}

static bool load_for_registers(void *walker, uintptr_t address, uintptr_t *word) {
    return load(walker, address, word);
}

static bool is_return_address(uintptr_t pc) {
    zp_rule rule = zp_rule_for(pc);
    if (rule.flags & ZP_RULE_AFTER_CALL || rule.kind == ZP_RULE_ROOT || rule.kind == ZP_RULE_SIGNAL)
        return true;
    /* Code that was generated at run time. */
    return rule.module == ZP_MODULE_NONE && zp_is_readable(pc - CALL_BYTES) &&
           zp_is_readable(pc - 1) && zp_code_follows_call((zp_code){pc - CALL_BYTES, pc}, pc);
}

/* The last two are where the return address and the caller's fp are, or 0 for their registers. */
static bool leave_frame(zp_walker *walker, uintptr_t cfa, uintptr_t saved_pc, uintptr_t saved_fp) {
    bool is_in_register = ZP_HAS_LINK_REGISTER && !saved_pc;
    if (is_in_register && walker->registers && cfa >= walker->sp)
        walker->pc = zp_context_register(walker->registers, ZP_REGISTER_LINK);
    else if (is_in_register || cfa <= walker->sp || !load(walker, saved_pc, &walker->pc))
        return false;
    if (saved_fp && !load(walker, saved_fp, &walker->fp)) return false;
    walker->pc = zp_code_address(walker->pc);
    walker->sp = cfa;
    walker->registers = NULL;
    return true;
}

static bool leave_by_rule(zp_walker *walker, zp_rule rule) {
    uintptr_t offset = (uintptr_t)(intptr_t)rule.offset, cfa;
    if (rule.kind == ZP_RULE_FRAME_POINTER)
        return leave_frame(walker, zp_top_of_frame(walker->fp, rule), walker->fp + 8, walker->fp);
    if (rule.kind == ZP_RULE_REALIGNED)
        return load(walker, walker->fp + offset, &cfa) &&
               leave_frame(walker, cfa, cfa - 8, walker->fp);
    if (rule.kind < ZP_RULE_REGISTER) return false;
    unsigned number = (rule.kind - ZP_RULE_REGISTER) % ZP_REGISTER_COUNT;
    if (number != ZP_REGISTER_SP && number != ZP_REGISTER_FP) return false;
    cfa = (number == ZP_REGISTER_SP ? walker->sp : walker->fp) + offset;
    uintptr_t saved_pc = cfa + (uintptr_t)zp_return_offset(rule.return_place);
    return leave_frame(walker, cfa, saved_pc == cfa ? 0 : saved_pc,
                       rule.fp_slot ? saved_pc + 8 + (uintptr_t)(rule.fp_slot * 8L) : 0);
}

/* Moves the walker, whose registers `frame` has, to `caller` if that can be believed. */
static bool adopt(zp_walker *walker, zp_registers *frame, const zp_registers *caller) {
    uintptr_t pc = caller->values[ZP_RETURN_ADDRESS_COLUMN], sp = caller->values[ZP_REGISTER_SP];
    /* With the return address in a register, an interrupted frame may be empty. */
    if (sp < walker->sp + !walker->registers || !is_return_address(pc)) return false;
    *frame = *caller;
    frame->stack = NULL;
    walker->pc = pc;
    walker->sp = sp;
    if (!zp_register_get(caller, ZP_REGISTER_FP, &walker->fp)) walker->fp = 0;
    walker->registers = NULL;
    return true;
}

static bool leave_exactly(zp_walker *walker, zp_rule rule, zp_registers *frame) {
    zp_registers callee = *frame;
    callee.load = load_for_registers;
    callee.stack = walker;
    zp_registers caller = callee;
    bool trusts_tables = rule.kind != ZP_RULE_COMPLEX_CODE && rule.kind < ZP_RULE_CODE;
    if (trusts_tables && zp_unwind_by_tables(walker->pc, &caller) && adopt(walker, frame, &caller))
        return true;
    caller = callee;
    return zp_unwind_by_code(walker->pc, !walker->registers, &caller) &&
           adopt(walker, frame, &caller);
}

/* Walks again, from the last interrupted frame or else from here, to where `target` is. */
static bool replay(const zp_walker *target, zp_registers *frame) {
    zp_walker walker = {.thread = target->thread, .stack_changes = target->stack_changes};
    if (target->origin) {
        resume_at(&walker, target->origin);
        for (unsigned number = 0; number < ZP_REGISTER_COUNT; number++)
            zp_register_set(frame, number, zp_context_register(target->origin, number));
        zp_register_set(frame, ZP_RETURN_ADDRESS_COLUMN, walker.pc - 1);
    } else {
        frame->known = zp_registers_capture(&frame->values);
        walker.pc = frame->values[ZP_RETURN_ADDRESS_COLUMN];
        walker.sp = frame->values[ZP_REGISTER_SP];
        zp_walker_enter_stack(&walker, walker.sp);
    }
    for (unsigned count = 0; walker.sp != target->sp || walker.pc != target->pc; count++)
        if (count == REPLAYED_FRAME_LIMIT || !leave_exactly(&walker, zp_rule_for(walker.pc), frame))
            return false;
    return true;
}

static bool leave_with_all_registers(zp_walker *walker, zp_rule rule) {
    zp_registers frame = {0};
    if (!replay(walker, &frame)) {
        frame.known = 0;
        zp_register_set(&frame, ZP_REGISTER_SP, walker->sp);
        zp_register_set(&frame, ZP_REGISTER_FP, walker->fp);
    }
    return leave_exactly(walker, rule, &frame);
}

/* Go calls C on another stack, so fp may lead there. */
static zp_step guess_caller(zp_walker *walker) {
    zp_walker caller = *walker;
    if (walker->fp - walker->sp > LARGEST_FRAME_BYTES) {
        if (walker->fp - walker->thread->stack_low <
                walker->thread->stack_high - walker->thread->stack_low ||
            ++caller.stack_changes > STACK_CHANGE_LIMIT)
            return ZP_STEP_BROKEN;
        caller.sp = walker->fp;
        zp_walker_enter_stack(&caller, 0);
    }
    if (!walker->fp || !leave_frame(&caller, walker->fp + 16, walker->fp + 8, walker->fp) ||
        !is_return_address(caller.pc))
        return ZP_STEP_BROKEN;
    /* Every Go function that calls has a frame pointer, and many at a root never return. */
    bool is_sure = !walker->registers && zp_rule_for(caller.pc).flags & ZP_RULE_ENDS_GOROUTINE;
    *walker = caller;
    return is_sure ? ZP_STEP_DONE : ZP_STEP_GUESSED;
}

/* A library of fibers ends a stack with a null, or with the address of some code of its own. */
static bool is_planted(uintptr_t pc, const zp_walker *callee) {
    if (callee->on_own_stack && callee->registers) return false;
    const zp_module *module = zp_module_at(pc);
    return !pc || (module && zp_module_code(module, pc).end);
}

/* Tables are checked only in and above interrupted code. Hand-written code gets them wrong where
 * nothing throws, and the fast walk, which checks none, must find the same callers. */
__attribute__((noinline)) static zp_step step_to_caller(zp_walker *walker, zp_rule rule) {
    zp_walker by_rule = *walker;
    bool has_left = leave_by_rule(&by_rule, rule), is_from_tables = rule.kind < ZP_RULE_CODE;
    bool is_trusted = is_from_tables && !walker->origin;
    if (!has_left || !(is_trusted || is_return_address(by_rule.pc))) {
        if (rule.kind != ZP_RULE_MISSING && leave_with_all_registers(walker, rule))
            return ZP_STEP_DONE;
        if (!has_left || !is_from_tables || !is_planted(by_rule.pc, walker))
            return guess_caller(walker);
    }
    *walker = by_rule;
    return walker->pc ? ZP_STEP_DONE : ZP_STEP_ROOT;
}

zp_step zp_walker_step(zp_walker *walker, zp_rule rule) {
    if (likely(!walker->origin && zp_walker_step_plainly(walker, rule))) return ZP_STEP_DONE;
    switch (rule.kind) {
    case ZP_RULE_SIGNAL:
        if (++walker->stack_changes > STACK_CHANGE_LIMIT ||
            !reach(walker, walker->sp + ZP_SIGNAL_CONTEXT_OFFSET, ZP_SIGNAL_CONTEXT_BYTES))
            return ZP_STEP_BROKEN;
        resume_at(walker, (const ucontext_t *)(walker->sp + ZP_SIGNAL_CONTEXT_OFFSET));
        return ZP_STEP_DONE;
    case ZP_RULE_OUTERMOST:
        return ZP_STEP_OUTERMOST;
    case ZP_RULE_ROOT:
        return ZP_STEP_ROOT;
    default:
        return step_to_caller(walker, rule);
    }
}
