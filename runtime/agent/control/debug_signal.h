/* ZPROF_DEBUG_SIGNAL: each such signal starts or stops `zprof ui` for this process. The server is a
 * process of its own, so the agent still opens no socket. */
#ifndef ZP_AGENT_DEBUG_SIGNAL_H
#define ZP_AGENT_DEBUG_SIGNAL_H

/* Reads the settings, so only while the agent starts. */
void zp_debug_signal_start(void);

/* Leaves a note in the recording if the program has taken the signal for itself. */
void zp_debug_signal_end(void);

#endif
