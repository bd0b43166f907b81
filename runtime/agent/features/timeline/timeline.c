#include "features/timeline/timeline.h"

#include "base/messages.h"
#include "base/settings.h"
#include "core/process/pause.h"
#include "features/calls/position.h"
#include "features/calls/routines.h"
#include "features/heap/peak.h"
#include "features/timeline/chunks.h"

/* The heap gets a mark when it has changed by this part, or after about a millisecond. */
#define HEAP_FRACTION 128
#define HEAP_INTERVAL_TICKS (1000 * ZP_ROUGH_TICKS_PER_US)
#define DROPS_PER_ATTEMPT 256
/* A clock entry, and then a flow. */
#define LONGEST_ENTRY_WORDS 7

zp_timeline_settings zp_timeline;

static bool has_call_probes;
static _Atomic int64_t heap_marked_bytes; /* of all threads, with timestamps */

static void read_settings(void) {
    const char *list = zp_setting("TRACE"), *limit = zp_setting("TRACE_LIMIT");
    if (!list || !*list) return;
    zp_timeline.categories = zp_trace_parse_list(list);
    if (!zp_timeline.categories) {
        zp_say("ZPROF_TRACE=", list, " is not a list of " ZP_TRACE_WORDS "; not tracing", NULL);
        return;
    }
    zp_timeline.has_timestamps = zp_setting_is_on("TIMESTAMPS");
    zp_timeline.limit_bytes =
        limit && *limit ? zp_trace_parse_limit(limit) : ZP_TRACE_DEFAULT_BYTES;
    if (zp_timeline.limit_bytes) return;
    zp_say("ZPROF_TRACE_LIMIT=", limit, " is not a size like 64M, or none; using the default",
           NULL);
    zp_timeline.limit_bytes = ZP_TRACE_DEFAULT_BYTES;
}

bool zp_timeline_start(void) {
    read_settings();
    return zp_thread_add_part(&zp_timeline.part, sizeof(zp_timeline_cursor)) &&
           (!zp_timeline.categories || zp_chunks_start());
}

void zp_timeline_open(void) {
    if (!zp_timeline.categories) return;
    heap_marked_bytes = 0;
    zp_chunks_open(zp_timeline.categories,
                   (zp_timeline.has_timestamps ? ZP_TIMELINE_TIMESTAMPS : 0) |
                       (has_call_probes ? ZP_TIMELINE_HAS_CALL_PROBES : 0));
}

void zp_timeline_close(zp_ending ending) {
    (void)ending;
    if (!zp_chunks_record()) return;
    if (zp_self && zp_self->is_recording) zp_timeline_settle_heap(zp_self);
    if (zp_timeline.has_timestamps) zp_chunks_calibrate();
}

void zp_timeline_note_call_probes(void) {
    has_call_probes = true;
    zp_timeline.has_calls = zp_timeline_wants_calls();
    if (zp_chunks_record()) zp_chunks_record()->flags |= ZP_TIMELINE_HAS_CALL_PROBES;
}

static void release_chunk(zp_timeline_cursor *cursor) {
    zp_chunk *chunk = cursor->chunk;
    cursor->room_words = 0;
    cursor->chunk = NULL;
    if (!chunk) return;
    chunk->event_count = (uint32_t)(cursor->seq - chunk->first_seq);
    chunk->is_held = false;
}

void zp_timeline_enrol(zp_thread *thread) {
    release_chunk(zp_timeline_cursor_of(thread));
    int64_t live_bytes = thread->live_bytes;
    *zp_timeline_cursor_of(thread) = (zp_timeline_cursor){
        .heap_low = live_bytes, .heap_base = live_bytes, .heap_marked = live_bytes};
}

static uint32_t function_at(const zp_call_stack *stack, uint32_t depth) {
    return zp_call_places[stack->frames[depth].node].function;
}

static void change_chunk(void *slot) {
    zp_thread *thread = slot;
    zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    release_chunk(cursor);
    zp_chunk *chunk = zp_chunk_take();
    uint32_t ordinal = cursor->next_ordinal++;
    if (!chunk) {
        cursor->drops_until_retry = DROPS_PER_ATTEMPT;
        return;
    }
    chunk->thread = thread->number;
    chunk->ordinal = ordinal;
    chunk->first_seq = cursor->seq;
    chunk->call_depth = cursor->call_depth;
    const zp_call_stack *stack = zp_calls_own_stack();
    for (uint32_t depth = 0; depth < ZP_CHUNK_OUTER_CALLS; depth++)
        chunk->outer_calls[depth] =
            stack && depth < cursor->call_depth ? function_at(stack, depth) : 0;
    if (zp_timeline.has_timestamps) {
        /* Often at first, and then at each doubling of the run's length. */
        if (!(ordinal & (ordinal - 1))) zp_chunks_calibrate();
        chunk->start_ticks = cursor->last_ticks = zp_read_ticks();
    }
    cursor->chunk = chunk;
    cursor->room_words = ZP_CHUNK_WORDS;
}

