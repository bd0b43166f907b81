/* What a walk up the stack must know of the processor's frames and instructions. */
#ifndef ZP_AGENT_MACHINE_FRAMES_H
#define ZP_AGENT_MACHINE_FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* DWARF's numbers. */
enum {
    ZP_REGISTER_FP = 6, /* rbp */
    ZP_REGISTER_SP = 7, /* rsp */
    ZP_REGISTER_COUNT = 16,
    ZP_RETURN_ADDRESS_COLUMN = 16,
    ZP_COLUMN_COUNT = 17,
    ZP_REGISTER_LINK = ZP_RETURN_ADDRESS_COLUMN,
};

/* Whether a call leaves its return address in a register. The callee then saves it anywhere in its
 * frame, or nowhere. Here it is always the top word. */
#define ZP_HAS_LINK_REGISTER false

/* Where a return address is: at an offset from the top of the frame, or with 0 in that register. */
typedef struct {
} zp_return_place;

/* Returns false if no return address can be there. */
static inline bool zp_return_place_set(zp_return_place *place, int64_t offset) {
    (void)place;
    return offset == -8;
}

static inline int64_t zp_return_offset(zp_return_place place) {
    (void)place;
    return -8;
}

/* A return address as it was saved, without the signature that some processors add. */
static inline uintptr_t zp_code_address(uintptr_t saved) {
    return saved;
}

/* Where a handler's ucontext is from the top of its frame, and how much of it holds registers. */
#define ZP_SIGNAL_CONTEXT_OFFSET 0
#define ZP_SIGNAL_CONTEXT_BYTES offsetof(ucontext_t, uc_sigmask)

/* The general registers and the vector ones. */
#define ZP_CONTEXT_WORDS (16 + 16 * 2)

static inline uintptr_t zp_context_pc(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

static inline uintptr_t zp_context_sp(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

/* These two read from the code what some processors' unwind tables leave out: that a signal handler
 * returns to `address`, and that the function's frame pointer leads to its saved registers. */

static inline bool zp_code_returns_from_signal(uintptr_t address) {
    (void)address;
    return false;
}

static inline bool zp_code_has_frame_pointer(uintptr_t function, uintptr_t address) {
    (void)function, (void)address;
    return false;
}

/* Stores the registers that calls preserve and the instruction's address, by DWARF's numbers.
 * Returns a bit for each. */
__attribute__((always_inline)) static inline uint64_t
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
