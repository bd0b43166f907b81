/* Snapshots that the program did not ask for: at its exit and its peak (ZPROF_HEAP), and on a
 * signal (ZPROF_SNAPSHOT_SIGNAL). */
#ifndef ZP_AGENT_SNAPSHOT_TRIGGERS_H
#define ZP_AGENT_SNAPSHOT_TRIGGERS_H

#include "base/system.h"

bool zp_snapshot_triggers_start(void);
void zp_snapshot_triggers_open(void);

/* Reads the settings, and listens for the signal. */
void zp_snapshot_triggers_arm(void);

/* Calls libc's `exit`, having noted where the program's own frames end. */
void zp_snapshot_call_exit(int status, void (*exit)(int));

/* Waits for the scans, and returns whether there are snapshots. */
bool zp_snapshots_before_exec(void);

/* Takes the snapshot at exit if one is wanted, and waits for the last scan. */
void zp_snapshots_end(uintptr_t sp);

#endif
