/* The routines that the pass's probes call. They do not follow C's calling convention: each
 * processor's machine/probes.h names their registers, and is the header to include.
 *
 * A call probe (abi/calls.h) may sit between any two instructions, so nearly every register is
 * live. The routines save what compiled C can change, which may be less than libc can. So the C
 * functions behind them must not call libc, except through zp_run_preserving. */
#ifndef ZP_AGENT_MACHINE_PROBE_ROUTINES_H
#define ZP_AGENT_MACHINE_PROBE_ROUTINES_H

#include "abi/calls.h"

void zp_routine_enter(void), zp_routine_count(void), zp_routine_move(void), zp_routine_locate(void);
/* These two do the usual case themselves. */
void zp_routine_enter_timed(void), zp_routine_move_timed(void);
void zp_routine_enter_observed(void), zp_routine_move_observed(void),
    zp_routine_locate_observed(void);
/* These try the timeline's quick functions first, which use no vector register. */
void zp_routine_enter_traced(void), zp_routine_move_traced(void);
void zp_routine_enter_traced_timed(void), zp_routine_move_traced_timed(void);

/* A copy probe's `walk` (abi/copies.h). */
void zp_copy_walk(void);

/* Runs `work` with the rest of the processor's registers saved. It needs up to 3 KB of stack. */
void zp_run_preserving(void (*work)(void *), void *context);

/* Finds out which registers there are to save. Call before any call probe is connected. */
void zp_probes_measure_registers(void);

#endif
