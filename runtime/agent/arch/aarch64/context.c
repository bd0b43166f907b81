#include "machine/context.h"

#include "base/system.h"
#include "instruction.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

enum { CALL_NUMBER = 8, LAST_ARGUMENT = 5, FIRST_PRESERVED = 19 };

uintptr_t zp_context_register(const ucontext_t *context, unsigned number) {
    return number == ZP_REGISTER_SP ? context->uc_mcontext.sp : context->uc_mcontext.regs[number];
}

static bool is_system_call(uintptr_t address) {
    uint64_t pair = zp_word_at(address / 8 * 8);
    return (uint32_t)(pair >> address % 8 * 8) == ZP_INSTRUCTION_SYSTEM_CALL;
}

bool zp_context_is_after_system_call(const ucontext_t *context) {
    return is_system_call(zp_context_pc(context) - ZP_INSTRUCTION_BYTES);
}

size_t zp_context_live_words(const ucontext_t *context, uintptr_t words[ZP_CONTEXT_WORDS],
                             uintptr_t *sp) {
    /* The kernel may have stepped back over the instruction, to restart the call. */
    bool is_in_call =
        zp_context_is_after_system_call(context) || is_system_call(zp_context_pc(context));
    size_t count = 0;
    *sp = zp_context_sp(context);
    /* In a system call the other registers hold only stale words. */
    for (unsigned number = 0; number < ZP_REGISTER_COUNT; number++)
        if (!is_in_call || number <= LAST_ARGUMENT || number >= FIRST_PRESERVED)
            words[count++] = zp_context_register(context, number);
    const struct fpsimd_context *vectors = (const void *)context->uc_mcontext.__reserved;
    if (vectors->head.magic != FPSIMD_MAGIC) return count;
    if (!is_in_call) {
        memcpy(words + count, vectors->vregs, sizeof vectors->vregs);
        return ZP_CONTEXT_WORDS;
    }
    /* Calls preserve the low halves of these, and gcc keeps pointers there. */
    for (unsigned number = 8; number < 16; number++)
        words[count++] = (uintptr_t)vectors->vregs[number];
    return count;
}

long zp_context_call_result(const ucontext_t *context) {
    return (long)context->uc_mcontext.regs[0];
}

uint64_t zp_context_spare_word(const ucontext_t *context) {
    (void)context;
    return 0;
}

uintptr_t *zp_context_call_argument(ucontext_t *context, unsigned index) {
    return (uintptr_t *)&context->uc_mcontext.regs[index];
}

long zp_context_call_number(const ucontext_t *context) {
    return (int)context->uc_mcontext.regs[CALL_NUMBER];
}

void zp_context_repeat_call(ucontext_t *context, long number) {
    context->uc_mcontext.regs[CALL_NUMBER] = (uint64_t)number;
    context->uc_mcontext.pc -= ZP_INSTRUCTION_BYTES;
}

/* The kernel has replaced the call's own number, so it becomes unknown. */
bool zp_context_cancel_restart(ucontext_t *context) {
    mcontext_t *machine = &context->uc_mcontext;
    if (machine->regs[CALL_NUMBER] != SYS_restart_syscall || !is_system_call(machine->pc))
        return false;
    machine->pc += ZP_INSTRUCTION_BYTES;
    machine->regs[0] = (uint64_t)-EINTR;
    machine->regs[CALL_NUMBER] = UINT64_MAX;
    return true;
}
