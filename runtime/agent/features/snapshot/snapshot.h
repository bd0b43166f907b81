/* Heap snapshots. The process stops only to be copied; the copy then scans the heap and writes its
 * own file (abi/snapshot.h) while the program runs on.
 *
 *   snapshot.c  the list of snapshots, and the steps of taking one
 *   stop.c      stopping the threads          scanner.c  the copy's work
 *   triggers.c  at exit, peaks, signals    kernel.c   roots that the copy cannot find
 *
 * Everything here is signal-safe, even in a handler that interrupted malloc, and leaves errno
 * alone. A failure is said on stderr and becomes a warning in the profile. */
#ifndef ZP_AGENT_SNAPSHOT_H
#define ZP_AGENT_SNAPSHOT_H

#include "abi/snapshot.h"
#include "base/system.h"

#include <ucontext.h>

/* Takes a snapshot and returns its uid, from 1, or 0 if it failed at once. `interrupted` is the
 * context of the signal that the caller is handling, or NULL. It first waits for an earlier scan.
 */
uint32_t zp_snapshot_take(const char *title, const ucontext_t *interrupted);

/* The same for a caller whose live stack, with its registers, starts at `sp`. */
uint32_t zp_snapshot_take_from(const char *title, const ucontext_t *interrupted, uintptr_t sp,
                               uint32_t flags);

/* Takes a snapshot in place of the last one of this sort. It has no uid, and the calls below do not
 * know it. Its copy waits `delay_ns` before it scans, so one that is replaced by then has cost only
 * the copying. Returns false if it failed. */
bool zp_snapshot_take_at_peak(uint64_t delay_ns);

/* Ends that wait, and either starts the scan or drops the snapshot. */
void zp_snapshot_decide_peak(bool is_wanted);

/* Waits for the scans that are under way, if any. */
void zp_snapshots_settle(void);

typedef struct {
    zp_snapshot_record *record;
    uint64_t block_count, live_bytes;
} zp_snapshot_summary;

/* The calls below settle first, and know only snapshots that succeeded and were not deleted. */

/* Returns how many there are. If `index` is below that, it fills `found`. */
size_t zp_snapshots_list(size_t index, zp_snapshot_summary *found);
bool zp_snapshots_exist(void);
bool zp_snapshot_find(uint32_t uid, zp_snapshot_summary *found);
bool zp_snapshot_delete(uint32_t uid);

/* Writes a profile with only that snapshot, or V8's format if `path` ends in .heapsnapshot. */
bool zp_snapshot_serialize(uint32_t uid, const char *path);

#endif
