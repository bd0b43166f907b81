/* What a walk up the stack must know of aarch64. x86_64/machine/ explains the names.
 *
 * A frame pointer leads to a *frame record*: the caller's frame pointer and the return address. gcc
 * puts that at the bottom of a frame and clang in the middle, so it does not show where one ends.
 */
#ifndef ZP_AGENT_MACHINE_FRAMES_H
#define ZP_AGENT_MACHINE_FRAMES_H

#include "machine/cpu.h"

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

enum {
    ZP_REGISTER_FP = 29,
    ZP_REGISTER_LINK = 30,
    ZP_REGISTER_SP = 31,
    ZP_REGISTER_COUNT = 32,
    ZP_RETURN_ADDRESS_COLUMN = 32,
    ZP_COLUMN_COUNT = 33,
};

#define ZP_HAS_LINK_REGISTER true

typedef int64_t zp_return_place;

static inline bool zp_return_place_set(zp_return_place *place, int64_t offset) {
    *place = offset;
    return offset <= 0 && offset % 8 == 0;
}

static inline int64_t zp_return_offset(zp_return_place place) {
    return place;
}

static inline uintptr_t zp_code_address(uintptr_t saved) {
    return saved & zp_machine.code_address_mask;
}

#define ZP_SIGNAL_CONTEXT_OFFSET sizeof(siginfo_t)
#define ZP_SIGNAL_CONTEXT_BYTES offsetof(ucontext_t, uc_mcontext.pstate)

#define ZP_CONTEXT_WORDS (32 + 32 * 2)

static inline uintptr_t zp_context_pc(const ucontext_t *context) {
    return context->uc_mcontext.pc;
}

static inline uintptr_t zp_context_sp(const ucontext_t *context) {
    return context->uc_mcontext.sp;
}

bool zp_code_returns_from_signal(uintptr_t address);
bool zp_code_has_frame_pointer(uintptr_t function, uintptr_t address);

__attribute__((always_inline)) static inline uint64_t
zp_registers_capture(uintptr_t (*values)[ZP_COLUMN_COUNT]) {
    __asm__ volatile(".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29\n"
                     "str x\\n, [%1, 8 * \\n]\n"
                     ".endr\n"
                     "mov x16, sp\n"
                     "adr x17, 1f\n"
                     "1: stp x16, x17, [%1, 8 * 31]"
                     : "+m"(*values)
                     : "r"(values)
                     : "x16", "x17");
    return UINT64_C(0x7ff) << 19 | UINT64_C(3) << 31;
}

int32_t zp_code_find_mark(uintptr_t function, uintptr_t address);

static inline uintptr_t zp_fiber_return_address(const ucontext_t *fiber) {
    return fiber->uc_mcontext.regs[ZP_REGISTER_LINK];
}

#endif
