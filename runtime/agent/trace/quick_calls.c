/* What position.c, observer.c and timeline.c do between them, for a known path and a chunk with
 * room. It is compiled for the general registers only, and calls nothing. */
#include "trace/quick_calls.h"

#include "calls/position.h"
#include "process/pause.h"
#include "trace/timeline.h"

static _Atomic bool is_stopped;

void zp_quick_calls_stop(void) {
    is_stopped = true;
}

ZP_INLINE void release(zp_timeline_cursor *cursor) {
    atomic_signal_fence(memory_order_seq_cst);
    cursor->quick_stack->is_busy = false;
    cursor->writer = 0;
}

/* Keeps signal handlers away from the stack and the chunk, if they are ready for one more event. */
ZP_INLINE bool claim(zp_thread *thread) {
    if (!thread) return false;
    zp_timeline_cursor *cursor = &thread->trace.timeline;
    zp_call_stack *stack = cursor->quick_stack;
    if (unlikely(!stack || stack->is_busy || cursor->writer)) return false;
    cursor->writer = ZP_WRITER_CALL;
    stack->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    int64_t live_bytes = atomic_load_explicit(&thread->live_bytes, memory_order_relaxed);
    if (likely(cursor->room_words >= 2 && cursor->call_depth == stack->depth && stack->depth &&
               zp_call_nodes + stack->frames[stack->depth - 1].node == zp_call_self.position &&
               (uint64_t)(live_bytes - cursor->heap_low) <= cursor->heap_width &&
               thread->is_recording && !is_stopped && !zp_is_paused()))
        return true;
    release(cursor);
    return false;
}

/* Moves to `to` and writes the event, unless it is too long since the last for one word. */
ZP_INLINE bool step(zp_timeline_cursor *cursor, zp_call_node *to, zp_entry_type type,
                    uint32_t node) {
    uint32_t word_count = ZP_CHUNK_WORDS - cursor->room_words;
    uint32_t *words = cursor->chunk->words;
    uint32_t label = ZP_LABEL(ZP_TRACE_CALL, zp_call_places[node].function);
    words[word_count++] = label << ZP_ENTRY_TYPE_BITS | type;
    if (zp_timeline.has_timestamps || zp_calls_are_timed) {
        uint64_t now_ticks = zp_read_ticks();
        if (zp_timeline.has_timestamps) {
            if (unlikely(now_ticks - cursor->last_ticks > UINT32_MAX)) return false;
            words[word_count++] = (uint32_t)(now_ticks - cursor->last_ticks);
            cursor->last_ticks = now_ticks;
        }
        if (zp_calls_are_timed) zp_call_switch_clock(zp_call_self.position, to, now_ticks);
    }
    zp_call_self.position = to;
    cursor->seq++;
    zp_timeline_publish(cursor, word_count, cursor->call_depth + (type == ZP_ENTRY_ENTER ? 1 : -1));
    return true;
}

zp_call_positions zp_quick_enter(const zp_call_function *function, uintptr_t frame) {
    zp_thread *thread = zp_self;
    if (function->weight != 1 || !claim(thread)) return (zp_call_positions){0};
    zp_timeline_cursor *cursor = &thread->trace.timeline;
    zp_call_stack *stack = cursor->quick_stack;
    uint32_t depth = stack->depth, caller = stack->frames[depth - 1].node;
    zp_call_node *from = zp_call_nodes + caller;
    zp_call_node *child = (zp_call_node *)((char *)from + from->children[function->slot]);
    uint32_t own = (uint32_t)(child - zp_call_nodes);
    zp_call_positions positions = {0};
    if (likely(child->key == (function->id ^ zp_call_self.salt) &&
               depth < ZP_OBSERVED_DEPTH_LIMIT && step(cursor, child, ZP_ENTRY_ENTER, own))) {
        zp_call_count(child, 1);
        child->frame = frame;
        stack->frames[depth] = (zp_observed_frame){frame, own};
        stack->depth = depth + 1;
        positions = (zp_call_positions){zp_observed_position(own, depth + 1),
                                        zp_observed_position(caller, depth)};
    }
    release(cursor);
    return positions;
}

uintptr_t zp_quick_move(uintptr_t position) {
    zp_thread *thread = zp_self;
    if (!claim(thread)) return false;
    zp_timeline_cursor *cursor = &thread->trace.timeline;
    zp_call_stack *stack = cursor->quick_stack;
    uint32_t depth = stack->depth, top = stack->frames[depth - 1].node;
    bool has_arrived = position == zp_observed_position(top, depth);
    if (depth > 1 && position == zp_observed_position(stack->frames[depth - 2].node, depth - 1)) {
        has_arrived = step(cursor, zp_call_nodes + (uint32_t)position, ZP_ENTRY_EXIT, top);
        if (has_arrived) stack->depth = depth - 1;
    }
    release(cursor);
    return has_arrived;
}
