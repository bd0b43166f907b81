/* Keeps the closed slices of abi/history.h within a fixed room. When they outgrow it, the two
 * neighbours that are shortest for their age become one, so the recent past stays fine. One thread
 * at a time may call these. All is signal-safe. */
#ifndef ZP_AGENT_HISTORY_LOG_H
#define ZP_AGENT_HISTORY_LOG_H

#include "abi/history.h"

/* A slice that is being written. All zero is an empty one. */
typedef struct {
    zp_history_block_id first;
    zp_history_block *last;
    uint32_t last_key, block_count, change_count;
    bool has_failed;
} zp_slice_draft;

bool zp_log_start(void);
void zp_log_open(zp_history_record *record);

/* Keys must rise. */
void zp_draft_add(zp_slice_draft *draft, const zp_change *change);

/* Makes the draft the newest slice, unless it is empty. Returns false if it found no room. */
bool zp_log_append(zp_slice_draft *draft, zp_slice slice);

#endif
