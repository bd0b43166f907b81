/* A sound copy of a recording's history (abi/history.h), indexed by counter. */
#ifndef ZP_WRITER_RECORDING_HISTORY_H
#define ZP_WRITER_RECORDING_HISTORY_H

#include "abi/history.h"
#include "containers/map.h"
#include "writer/recording/reader.h"

typedef struct {
    const uint8_t *at;
    uint32_t later; /* 1 + the index of the same key's next change, or 0 */
    uint16_t slice, size_bytes;
} zp_stored_change;

typedef struct {
    bool is_known;
    zp_history_record state;
    ZP_ARRAY(zp_slice) slices; /* the closed ones, oldest first */
    ZP_ARRAY(zp_stored_change) changes;
    zp_map first_changes; /* a key -> 1 + an index of changes */
    zp_pool pool;
} zp_history_log;

/* Call before zp_recording_load, so that no counter is behind its history. All the words of all
 * changes add up to less than 2^59, without their signs. */
zp_history_log zp_history_log_read(zp_recording *recording);
void zp_history_log_free(zp_history_log *log);

/* One key's changes, oldest first: for (past = zp_past_of(log, key); zp_past_next(&past);) */
typedef struct {
    const zp_history_log *log;
    uint32_t next, slice;
    zp_change change;
} zp_past;

zp_past zp_past_of(const zp_history_log *log, zp_offset counter);
bool zp_past_next(zp_past *past);

#endif