static uint32_t *make_room(zp_thread *thread) {
    zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    if (cursor->room_words < LONGEST_ENTRY_WORDS) {
        if (cursor->drops_until_retry)
            cursor->drops_until_retry--;
        else
            zp_run_preserving(change_chunk, thread);
    }
    return cursor->chunk ? cursor->chunk->words + ZP_CHUNK_WORDS - cursor->room_words : NULL;
}

static uint32_t *put_value(uint32_t *at, uint64_t value) {
    at[0] = (uint32_t)value;
    at[1] = (uint32_t)(value >> 32);
    return at + 2;
}

static void calibrate(void *unused) {
    (void)unused;
    zp_chunks_calibrate();
}

static uint32_t *put_timed_head(zp_timeline_cursor *cursor, uint32_t *at, uint32_t head) {
    uint64_t now_ticks = zp_read_ticks(), elapsed_ticks = now_ticks - cursor->last_ticks;
    cursor->last_ticks = now_ticks;
    if (elapsed_ticks > UINT32_MAX) {
        *at = ZP_ENTRY_CLOCK;
        at = put_value(at + 1, now_ticks);
        elapsed_ticks = 0;
        zp_run_preserving(calibrate, NULL);
    }
    *at++ = head;
    *at++ = (uint32_t)elapsed_ticks;
    return at;
}

static void put(zp_thread *thread, zp_entry_type type, uint32_t payload, uint64_t value) {
    zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    uint32_t *at = make_room(thread), head = payload << ZP_ENTRY_TYPE_BITS | type;
    uint32_t call_depth = cursor->call_depth;
    if (type <= ZP_ENTRY_EXIT) {
        cursor->seq++;
        if (ZP_LABEL_CATEGORY(payload) == ZP_TRACE_CALL)
            call_depth += type == ZP_ENTRY_EXIT ? -1 : 1;
    }
    if (!at) {
        cursor->call_depth = call_depth;
        if (type <= ZP_ENTRY_EXIT) zp_chunks_record()->dropped_events++;
        if (type == ZP_ENTRY_HEAP) zp_chunks_record()->dropped_heap_bytes += (int32_t)payload;
        return;
    }
    if (zp_timeline.has_timestamps && type <= ZP_ENTRY_FLOW_IN)
        at = put_timed_head(cursor, at, head);
    else
        *at++ = head;
    if (type == ZP_ENTRY_FLOW_OUT || type == ZP_ENTRY_FLOW_IN) at = put_value(at, value);
    if (type == ZP_ENTRY_HEAP) cursor->chunk->heap_bytes += (int32_t)payload;
    zp_timeline_publish(cursor, (uint32_t)(at - cursor->chunk->words), call_depth);
}

/* Without timestamps threads have no common time, so each marks only what it did itself. */
static void mark_heap(zp_thread *thread) {
    zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    int64_t own_bytes = thread->live_bytes, level_bytes = own_bytes - cursor->heap_base;
    int64_t change_bytes = own_bytes - cursor->heap_marked;
    if (zp_timeline.has_timestamps) {
        level_bytes = zp_threads_live_bytes();
        change_bytes = level_bytes - atomic_exchange(&heap_marked_bytes, level_bytes);
        cursor->heap_ticks = cursor->last_ticks;
    }
    int64_t slack_bytes = (level_bytes < 0 ? -level_bytes : level_bytes) / HEAP_FRACTION;
    cursor->heap_marked = own_bytes;
    cursor->heap_low = own_bytes - slack_bytes;
    cursor->heap_width = 2 * (uint64_t)slack_bytes;
    while (change_bytes) {
        int64_t part = change_bytes > ZP_ENTRY_HEAP_LIMIT    ? ZP_ENTRY_HEAP_LIMIT
                       : change_bytes < -ZP_ENTRY_HEAP_LIMIT ? -ZP_ENTRY_HEAP_LIMIT
                                                             : change_bytes;
        put(thread, ZP_ENTRY_HEAP, (uint32_t)part, 0);
        change_bytes -= part;
    }
}

