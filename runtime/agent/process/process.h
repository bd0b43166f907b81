/* The agent's life in one process: its start, and a new start in each forked child. */
#ifndef ZP_AGENT_PROCESS_H
#define ZP_AGENT_PROCESS_H

#include "arch/system.h"

typedef enum {
    ZP_PROCESS_FORKED, /* a child that has recorded nothing yet: zero, as the kernel leaves it */
    ZP_PROCESS_OPENING,
    ZP_PROCESS_RECORDING,
    ZP_PROCESS_STOPPED,
} zp_process_stage;

/* Only the first call does anything. */
void zp_agent_start(char **environment);

zp_process_stage zp_process_stage_now(void);

/* Whether the process records. A forked child opens its own recording here. Signal-safe. */
bool zp_process_records(void);

/* Whether the caller is the process that made the recording, and no child of fork or vfork. */
bool zp_process_owns_recording(void);

/* A child of vfork runs on its parent's memory, with descriptors and signal actions of its own, so
 * it must change none of what the agent knows of those. */
static inline bool zp_process_is_vfork_child(void) {
    return zp_process_stage_now() == ZP_PROCESS_RECORDING && !zp_process_owns_recording();
}

/* Moves from RECORDING to STOPPED. Returns false if another caller did. */
bool zp_process_stop(void);

/* Makes a process with one thread like a child that was just forked. */
void zp_process_start_over(void);

#endif
