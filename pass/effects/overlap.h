/* Whether writing some places may change others. Two arguments may be the same object, so the
 * answer can lie with the function's callers. */
#ifndef ZP_PASS_EFFECTS_OVERLAP_H
#define ZP_PASS_EFFECTS_OVERLAP_H

#include "effects.h"

/* 0 if writing `written` cannot change `source`; otherwise doubts of abi/copy_proofs.h. */
unsigned zp_overlap(zp_effects *effects, zp_body *body, zp_places source, zp_places written);

/* The places that the function's callers, or code that it calls, have another way to. */
zp_places zp_shared_places(zp_effects *effects, const zp_body *body);

/* Those that it has passed to unseen functions. */
zp_places zp_lent_places(const zp_body *body);

/* The parameter that is the object at `argument`, if that is passed by value. */
zp_debug_variable zp_parameter_by_value(LLVMValueRef argument);

#endif
