/* Writes each thread's events to the timeline.
 *
 * An exit is written exactly when its entry was, even during a pause. Calls that began during one
 * are written as resumed, before the thread's next event. All is signal-safe, and may run under the
 * rules of machine/probes.h. */
#ifndef ZP_AGENT_TIMELINE_H
#define ZP_AGENT_TIMELINE_H

#include "abi/timeline.h"
#include "core/process/thread.h"
#include "features/calls/observer.h"

typedef struct {
    uint32_t categories; /* none if there is no timeline */
    bool has_timestamps;
    bool has_calls; /* calls were asked for, and some binary has probes */
    zp_thread_part part;
    uint64_t limit_bytes;
} zp_timeline_settings;

ZP_INTERNAL zp_timeline_settings zp_timeline;

#define ZP_WRITER_CALL 1

/* Where a thread is writing. All zero is a thread that has written nothing. */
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

ZP_INLINE zp_timeline_cursor *zp_timeline_cursor_of(const zp_thread *thread) {
    return zp_part_of(thread, zp_timeline.part);
}

static inline bool zp_timeline_wants_calls(void) {
    return zp_timeline.categories & 1u << ZP_TRACE_CALL;
}

/* Reads the settings. Call before the first recording is created. */
bool zp_timeline_start(void);

/* Call for each new recording, and when it ends. */
void zp_timeline_open(void);
void zp_timeline_close(zp_ending ending);

void zp_timeline_note_call_probes(void);

/* For a slot that gets a new thread: lets go of the last thread's chunk. */
void zp_timeline_enrol(zp_thread *thread);

void zp_timeline_call(zp_thread *thread, zp_call_event event, uint32_t function, uint32_t depth);

/* Writes an entry of a span or a flow, and returns whether it did. `value` is the flow's id, or for
 * an exit the HTTP status or 0. */
bool zp_timeline_add(zp_thread *thread, zp_entry_type type, uint32_t label, uint64_t value);

/* Shows readers the chunk's first `word_count` words. The order lets the next write tell how far
 * this one got, if a signal handler jumps out of it. */
ZP_INLINE void zp_timeline_publish(zp_timeline_cursor *cursor, uint32_t word_count,
                                   uint32_t call_depth) {
    cursor->next_call_depth = call_depth;
    /* Release: a reader that sees the count sees the entry. */
    atomic_store_explicit(&cursor->chunk->word_count, word_count, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    cursor->call_depth = call_depth;
    atomic_signal_fence(memory_order_seq_cst);
    cursor->room_words = ZP_CHUNK_WORDS - word_count;
}

/* Gives up a write whose frame is below `stack_pointer`, where a longjmp or a catch goes. */
void zp_timeline_unwind_to(uintptr_t stack_pointer);

/* Writes how the thread has changed the heap since its last mark, however little. */
void zp_timeline_settle_heap(zp_thread *thread);

#endif
