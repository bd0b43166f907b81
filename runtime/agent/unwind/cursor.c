#include "unwind/cursor.h"

#define LARGEST_FRAME_BYTES ((uintptr_t)64 << 20)
/* Only a signal frame can lead down the stack, so this bounds a walk that is going in circles. */
#define SIGNAL_FRAME_LIMIT 64

static const uint8_t context_index_of[ZP_REGISTER_COUNT] = {
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

static void resume_at(zp_cursor *cursor, const ucontext_t *context) {
    cursor->registers = context->uc_mcontext.gregs;
    cursor->pc = (uintptr_t)cursor->registers[REG_RIP] + 1;
    cursor->sp = (uintptr_t)cursor->registers[REG_RSP];
    cursor->fp = (uintptr_t)cursor->registers[REG_RBP];
    cursor->bx = (uintptr_t)cursor->registers[REG_RBX];
    zp_cursor_enter_stack(cursor, 0);
    /* After a stack overflow, the pointer is in a page that the thread could not have. */
    if (cursor->signal_frames && cursor->on_own_stack && !zp_is_readable(cursor->low)) {
        cursor->on_own_stack = false;
        cursor->low = cursor->high = 0;
    }
}

zp_cursor zp_cursor_interrupted(const zp_thread *thread, const ucontext_t *context) {
    zp_cursor cursor = {.thread = thread};
    resume_at(&cursor, context);
    return cursor;
}

/* Whether `size_bytes` at `address` may be read as part of this frame or its callers'. */
static bool reach(zp_cursor *cursor, uintptr_t address, size_t size_bytes) {
    if (address >= cursor->low && address < cursor->high && size_bytes <= cursor->high - address)
        return true;
    uintptr_t last = address + size_bytes - 1;
    if (cursor->on_own_stack || address - (cursor->sp - ZP_RED_ZONE_BYTES) > LARGEST_FRAME_BYTES ||
        !zp_is_readable(address) || ((address ^ last) >= ZP_PAGE_BYTES && !zp_is_readable(last)))
        return false;
    cursor->low = address & ~(ZP_PAGE_BYTES - 1);
    cursor->high = zp_round_up(last + 1, ZP_PAGE_BYTES);
    return true;
}

static bool load(zp_cursor *cursor, uintptr_t address, uintptr_t *word) {
    if (!reach(cursor, address, sizeof *word)) return false;
    __builtin_memcpy(word, (const void *)address, sizeof *word);
    return true;
}

/* `saved_fp` is where the caller's rbp is, or 0 if it is unchanged. */
static zp_step leave_frame(zp_cursor *cursor, uintptr_t cfa, uintptr_t saved_fp, zp_rule rule) {
    if (rule.rbx_slot && !load(cursor, cfa + (uintptr_t)(rule.rbx_slot * 8L), &cursor->bx))
        cursor->bx = 0;
    if (cfa <= cursor->sp || (saved_fp && !load(cursor, saved_fp, &cursor->fp)) ||
        !load(cursor, cfa - 8, &cursor->pc))
        return ZP_STEP_BROKEN;
    cursor->sp = cfa;
    cursor->registers = NULL;
    /* Fiber libraries end a stack with a null return address. */
    return cursor->pc ? ZP_STEP_DONE : ZP_STEP_ROOT;
}

static zp_step guess_caller(zp_cursor *cursor) {
    if (!cursor->fp) return ZP_STEP_BROKEN;
    cursor->bx = 0;
    zp_step step = leave_frame(cursor, cursor->fp + 16, cursor->fp, (zp_rule){0});
    return step == ZP_STEP_DONE ? ZP_STEP_GUESSED : ZP_STEP_BROKEN;
}

static zp_step step_from_register(zp_cursor *cursor, zp_rule rule) {
    unsigned number = rule.kind - ZP_RULE_REGISTER;
    uintptr_t base;
    if (number == ZP_REGISTER_RSP)
        base = cursor->sp;
    else if (number == ZP_REGISTER_RBP)
        base = cursor->fp;
    else if (number == ZP_REGISTER_RBX && cursor->bx)
        base = cursor->bx;
    else if (cursor->registers)
        base = (uintptr_t)cursor->registers[context_index_of[number]];
    else
        return guess_caller(cursor);
    uintptr_t cfa = base + (uintptr_t)(intptr_t)rule.offset;
    return leave_frame(cursor, cfa, rule.rbp_slot ? cfa + (uintptr_t)(rule.rbp_slot * 8L) : 0,
                       rule);
}

zp_step zp_cursor_step(zp_cursor *cursor, zp_rule rule) {
    uintptr_t cfa;
    switch (rule.kind) {
    case ZP_RULE_FRAME_POINTER:
        return leave_frame(cursor, cursor->fp + 16, cursor->fp, rule);
    case ZP_RULE_MISSING:
    case ZP_RULE_UNSUPPORTED:
        return guess_caller(cursor);
    case ZP_RULE_REALIGNED:
        if (!load(cursor, cursor->fp + (uintptr_t)(intptr_t)rule.offset, &cfa))
            return ZP_STEP_BROKEN;
        return leave_frame(cursor, cfa, cursor->fp, rule);
    case ZP_RULE_SIGNAL:
        if (++cursor->signal_frames > SIGNAL_FRAME_LIMIT ||
            !reach(cursor, cursor->sp, offsetof(ucontext_t, uc_sigmask)))
            return ZP_STEP_BROKEN;
        resume_at(cursor, (const ucontext_t *)cursor->sp);
        return ZP_STEP_DONE;
    case ZP_RULE_OUTERMOST:
        return ZP_STEP_OUTERMOST;
    case ZP_RULE_ROOT:
        return ZP_STEP_ROOT;
    default:
        return step_from_register(cursor, rule);
    }
}
