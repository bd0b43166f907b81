/* Finds the inlined calls that can be light (abi/calls.h): those whose code is short, has no loop,
 * and calls nothing but other light calls and functions that never return. */
#ifndef ZP_PASS_STEPS_CALLS_LIGHT_CALLS_H
#define ZP_PASS_STEPS_CALLS_LIGHT_CALLS_H

#include "target/target.h"

#define ZP_LIGHT_INSTRUCTION_LIMIT 120

/* What lies directly inside a light call: the entry probes of other light calls, and the calls that
 * never return. */
typedef struct {
    LLVMValueRef items[ZP_LIGHT_INSTRUCTION_LIMIT];
    size_t count;
} zp_light_contents;

/* `entry` is an entry probe. Fills `contents` if it returns true. */
bool zp_call_is_light(LLVMValueRef entry, zp_light_contents *contents);

#endif
