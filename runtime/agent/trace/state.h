/* What tracing keeps in each zp_thread. All zero is a thread that has traced nothing. */
#ifndef ZP_AGENT_TRACE_STATE_H
#define ZP_AGENT_TRACE_STATE_H

#include "abi/timeline.h"

#include <stdbool.h>

#define ZP_WRITER_CALL 1

typedef struct {
    zp_chunk *chunk;
    uint32_t room_words;      /* 0 without a chunk */
    uint32_t call_depth;      /* of the calls whose entry was written */
    uint32_t next_call_depth; /* once the entry in hand is published */
    /* Who is writing an entry, so that a signal handler does not: 0, ZP_WRITER_CALL, or a frame. */
    uintptr_t writer;
    uint64_t seq, last_ticks;
    /* The thread's live bytes need no mark while they are within heap_width of heap_low. */
    int64_t heap_low;
    uint64_t heap_width;
    struct zp_call_stack *quick_stack; /* set once quick_calls.c may write this thread's calls */

    int64_t heap_base, heap_marked;
    uint64_t heap_ticks;
    uint32_t next_ordinal, drops_until_retry;
} zp_timeline_cursor;

typedef struct {
    zp_timeline_cursor timeline;
    uint32_t span_depth;
    uint32_t own_span_count, excess_span_count, tapped_count;
    uint64_t tap_serial;
    _Atomic bool is_tapping; /* it is running a tap */
    /* These stay with the slot. */
    struct zp_own_span *own_spans;
    struct zp_tapped_event *tapped;
} zp_trace_state;

#endif
