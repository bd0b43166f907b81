/* The registers of the probes' routines (probe_routines.h).
 *
 * A call probe's routine may change only x12 to x17, x30 and the flags. Nothing is passed in x16 or
 * x17, which a linker's veneer may change on the way.
 *
 *   enter    in: x13, a zp_call_function    out: x15, the old position; x14, the new one
 *   count    in: x13 too; x14, the parent, or 0 for the position    out: x14, the child
 *   move     in: x14, the position
 *   locate                                  out: x14, the position
 *
 * zp_copy_walk takes a zp_copy_site in x14, the length in x15 and the address of the site's number
 * in x17. It may change x14 to x17, x30, the flags, and the vector registers but for 8 to 15.
 *
 * A function that holds a probe has a frame record, even if it is otherwise a leaf. */
#ifndef ZP_AGENT_MACHINE_PROBES_H
#define ZP_AGENT_MACHINE_PROBES_H

#include "arch/common/machine/probe_routines.h"
#include "machine/returns.h"

/* The walk has to keep scalable registers too, so call this before connecting a copy probe. */
static inline void zp_copy_walk_prepare(void) {
    zp_probes_measure_registers();
}

/* Whether `pc` is in a copy probe's inline code, and has not just waited for the program's. */
bool zp_code_is_copy_probe(zp_code code, uintptr_t pc);

/* An entry and an exit through the timed routines, to measure their cost. */
static inline void zp_probe_empty_timed_call(const zp_call_function *function) {
    __asm__ volatile("mov x13, %0\n"
                     "bl zp_routine_enter_timed\n"
                     "mov x14, x15\n"
                     "bl zp_routine_move_timed"
                     :
                     : "r"(function)
                     : "x12", "x13", "x14", "x15", "x16", "x17", "x30", "cc", "memory");
}

#endif
