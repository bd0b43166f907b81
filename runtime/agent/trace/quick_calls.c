/* What position.c, observer.c and timeline.c do between them, for a known path and a chunk with
 * room. It is compiled for the general registers only, and calls nothing. While calls are traced
 * every probe is observed, so the top of a stack that is not busy is the thread's position. */
#include "trace/quick_calls.h"

#include "calls/position.h"
#include "process/pause.h"
#include "trace/timeline.h"

_Atomic uint32_t zp_quick_calls_are_stopped;

ZP_INLINE void release(zp_thread *thread, zp_call_stack *stack) {
    atomic_signal_fence(memory_order_seq_cst);
    stack->is_busy = false;
    thread->trace.timeline.writer = 0;
}

/* Keeps signal handlers away from the stack and the chunk, if they are ready for one more event. */
ZP_INLINE zp_call_stack *claim(zp_thread *thread) {
    if (unlikely(!thread)) return NULL;
    zp_timeline_cursor *cursor = &thread->trace.timeline;
    zp_call_stack *stack = cursor->quick_stack;
    if (unlikely(!stack ||
                 (stack->is_busy | cursor->writer | zp_quick_calls_are_stopped | zp_pause_now)))
        return NULL;
    cursor->writer = ZP_WRITER_CALL;
    stack->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (likely(cursor->room_words >= 2 && cursor->call_depth == stack->depth &&
               (uint64_t)(thread->live_bytes - cursor->heap_low) <= cursor->heap_width &&
               thread->is_recording))
        return stack;
    release(thread, stack);
    return NULL;
}

/* Moves to `to` and writes the event, unless it is too long since the last for one word. */
ZP_INLINE bool step(zp_timeline_cursor *cursor, zp_call_node *to, uint32_t depth, uint32_t head) {
    uint32_t word_count = ZP_CHUNK_WORDS - cursor->room_words;
    uint32_t *words = cursor->chunk->words;
    words[word_count++] = head;
    if (zp_timeline.has_timestamps | zp_calls_are_timed) {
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
    zp_timeline_publish(cursor, word_count, depth);
    return true;
}

ZP_INLINE uint32_t head_of(zp_entry_type type, uint32_t function) {
    return ZP_LABEL(ZP_TRACE_CALL, function) << ZP_ENTRY_TYPE_BITS | type;
}

zp_call_positions zp_quick_enter(const zp_call_function *function, uintptr_t frame) {
    zp_thread *thread = zp_self;
    zp_call_stack *stack = claim(thread);
    if (unlikely(!stack)) return (zp_call_positions){0};
    zp_call_node *from = zp_call_self.position;
    zp_call_node *child = (zp_call_node *)((char *)from + from->children[function->slot]);
    uint32_t depth = stack->depth;
    zp_call_positions positions = {0};
    if (likely(child->key == (function->id ^ zp_call_self.salt) && function->weight &&
               depth - 1 < ZP_OBSERVED_DEPTH_LIMIT - 1)) {
        uint32_t own = (uint32_t)(child - zp_call_nodes);
        zp_observed_frame *top = &stack->frames[depth];
        *top = (zp_observed_frame){frame, own};
        child->frame = frame;
        if (step(&thread->trace.timeline, child, depth + 1,
                 head_of(ZP_ENTRY_ENTER, zp_call_places[own].function))) {
            zp_call_count(child, 1);
            stack->depth = depth + 1;
            positions = (zp_call_positions){zp_observed_position(own, depth + 1),
                                            zp_observed_position(top[-1].node, depth)};
        }
    }
    release(thread, stack);
    return positions;
}

uintptr_t zp_quick_move(uintptr_t position) {
    zp_thread *thread = zp_self;
    zp_call_stack *stack = claim(thread);
    if (unlikely(!stack)) return false;
    uint32_t depth = stack->depth;
    const zp_observed_frame *end = &stack->frames[depth];
    bool has_arrived;
    if (depth > 1 && position == zp_observed_position(end[-2].node, depth - 1)) {
        has_arrived = step(&thread->trace.timeline, zp_call_nodes + (uint32_t)position, depth - 1,
                           head_of(ZP_ENTRY_EXIT, zp_call_places[end[-1].node].function));
        if (has_arrived) stack->depth = depth - 1;
    } else {
        has_arrived = depth && position == zp_observed_position(end[-1].node, depth) &&
                      zp_call_self.position == zp_call_nodes + (uint32_t)position;
    }
    release(thread, stack);
    return has_arrived;
}
