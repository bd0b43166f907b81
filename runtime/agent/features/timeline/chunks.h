/* The ring of chunks that abi/timeline.h describes. Signal-safe and free of locks. */
#ifndef ZP_AGENT_TIMELINE_CHUNKS_H
#define ZP_AGENT_TIMELINE_CHUNKS_H

#include "abi/timeline.h"
#include "base/system.h"

bool zp_chunks_start(void);

/* Describes the timeline in a new recording. */
void zp_chunks_open(uint32_t categories, uint32_t flags);

/* NULL if the recording had no room for it. */
zp_timeline_record *zp_chunks_record(void);

/* Returns an empty chunk that is now held, or NULL if other threads hold all that it tried. */
zp_chunk *zp_chunk_take(void);

/* Measures the time-stamp counter's rate again, over the whole run so far. */
void zp_chunks_calibrate(void);

#endif
