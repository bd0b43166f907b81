/* Snapshots that the program did not ask for: at its exit (ZPROF_HEAP) and on a signal
 * (ZPROF_SNAPSHOT_SIGNAL). */
#ifndef ZP_AGENT_SNAPSHOT_TRIGGERS_H
#define ZP_AGENT_SNAPSHOT_TRIGGERS_H

#include "process/linkage.h"

/* Reads the settings, so only while the agent starts. */
void zp_snapshot_triggers_start(zp_allocator_facts allocator);

/* Calls libc's `exit`, having noted where the program's own frames end. */
void zp_snapshot_call_exit(int status, void (*exit)(int));

/* Takes the snapshot at exit if one is wanted, and waits for the last scan. */
void zp_snapshots_end(void);

/* The signal that "USR2", "SIGUSR2", "RTMIN+1" or "12" names; 0 if none, or if it cannot be had. */
int zp_signal_named(const char *name);

#endif
