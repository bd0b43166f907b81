/* Builds the copy probes of abi/copies.h, each at the builder's place. */
#ifndef ZP_PASS_STEPS_COPIES_COPY_CODE_H
#define ZP_PASS_STEPS_COPIES_COPY_CODE_H

#include "ir/ir.h"

#define ZP_COPY_TYPE_BYTES 512

/* An attribute of a memcpy that has a constructor copy's probe, and so needs no other. */
#define ZP_COUNTED_COPY "zprof-counted"

/* Counts a bytewise copy. `type` is empty if unknown. */
void zp_build_bytewise_copy(zp_unit *unit, const char *type, LLVMValueRef length);

/* Starts a constructor copy, and counts it unless it is inside another. Every way out of the copy
 * must hand the result to zp_build_copy_end. */
LLVMValueRef zp_build_copy_begin(zp_unit *unit, const char *type, uint64_t size_bytes,
                                 bool always_walk);

/* The inliner charges `inline_cost` for it, which may be negative. */
void zp_build_copy_end(zp_unit *unit, LLVMValueRef begun, int inline_cost);

#endif
