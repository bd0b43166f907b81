/* The usual entry and exit while only the timeline watches calls. */
#ifndef ZP_AGENT_QUICK_CALLS_H
#define ZP_AGENT_QUICK_CALLS_H

#include "features/calls/routines.h"

/* Like zp_calls_enter_observed and zp_calls_move_observed. Where those are needed, these change
 * nothing and return zero. They use no vector register, so a probe need not save any. */
zp_call_positions zp_quick_enter(const zp_call_function *function, uintptr_t frame);
uintptr_t zp_quick_move(uintptr_t position);

/* The same, for when calls are timed or have timestamps. */
zp_call_positions zp_quick_enter_timed(const zp_call_function *function, uintptr_t frame);
uintptr_t zp_quick_move_timed(uintptr_t position);

/* Leaves every later call to the general way, for when something else comes to watch too. */
ZP_INTERNAL _Atomic uint32_t zp_quick_calls_are_stopped;

#endif
