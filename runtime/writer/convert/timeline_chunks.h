/* The chunks of a recording's timeline, and the entries in them. */
#ifndef ZP_WRITER_TIMELINE_CHUNKS_H
#define ZP_WRITER_TIMELINE_CHUNKS_H

#include "abi/timeline.h"
#include "writer/recording/reader.h"

typedef struct {
    zp_chunk *copies;
    ZP_ARRAY(const zp_chunk *) in_order; /* of thread, and then of time */
} zp_chunks;

/* Leaves out the chunks that are empty, or that a running program took back meanwhile. */
zp_chunks zp_chunks_read(zp_recording *recording, const zp_timeline_record *timeline);
void zp_chunks_free(zp_chunks *chunks);

typedef struct {
    const zp_chunk *const *next_chunk, *const *end_chunk;
    bool has_timestamps;
    const uint32_t *at, *end;

    /* The entry that was read last. It is never ZP_ENTRY_CLOCK. */
    zp_entry_type type;
    uint32_t label;
    int64_t value;
    uint64_t ticks;
} zp_entries;

/* Set the first three fields, and call until it returns false. */
bool zp_entries_next(zp_entries *entries);

#endif
