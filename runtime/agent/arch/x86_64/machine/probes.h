/* The registers of the probes' routines (probe_routines.h).
 *
 * A call probe's routine may change only rax, rcx, r10, r11 and the flags:
 *
 *   enter    in: rcx, a zp_call_function    out: r10, the old position; rax, the new one
 *   count    in: rcx too; rax, the parent, or 0 for the position    out: rax, the child
 *   move     in: rax, the position
 *   locate                                  out: rax, the position
 *
 * They save the integer registers and the low halves of the vector ones. libc uses the wider ones.
 *
 * zp_copy_walk takes a zp_copy_site in rax, the length in r10 and the address of the site's number
 * in r11. It may change those three, the flags and the vector registers, and needs no aligned
 * stack. */
#ifndef ZP_AGENT_MACHINE_PROBES_H
#define ZP_AGENT_MACHINE_PROBES_H

#include "arch/common/machine/probe_routines.h"
#include "machine/returns.h"

/* Call before a copy probe is connected. */
static inline void zp_copy_walk_prepare(void) {}

/* Whether `pc` is in the code that a copy probe puts inline, past its first instruction. A sample
 * there has waited for the instruction before. */
bool zp_code_is_copy_probe(zp_code code, uintptr_t pc);

/* Does what the timed probes of an empty function do, so that their cost can be measured. */
static inline void zp_probe_empty_timed_call(const zp_call_function *function) {
    /* The stack pointer steps over the red zone. */
    __asm__ volatile("lea -128(%%rsp), %%rsp\n"
                     "call zp_routine_enter_timed\n"
                     "mov %%r10, %%rax\n"
                     "call zp_routine_move_timed\n"
                     "lea 128(%%rsp), %%rsp"
                     : "+c"(function)
                     :
                     : "rax", "r10", "r11", "cc", "memory");
}

#endif
