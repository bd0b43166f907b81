/* The routines that the pass's probes call. They do not follow C's calling convention.
 *
 * A call probe (abi/calls.h) may sit between any two instructions, so nearly every register is
 * live. Only rax, rcx, r10, r11 and the flags may change:
 *
 *   enter    in: rcx, a zp_call_function    out: r10, the old position; rax, the new one
 *   count    in: rcx too; rax, the parent, or 0 for the position    out: rax, the child
 *   move     in: rax, the position
 *   locate                                  out: rax, the position
 *
 * The routines save what compiled C can change: the integer registers and the low halves of the
 * vector ones. So the C functions behind them must not call libc, which uses the wider ones, except
 * through zp_run_preserving. */
#ifndef ZP_AGENT_MACHINE_PROBES_H
#define ZP_AGENT_MACHINE_PROBES_H

#include "abi/calls.h"
#include "machine/returns.h"

void zp_routine_enter(void), zp_routine_count(void), zp_routine_move(void), zp_routine_locate(void);
/* These two do the usual case themselves. */
void zp_routine_enter_timed(void), zp_routine_move_timed(void);
void zp_routine_enter_observed(void), zp_routine_move_observed(void),
    zp_routine_locate_observed(void);
/* These try the timeline's quick functions first, which use no vector register. */
void zp_routine_enter_traced(void), zp_routine_move_traced(void);
void zp_routine_enter_traced_timed(void), zp_routine_move_traced_timed(void);

/* A copy probe's `walk` (abi/copies.h). It takes a zp_copy_site in rax, the length in r10 and the
 * address of the site's number in r11. It may change those three, the flags and the vector
 * registers, and needs no aligned stack. */
void zp_copy_walk(void);

/* Whether `pc` is in the code that a copy probe puts inline, past its first instruction. A sample
 * there has waited for the instruction before. */
bool zp_code_is_copy_probe(zp_code code, uintptr_t pc);

/* Runs `work` with all of the processor's registers saved. It needs about 3 KB of stack. */
void zp_run_preserving(void (*work)(void *), void *context);

/* Tells zp_run_preserving which registers there are. Call before any call probe is connected. */
void zp_probes_measure_registers(void);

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
