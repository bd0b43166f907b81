/* The full walk: from a stack to its path. The agent's own frames are left out, and of a stack that
 * is too deep both ends are kept. Signal-safe; the caller holds zp_thread_lock. */
#ifndef ZP_AGENT_STACK_H
#define ZP_AGENT_STACK_H

#include "core/process/thread.h"

#include <ucontext.h>

/* The path of the calling thread's current stack. */
zp_path_id zp_path_here(zp_thread *thread);

/* The path of the code that a signal interrupted. `*depth` is the number of frames walked. */
zp_path_id zp_path_interrupted(zp_thread *thread, const ucontext_t *context, size_t *depth);

/* The path of one frame, under `root`. It needs no lock. */
zp_path_id zp_path_of_address(zp_path_id root, uintptr_t address);

#endif
