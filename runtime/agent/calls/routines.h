/* The routines that probes call, which routines.S defines, and the C functions behind them.
 *
 * A probe may sit between any two instructions, so nearly every register is live. The routines
 * save what compiled C can change: the integer registers and the low halves of the vector ones.
 * Code that runs under them must not call libc, which uses wider ones, except as below. */
#ifndef ZP_AGENT_CALL_ROUTINES_H
#define ZP_AGENT_CALL_ROUTINES_H

#include "abi/calls.h"
#include "arch/system.h"

/* These follow the probes' convention, not C's. The timed ones do the usual case themselves. */
void zp_routine_enter(void), zp_routine_move(void), zp_routine_locate(void);
void zp_routine_enter_timed(void), zp_routine_move_timed(void);
void zp_routine_enter_observed(void), zp_routine_move_observed(void),
    zp_routine_locate_observed(void);
/* For the timeline: see trace/untimed_calls.c and trace/quick_calls.h. */
void zp_routine_enter_traced(void), zp_routine_move_traced(void);
void zp_routine_enter_traced_timed(void), zp_routine_move_traced_timed(void);

/* Runs `work` with all of the processor's registers saved. It needs about 3 KB of stack. */
void zp_calls_run_preserving(void (*work)(void *), void *context);
/* What that takes on this processor, or 0 if it has no XSAVE. */
ZP_INTERNAL uint64_t zp_calls_state_bytes;

typedef struct {
    uintptr_t own, caller;
} zp_call_positions;

/* `frame` is the stack pointer of the function that holds the probe. */
zp_call_positions zp_calls_enter(const zp_call_function *function, uintptr_t frame);
void zp_calls_move(zp_call_node *position);
zp_call_node *zp_calls_locate(void);

zp_call_positions zp_calls_enter_observed(const zp_call_function *function, uintptr_t frame);
void zp_calls_move_observed(uintptr_t position);
uintptr_t zp_calls_locate_observed(void);

#endif
