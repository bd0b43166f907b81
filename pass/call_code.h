/* Builds the three probes of abi/calls.h at the builder's place.
 *
 * Each is one piece of inline assembly. The inliner then counts it as a single instruction, so it
 * decides as it does in the release build; no sanitizer looks into it; and the thread pointer is
 * read afresh each time, which a fiber that changes threads depends on. */
#ifndef ZP_PASS_CALL_CODE_H
#define ZP_PASS_CALL_CODE_H

#include "abi/calls.h"
#include "ir.h"

typedef struct {
    LLVMValueRef caller, own;
} zp_positions;

/* `function` has a text of `text_bytes`. */
zp_positions zp_build_enter(zp_unit *unit, const zp_call_function *function, size_t text_bytes);
void zp_build_move(zp_unit *unit, LLVMValueRef position);
void zp_build_move_to_root(zp_unit *unit);
LLVMValueRef zp_build_locate(zp_unit *unit);

/* Adds the stubs through which probes reach the agent, if the module lacks them. Moves the builder.
 */
void zp_call_stubs_add(zp_unit *unit);

#endif