static void watch_heap(zp_thread *thread) {
    const zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    if ((uint64_t)(thread->live_bytes - cursor->heap_low) > cursor->heap_width ||
        cursor->last_ticks - cursor->heap_ticks > HEAP_INTERVAL_TICKS)
        mark_heap(thread);
}

/* After a signal handler has jumped out of a write. */
static void recover(zp_timeline_cursor *cursor) {
    uint32_t word_count = cursor->chunk ? cursor->chunk->word_count : ZP_CHUNK_WORDS;
    if (cursor->room_words && word_count <= ZP_CHUNK_WORDS &&
        word_count != ZP_CHUNK_WORDS - cursor->room_words)
        zp_timeline_publish(cursor, word_count, cursor->next_call_depth);
    cursor->writer = 0;
}

void zp_timeline_unwind_to(uintptr_t stack_pointer) {
    if (!zp_self) return;
    zp_timeline_cursor *cursor = zp_timeline_cursor_of(zp_self);
    if (cursor->writer > ZP_WRITER_CALL && cursor->writer < stack_pointer) recover(cursor);
}

/* Fails in a signal handler that interrupted a write. The observer lets no call interrupt another,
 * and no handler runs in the frame that it interrupted, so those writes were left for good. */
ZP_INLINE bool begin_writing(zp_timeline_cursor *cursor, uintptr_t writer) {
    if (unlikely(cursor->writer == writer)) recover(cursor);
    if (cursor->writer || !zp_chunks_record()) return false;
    cursor->writer = writer;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static void end_writing(zp_timeline_cursor *cursor) {
    atomic_signal_fence(memory_order_seq_cst);
    cursor->writer = 0;
}

static void count_unwritten(void) {
    if (zp_chunks_record()) zp_chunks_record()->dropped_events++;
}

/* Brings the calls that were written in line with the stack. Any exit ends the innermost call. */
static void go_to_depth(zp_thread *thread, const zp_call_stack *stack, uint32_t depth) {
    const zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    while (cursor->call_depth > depth) put(thread, ZP_ENTRY_EXIT, ZP_LABEL(ZP_TRACE_CALL, 0), 0);
    while (cursor->call_depth < depth)
        put(thread, ZP_ENTRY_RESUME,
            ZP_LABEL(ZP_TRACE_CALL, function_at(stack, cursor->call_depth)), 0);
}

void zp_timeline_call(zp_thread *thread, zp_call_event event, uint32_t function, uint32_t depth) {
    zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    bool exits = event == ZP_CALL_EXITED;
    if (zp_is_paused() && !(exits && depth < cursor->call_depth)) return;
    if (!begin_writing(cursor, ZP_WRITER_CALL)) {
        count_unwritten();
        return;
    }
    cursor->quick_stack = zp_calls_own_stack();
    go_to_depth(thread, cursor->quick_stack, depth + exits);
    watch_heap(thread);
    zp_entry_type type = exits                      ? ZP_ENTRY_EXIT
                         : event == ZP_CALL_ENTERED ? ZP_ENTRY_ENTER
                                                    : ZP_ENTRY_RESUME;
    put(thread, type, ZP_LABEL(ZP_TRACE_CALL, function), 0);
    end_writing(cursor);
}

bool zp_timeline_add(zp_thread *thread, zp_entry_type type, uint32_t label, uint64_t value) {
    zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    if (zp_is_paused() && type != ZP_ENTRY_EXIT) return false;
    if (!begin_writing(cursor, (uintptr_t)__builtin_frame_address(0))) {
        if (type <= ZP_ENTRY_EXIT) count_unwritten();
        return false;
    }
    const zp_call_stack *stack = zp_timeline.has_calls ? zp_calls_own_stack() : NULL;
    if (stack && !stack->is_busy && !zp_is_paused()) go_to_depth(thread, stack, stack->depth);
    watch_heap(thread);
    if (type == ZP_ENTRY_EXIT && value) put(thread, ZP_ENTRY_STATUS, (uint32_t)value, 0);
    put(thread, type, label, value);
    end_writing(cursor);
    return true;
}

void zp_timeline_settle_heap(zp_thread *thread) {
    if (!begin_writing(zp_timeline_cursor_of(thread), (uintptr_t)__builtin_frame_address(0)))
        return;
    mark_heap(thread);
    end_writing(zp_timeline_cursor_of(thread));
}
