/* The C functions behind the probes' routines. They run under the rules of machine/probes.h. */
#ifndef ZP_AGENT_CALL_ROUTINES_H
#define ZP_AGENT_CALL_ROUTINES_H

#include "base/system.h"
#include "machine/probes.h"

typedef struct {
    uintptr_t own, caller;
} zp_call_positions;

/* `frame` is the stack pointer of the function that holds the probe. */
zp_call_positions zp_calls_enter(const zp_call_function *function, uintptr_t frame);
zp_call_node *zp_calls_count(const zp_call_function *function, zp_call_node *parent);
void zp_calls_move(zp_call_node *position);
zp_call_node *zp_calls_locate(void);

zp_call_positions zp_calls_enter_observed(const zp_call_function *function, uintptr_t frame);
void zp_calls_move_observed(uintptr_t position);
uintptr_t zp_calls_locate_observed(void);

#endif
