/* What stage this process's recording is at. lifecycle/ moves it from one to the next. */
#ifndef ZP_AGENT_PROCESS_H
#define ZP_AGENT_PROCESS_H

#include "base/system.h"
#include "core/process/upcalls.h"

typedef enum {
    ZP_PROCESS_FORKED, /* a child that has recorded nothing yet: zero, as the kernel leaves it */
    ZP_PROCESS_OPENING,
    ZP_PROCESS_RECORDING,
    ZP_PROCESS_STOPPED,
} zp_process_stage;

/* A forked child finds it zero. */
typedef struct {
    _Atomic zp_process_stage stage;
    uint32_t pid;
    _Atomic bool is_switching_pause;
    _Atomic bool is_signalling_threads; /* a snapshot may be sending ZP_SIGNAL to each */
    _Atomic uint64_t other_children_ns; /* see children.h */
} zp_process_state;

/* NULL if the agent is off, or could not start. */
ZP_INTERNAL zp_process_state *zp_process;

static inline zp_process_stage zp_process_stage_now(void) {
    return zp_process ? zp_process->stage : ZP_PROCESS_STOPPED;
}

/* Whether the caller is the process that made the recording, and no child of fork or vfork. */
bool zp_process_owns_recording(void);

/* A child of vfork runs on its parent's memory, with descriptors and signal actions of its own, so
 * it must change none of what the agent knows of those. */
static inline bool zp_process_is_vfork_child(void) {
    return zp_process_stage_now() == ZP_PROCESS_RECORDING && !zp_process_owns_recording();
}

#endif
