#include "machine/context.h"

#include "base/system.h"
#include "machine/frames.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

#define SYSCALL_BYTES 2
#define MOVE_TO_EAX 0xb8
#define MOVE_BYTES 5

uintptr_t zp_context_register(const ucontext_t *context, unsigned number) {
    static const uint8_t index_of[ZP_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    return (uintptr_t)context->uc_mcontext.gregs[index_of[number]];
}

/* The kernel may have stepped back over the instruction, to restart the call. */
static bool is_in_system_call(const ucontext_t *context) {
    uintptr_t ahead = (uintptr_t)context->uc_mcontext.gregs[REG_RCX] - zp_context_pc(context);
    return ahead == 0 || ahead == SYSCALL_BYTES;
}

size_t zp_context_live_words(const ucontext_t *context, uintptr_t words[ZP_CONTEXT_WORDS],
                             uintptr_t *sp) {
    static const uint8_t kept_by_calls[] = {REG_RBX, REG_RBP, REG_R12, REG_R13, REG_R14, REG_R15,
                                            REG_RSP, REG_RDI, REG_RSI, REG_RDX, REG_R10};
    const mcontext_t *machine = &context->uc_mcontext;
    *sp = zp_context_sp(context);
    /* In a system call the other registers and the red zone hold only stale words. */
    if (is_in_system_call(context)) {
        for (size_t i = 0; i < sizeof kept_by_calls; i++)
            words[i] = (uintptr_t)machine->gregs[kept_by_calls[i]];
        return sizeof kept_by_calls;
    }
    *sp -= ZP_RED_ZONE_BYTES;
    memcpy(words, machine->gregs, ZP_REGISTER_COUNT * sizeof *words);
    if (!machine->fpregs) return ZP_REGISTER_COUNT;
    memcpy(words + ZP_REGISTER_COUNT, machine->fpregs->_xmm, sizeof machine->fpregs->_xmm);
    return ZP_CONTEXT_WORDS;
}

bool zp_context_is_after_system_call(const ucontext_t *context) {
    /* The instruction leaves its return address in rcx. */
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
}

long zp_context_call_result(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_RAX];
}

uint64_t zp_context_spare_word(const ucontext_t *context) {
    return (uint64_t)context->uc_mcontext.gregs[REG_R11];
}

uintptr_t *zp_context_call_argument(ucontext_t *context, unsigned index) {
    static const uint8_t index_of[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
    return (uintptr_t *)&context->uc_mcontext.gregs[index_of[index]];
}

/* The result has replaced the number, but libc nearly always loads it just before the call. */
long zp_context_call_number(const ucontext_t *context) {
    uintptr_t move = zp_context_pc(context) - SYSCALL_BYTES - MOVE_BYTES;
    uint32_t number = 0;
    if (!zp_is_readable(move) || *(const uint8_t *)move != MOVE_TO_EAX) return -1;
    memcpy(&number, (const void *)(move + 1), sizeof number);
    return number < 1024 ? (long)number : -1;
}

void zp_context_repeat_call(ucontext_t *context, long number) {
    context->uc_mcontext.gregs[REG_RAX] = number;
    context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_BYTES;
}

bool zp_context_cancel_restart(ucontext_t *context) {
    greg_t *registers = context->uc_mcontext.gregs;
    if (registers[REG_RAX] != SYS_restart_syscall ||
        registers[REG_RCX] != registers[REG_RIP] + SYSCALL_BYTES)
        return false;
    registers[REG_RAX] = -EINTR;
    registers[REG_RIP] += SYSCALL_BYTES;
    return true;
}
