/* Exact calls: what the rest of the agent needs of them. abi/calls.h explains the probes. */
#ifndef ZP_AGENT_CALLS_H
#define ZP_AGENT_CALLS_H

#include "core/process/thread.h"

/* It takes no memory until a binary has call probes. */
bool zp_calls_start(void);

void zp_calls_enrol(zp_thread *thread);

/* Every frame below `stack_pointer` is gone: an exception was caught there, or longjmp goes there.
 * Code that the pass compiled repairs the position itself, so this is for all other code. */
void zp_calls_unwind_to(uintptr_t stack_pointer);

/* The calling thread is ending: whatever it is still inside ends too. */
void zp_calls_end_thread(zp_thread *thread);

#endif
