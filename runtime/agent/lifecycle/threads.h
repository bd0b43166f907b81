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

/* Whether a thread has been given a slot, and has not yet come to take it. */
bool zp_threads_are_starting(void);

/* Wipes the agent's memory as a fork does, while other threads live on. Each keeps its claim on its
 * slot, to which its zp_self still points. Returns false, and does nothing, if memory is short. */
bool zp_threads_wipe_memory(void);

#endif
