/* Turns the recording into a profile when the process ends in a way that it can see. Any other
 * ending needs no code: the recording is already on disk. */
#ifndef ZP_AGENT_ENDING_H
#define ZP_AGENT_ENDING_H

#include "abi/recording.h"

/* These arrange for zp_end to follow the handlers that are registered later. */
void zp_ending_after_exit(void);
void zp_ending_after_quick_exit(void);

/* Signal-safe unless `ending` is ZP_ENDING_EXIT, which flushes the streams. */
void zp_end(zp_ending ending, int status);

/* Call around an exec that is likely to succeed. Signal-safe. */
void zp_end_before_exec(void);
void zp_resume_after_failed_exec(void);

#endif
