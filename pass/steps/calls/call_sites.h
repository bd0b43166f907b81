/* Where in one function the probes of abi/calls.h go. */
#ifndef ZP_PASS_STEPS_CALLS_CALL_SITES_H
#define ZP_PASS_STEPS_CALLS_CALL_SITES_H

#include "target/target.h"

/* Enters at the start and moves back before each return. Returns the function's own position. */
LLVMValueRef zp_probe_entry_and_exits(zp_unit *unit, LLVMValueRef function,
                                      const zp_call_function *description, size_t text_bytes);

/* Moves back to `own` wherever the position may have been left elsewhere. */
void zp_probe_comebacks(zp_unit *unit, LLVMValueRef function, LLVMValueRef own);

/* For a function without probes: if it catches, calls setjmp or switches fibers, it puts back the
 * position that it was called with, or its next callee would get a dead caller. */
void zp_probe_bystander(zp_unit *unit, LLVMValueRef function);

/* For a coroutine, whose position differs each time that it resumes. */
void zp_probe_coroutine_comebacks(zp_unit *unit, LLVMValueRef function);

#endif
