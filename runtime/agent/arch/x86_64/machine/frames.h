/* What a walk up the stack must know of the processor's frames and instructions.
 *
 * A walk follows three registers: the stack pointer, the frame pointer, and the *base* register, in
 * which the loader's lazy binding keeps the address of its frame. */
#ifndef ZP_AGENT_MACHINE_FRAMES_H
#define ZP_AGENT_MACHINE_FRAMES_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* DWARF's numbers. */
enum {
    ZP_REGISTER_BASE = 3, /* rbx */
    ZP_REGISTER_FP = 6,   /* rbp */
    ZP_REGISTER_SP = 7,   /* rsp */
    ZP_REGISTER_COUNT = 16,
    ZP_RETURN_ADDRESS_COLUMN = 16,
};

/* Looks between `function` and `address` for the instruction that resets a frame mark (see
 * abi/probes.h). Returns the mark's offset from the frame pointer, or 0. */
int32_t zp_code_find_mark(uintptr_t function, uintptr_t address);

/* Whether the instruction jumps through a pointer in the binary, as an entry of a PLT does. */
bool zp_code_is_linkage_jump(uintptr_t address);

/* The address that the function of a context from makecontext will return to. */
static inline uintptr_t zp_fiber_return_address(const ucontext_t *fiber) {
    return *(const uintptr_t *)fiber->uc_mcontext.gregs[REG_RSP];
}

#endif
