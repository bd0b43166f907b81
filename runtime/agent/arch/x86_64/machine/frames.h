/* What a walk up the stack must know of the processor's frames and instructions. */
#ifndef ZP_AGENT_MACHINE_FRAMES_H
#define ZP_AGENT_MACHINE_FRAMES_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* DWARF's numbers. */
enum {
    ZP_REGISTER_FP = 6, /* rbp */
    ZP_REGISTER_SP = 7, /* rsp */
    ZP_REGISTER_COUNT = 16,
    ZP_RETURN_ADDRESS_COLUMN = 16,
    ZP_COLUMN_COUNT = 17,
};

/* Stores the registers that calls preserve and the instruction's address, by DWARF's numbers.
 * Returns a bit for each. */
__attribute__((always_inline)) static inline uint32_t
zp_registers_capture(uintptr_t (*values)[ZP_COLUMN_COUNT]) {
    __asm__ volatile("mov %%rbx, 8 * 3(%1)\n"
                     "mov %%rbp, 8 * 6(%1)\n"
                     "mov %%rsp, 8 * 7(%1)\n"
                     ".irp n, 12, 13, 14, 15\n"
                     "mov %%r\\n, 8 * \\n(%1)\n"
                     ".endr\n"
                     "lea 0(%%rip), %%rax\n"
                     "mov %%rax, 8 * 16(%1)"
                     : "+m"(*values)
                     : "D"(values)
                     : "rax");
    return 1 << 3 | 1 << 6 | 1 << 7 | 0x1f << 12;
}

/* Looks between `function` and `address` for the instruction that resets a frame mark (see
 * abi/probes.h). Returns the mark's offset from the frame pointer, or 0. */
int32_t zp_code_find_mark(uintptr_t function, uintptr_t address);

/* The address that the function of a context from makecontext will return to. */
static inline uintptr_t zp_fiber_return_address(const ucontext_t *fiber) {
    return *(const uintptr_t *)fiber->uc_mcontext.gregs[REG_RSP];
}

#endif
