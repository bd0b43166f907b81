/* Finds what the recording's counters have gained, by comparing them with a private copy. So no
 * event pays for the history, and the cost follows the number of counters. One thread at a time may
 * call these. All is signal-safe. */
#ifndef ZP_AGENT_HISTORY_CHANGES_H
#define ZP_AGENT_HISTORY_CHANGES_H

#include "features/heap/block_table.h"
#include "features/history/log.h"

/* Where in a slice the heap was largest. */
typedef enum { ZP_PEAK_AT_START, ZP_PEAK_AS_NOTED, ZP_PEAK_AT_END } zp_slice_peak;

bool zp_changes_start(void);

/* Returns false if there is no memory for the copy. */
bool zp_changes_open(void);

/* Adds to the draft all that was gained since the last call, but for the allocation of `newest`,
 * whose cell may be 0. Returns how many cache lines it compared. */
size_t zp_changes_collect(zp_slice_draft *draft, zp_slice_peak peak, zp_block newest);

#endif
