/* Timed calls measure elapsed time, which also holds the agent's own work and other threads' turns
 * on the processor. These let the profile tell them apart. Signal-safe. */
#ifndef ZP_AGENT_CALLS_ELAPSED_H
#define ZP_AGENT_CALLS_ELAPSED_H

#include "core/process/thread.h"

/* The number of the node that the calling thread's time now goes to, or 0. */
uint32_t zp_calls_charged_node(const zp_thread *thread);

typedef struct {
    uint64_t reported_ms;
} zp_preemption;

/* Counts a loss if the calling thread has waited long for a processor, beside its `cpu_ns`. */
void zp_calls_note_preemption(const zp_thread *thread, zp_preemption *seen, uint64_t cpu_ns);

#endif
