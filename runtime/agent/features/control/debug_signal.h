/* ZPROF_DEBUG_SIGNAL: each such signal starts or stops `zprof ui` for this process. The server is a
 * process of its own, so the agent still opens no socket. */
#ifndef ZP_AGENT_DEBUG_SIGNAL_H
#define ZP_AGENT_DEBUG_SIGNAL_H

#include <stdint.h>

/* Reads the settings, and listens for the signal. */
void zp_debug_signal_arm(void);

/* Leaves a note in the recording if the program has taken the signal for itself. */
void zp_debug_signal_end(uintptr_t sp);

#endif
