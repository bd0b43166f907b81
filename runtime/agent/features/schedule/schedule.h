/* Splits each thread's life into running, waiting for a core and blocked.
 *
 * The kernel counts the first two, and the rest is the third. Reading its count takes a file of
 * /proc and some 10 microseconds, so a thread does it now and then at a tick, and at its end. The
 * end of the process reads for those that are left. All is signal-safe. */
#ifndef ZP_AGENT_SCHEDULE_H
#define ZP_AGENT_SCHEDULE_H

#include "core/process/thread.h"

bool zp_schedule_start(void);
void zp_schedule_open(void);
void zp_schedule_enrol(zp_thread *thread);
void zp_schedule_begin_thread(zp_thread *thread);
void zp_schedule_retire_thread(zp_thread *thread);
void zp_schedule_close(zp_ending ending);

/* Takes a reading of the calling thread. */
void zp_schedule_read(zp_thread *thread);

/* How long the thread had waited for a core at its last reading. */
uint64_t zp_schedule_ready_ns(const zp_thread *thread);

#endif
