/* The probes of abi/calls.h as they are until inlining is over: each one piece of the target's
 * assembly, at the builder's place. */
#ifndef ZP_PASS_STEPS_CALLS_WHOLE_PROBES_H
#define ZP_PASS_STEPS_CALLS_WHOLE_PROBES_H

#include "target/target.h"

/* `constant` is the module's copy of `function` and its text. */
zp_positions zp_build_enter(zp_unit *unit, const zp_call_function *function, LLVMValueRef constant);
void zp_build_move(zp_unit *unit, LLVMValueRef position);
void zp_build_move_to_root(zp_unit *unit);
/* Returns the thread's position. */
LLVMValueRef zp_build_locate(zp_unit *unit);

/* Whether `instruction` came from zp_build_enter. Its value is then the pair of zp_positions. */
bool zp_read_entry(LLVMValueRef instruction, zp_entry_probe *entry);
/* The position, if `instruction` came from zp_build_move; or NULL. */
LLVMValueRef zp_read_move(LLVMValueRef instruction);

/* Adds the functions through which the probes reach the agent. Moves the builder. */
void zp_add_call_stubs(zp_unit *unit);

#endif
