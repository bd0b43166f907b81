/* Operations on the stack that C cannot express. */
#ifndef ZP_AGENT_MACHINE_STACKS_H
#define ZP_AGENT_MACHINE_STACKS_H

#include "machine/cpu.h"

#include <stdint.h>

typedef uintptr_t zp_spilled_function(uintptr_t first, uintptr_t second, uintptr_t sp);

/* Pushes the callee-saved registers and calls `function` with the stack pointer. All that the
 * callers hold then lies above that, and none of the stale words in the agent's frames does. */
uintptr_t zp_call_with_registers(uintptr_t first, uintptr_t second, zp_spilled_function *function);

/* Calls `function` on another stack. Signals must be blocked. */
void zp_call_on_stack(void *argument, void (*function)(void *), void *top);

/* Clears the stack below its caller, and returns `result`. Make it a hook's last, tail call. */
void *zp_tidy_stack(void *result);

#endif
