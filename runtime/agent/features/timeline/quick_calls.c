/* What position.c, observer.c and timeline.c do between them, for a known path and a chunk with
 * room. It is compiled for the general registers only, and calls nothing. While calls are traced
 * every probe is observed, so the top of a stack that is not busy is the thread's position.
 *
 * This second way earns its place: traced without timestamps, the fib workload takes 4.5 times as
 * long by the general way, as when a tap is present. */
#include "features/timeline/quick_calls.h"

#include "core/process/pause.h"
#include "features/calls/position.h"
#include "features/timeline/timeline.h"

_Atomic uint32_t zp_quick_calls_are_stopped;

ZP_INLINE void release(zp_timeline_cursor *cursor, zp_call_stack *stack) {
    atomic_signal_fence(memory_order_seq_cst);
    stack->is_busy = false;
    cursor->writer = 0;
}

/* Keeps signal handlers away from the stack and the chunk, if they are ready for one more event. */
ZP_INLINE zp_call_stack *claim(const zp_thread *thread, zp_timeline_cursor *cursor) {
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
    release(cursor, stack);
    return NULL;
}

/* Moves to `to` and writes the event, unless it is too long since the last for one word. */
ZP_INLINE bool step(zp_timeline_cursor *cursor, zp_call_node *to, uint32_t depth, uint32_t head,
                    bool reads_clock) {
    uint32_t word_count = ZP_CHUNK_WORDS - cursor->room_words;
    uint32_t *words = cursor->chunk->words;
    words[word_count++] = head;
    if (reads_clock) {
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

ZP_INLINE uint32_t head_of(zp_entry_type type, uint32_t node) {
    return ZP_LABEL(ZP_TRACE_CALL, zp_call_places[node].function) << ZP_ENTRY_TYPE_BITS | type;
}

ZP_INLINE zp_call_positions enter(const zp_call_function *function, uintptr_t frame,
                                  bool reads_clock) {
    const zp_thread *thread = zp_self;
    if (unlikely(!thread)) return (zp_call_positions){0};
    zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    zp_call_stack *stack = claim(thread, cursor);
    if (unlikely(!stack)) return (zp_call_positions){0};
    zp_call_node *from = zp_call_self.position;
    zp_call_node *child = (zp_call_node *)((char *)from + from->children[function->slot]);
    uint32_t depth = stack->depth;
    zp_call_positions positions = {0};
    if (likely(child->key == (function->id ^ zp_call_self.salt) && function->weight &&
               depth - 1 < ZP_OBSERVED_DEPTH_LIMIT - 1)) {
        uint32_t own = (uint32_t)(child - zp_call_nodes);
        zp_observed_frame *top = &stack->frames[depth];
        uint32_t caller = top[-1].node;
        top->frame = child->frame = frame;
        top->node = own;
        if (step(cursor, child, depth + 1, head_of(ZP_ENTRY_ENTER, own), reads_clock)) {
            zp_call_count(child, 1);
            stack->depth = depth + 1;
            positions = (zp_call_positions){zp_observed_position(own, depth + 1),
                                            zp_observed_position(caller, depth)};
        }
    }
    release(cursor, stack);
    return positions;
}

ZP_INLINE bool move(uintptr_t position, bool reads_clock) {
    const zp_thread *thread = zp_self;
    if (unlikely(!thread)) return false;
    zp_timeline_cursor *cursor = zp_timeline_cursor_of(thread);
    zp_call_stack *stack = claim(thread, cursor);
    if (unlikely(!stack)) return false;
    uint32_t depth = stack->depth;
    const zp_observed_frame *end = &stack->frames[depth];
    bool has_arrived;
    if (likely(depth > 1 && position == zp_observed_position(end[-2].node, depth - 1))) {
        has_arrived = step(cursor, zp_call_nodes + (uint32_t)position, depth - 1,
                           head_of(ZP_ENTRY_EXIT, end[-1].node), reads_clock);
        if (has_arrived) stack->depth = depth - 1;
    } else {
        has_arrived = depth && position == zp_observed_position(end[-1].node, depth) &&
                      zp_call_self.position == zp_call_nodes + (uint32_t)position;
    }
    release(cursor, stack);
    return has_arrived;
}

zp_call_positions zp_quick_enter(const zp_call_function *function, uintptr_t frame) {
    return enter(function, frame, false);
}

uintptr_t zp_quick_move(uintptr_t position) {
    return move(position, false);
}

zp_call_positions zp_quick_enter_timed(const zp_call_function *function, uintptr_t frame) {
    return enter(function, frame, true);
}

uintptr_t zp_quick_move_timed(uintptr_t position) {
    return move(position, true);
}
