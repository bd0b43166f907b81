/* A thread's life: it takes a slot, records, ends, and leaves the slot to the next. A thread that
 * a hook saw being created gets its slot from its creator, and any other at its first event. */
#ifndef ZP_AGENT_LIFECYCLE_THREADS_H
#define ZP_AGENT_LIFECYCLE_THREADS_H

#include "core/process/thread.h"

bool zp_threads_start(void);

/* Takes a slot for a thread that is about to be created with zp_enter_thread, or returns NULL. */
zp_thread *zp_thread_prepare(zp_start_call start, size_t stack_bytes);

/* For a thread that could not be created. */
void zp_thread_abandon(zp_thread *thread);

#endif
