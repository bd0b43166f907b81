/* Finds the receiver of a pointer that a call returns: the variable, field or return value in the
 * same function that it ends up in. The receiver's type tells what was allocated. */
#ifndef ZP_PASS_STEPS_TYPES_RECEIVERS_H
#define ZP_PASS_STEPS_TYPES_RECEIVERS_H

#include "ir/ir.h"

typedef struct {
    LLVMMetadataRef element; /* what it points to; NULL if unknown or forwarded */
    bool is_forwarded;       /* the function returns it as void * */
    uint32_t offset_bytes;   /* added to it on the way */
    LLVMValueRef address;    /* failing both, a place of unknown type that it is stored in */
} zp_receiver;

zp_receiver zp_receiver_of_result(const zp_unit *unit, LLVMValueRef call);

/* The same for a pointer that `call` stores through its first argument. */
zp_receiver zp_receiver_of_output(const zp_unit *unit, LLVMValueRef call);

#endif
