/* The timeline in the recording: a ring of chunks after the records.
 *
 * A thread holds one chunk at a time and appends entries to it. When the ring is full, the oldest
 * chunk that nobody holds is used again, so the newest events stay. An entry is 32-bit words:
 *
 *   head     type in the low 3 bits, and a payload above
 *   ticks    since the entry before; only with timestamps, and only for types up to FLOW_IN
 *   value    two words, low first; only for FLOW_OUT, FLOW_IN and CLOCK
 *
 * The agent logs what happens. A span may begin in one call and end in another, and a kill leaves
 * calls open: making all that nest is the writer's job. */
#ifndef ZP_ABI_TIMELINE_H
#define ZP_ABI_TIMELINE_H

#include "spans.h"

typedef enum {
    ZP_ENTRY_ENTER,  /* the payload of these three is a label */
    ZP_ENTRY_RESUME, /* an entry that continues something: a fiber, the rest of a request */
    ZP_ENTRY_EXIT,
    ZP_ENTRY_FLOW_OUT, /* work was created here; the value identifies it */
    ZP_ENTRY_FLOW_IN,  /* and starts here */
    ZP_ENTRY_CLOCK,    /* the value is the time-stamp counter, after a long gap */
    ZP_ENTRY_HEAP,     /* the payload is a signed change in live bytes */
    ZP_ENTRY_STATUS,   /* the payload is the HTTP status of the next exit */
} zp_entry_type;

#define ZP_ENTRY_TYPE_BITS 3
#define ZP_ENTRY_HEAP_LIMIT ((INT32_C(1) << (31 - ZP_ENTRY_TYPE_BITS)) - 1)

/* A label is a category, and above it a call's function number or a span cell's detail. */
#define ZP_LABEL_CATEGORY_BITS 3
#define ZP_LABEL(category, id) ((uint32_t)(id) << ZP_LABEL_CATEGORY_BITS | (category))
#define ZP_LABEL_CATEGORY(label) ((label) % (1u << ZP_LABEL_CATEGORY_BITS))

#define ZP_CHUNK_OUTER_CALLS 20
#define ZP_CHUNK_WORDS 992

typedef struct {
    _Atomic uint32_t word_count; /* stored after each entry; 0 while the rest is being written */
    _Atomic uint32_t is_held;
    uint32_t thread;    /* its number */
    uint32_t ordinal;   /* among the thread's chunks; events that are dropped leave a gap */
    uint64_t first_seq; /* the thread's events before it */
    uint64_t start_ticks;
    /* The calls that were open at its start, and the function numbers of the outermost. */
    uint32_t call_depth, outer_calls[ZP_CHUNK_OUTER_CALLS];
    /* Its totals, for when it is used again. */
    uint32_t event_count;
    int64_t heap_bytes;
    uint32_t words[ZP_CHUNK_WORDS];
} zp_chunk;
static_assert(sizeof(zp_chunk) == 4096, "a chunk is a page");

enum {
    ZP_TIMELINE_TIMESTAMPS = 1,
    ZP_TIMELINE_HAS_CALL_PROBES = 2,
};

typedef struct {
    zp_record record; /* the only one in ZP_LIST_TIMELINE */
    uint32_t categories;
    _Atomic uint32_t flags;
    zp_offset chunks;
    _Atomic uint64_t chunk_count;
    _Atomic uint64_t dropped_events;
    _Atomic int64_t dropped_heap_bytes;
    /* Two readings of the time-stamp counter and the monotonic clock give the counter's rate. */
    uint64_t origin_ticks, origin_monotonic_ns;
    _Atomic double ns_per_tick;
} zp_timeline_record;

#endif
