/* The usual allocation and free, for the hooks to inline. Each calls out only as its last step, so
 * the hook has few registers to save. */
#ifndef ZP_AGENT_HEAP_QUICK_H
#define ZP_AGENT_HEAP_QUICK_H

#include "core/cells/cells.h"
#include "features/heap/count.h"
#include "features/heap/heap.h"
#include "features/heap/shadow.h"

/* A slot's `quick_hooks` says which hooks may take which short way. So one test stands for all that
 * can rule it out: a fork, a pause, the end, snapshots, or the kind of allocator. Each way has a
 * bit for malloc or free, and the next bit for the C++ library's operators that lead to those. */
enum {
    ZP_QUICK_EXACT = 1,
    ZP_QUICK_LIGHT_ALLOCATION = 4,
    ZP_QUICK_LIGHT_FREE = 16,
};

ZP_INLINE bool zp_may_be_quick(const zp_thread *thread, unsigned way, bool is_operator) {
    return atomic_load_explicit(&thread->quick_hooks, memory_order_relaxed) & way << is_operator;
}

/* Puts the block in its empty `word` of the shadow, and counts it. Returns the block. */
ZP_INLINE void *zp_note_allocation(zp_thread *thread, uint64_t *word, uint32_t cell,
                                   zp_cell *counters, void *block, size_t size_bytes) {
    *word = zp_shadow_pack((uintptr_t)block, (zp_block){cell, size_bytes});
    thread->last_block = block;
    return zp_count_allocation(thread, counters, block, size_bytes);
}

/* zp_heap_allocated, for a hook that returns its result at once. A chain of frame pointers is
 * walked, which costs no more than a right guess and spares the wrong ones. Other code is guessed.
 */
ZP_INLINE void *zp_quickly_allocated(void *block, size_t size_bytes, uint32_t detail) {
    zp_thread *thread = zp_self;
    uint64_t *word = zp_shadow_word((uintptr_t)block);
    if (unlikely(!word || *word || !zp_shadow_fits(size_bytes) ||
                 !zp_may_be_quick(thread, ZP_QUICK_EXACT, false) || !block))
        return zp_heap_allocated(block, size_bytes, detail);
    detail = zp_detail_with_size(detail, size_bytes);
    const uintptr_t *frame = __builtin_frame_address(0);
    if (zp_is_frame_pointer_code(zp_code_address(frame[1]))) {
        uint32_t cell = zp_cell_by_walk(thread, frame, ZP_CELL_HEAP, detail);
        thread->last_path = zp_recording.cells[cell].path;
        return zp_note_allocation(thread, word, cell, &zp_recording.cells[cell], block, size_bytes);
    }
    const zp_prediction *predicted =
        zp_predict(thread, frame, zp_prediction_key(thread, ZP_CELL_HEAP, detail), 0);
    if (unlikely(!predicted)) {
        block = zp_heap_allocated_unpredicted(block, size_bytes, detail, word, frame);
        atomic_signal_fence(memory_order_seq_cst); /* a tail call would give `frame` up */
        return block;
    }
    return zp_note_allocation(thread, word, predicted->cell, predicted->counters, block,
                              size_bytes);
}

/* Returns false if the block needs zp_heap_releasing. glibc's blocks never share a word. */
ZP_INLINE bool zp_quickly_releasing(zp_thread *thread, const void *block) {
    /* In a large heap both the word and glibc's header are far away: wait for them together. */
    __builtin_prefetch((const char *)block - sizeof(size_t), 1);
    uint64_t *word = zp_shadow_word((uintptr_t)block);
    if (unlikely(!word || !*word)) return false;
    zp_block known = zp_shadow_unpack(*word);
    if (unlikely(!zp_owns_cell(thread, known.cell))) return false;
    *word = 0;
    zp_cell *cell = &zp_recording.cells[known.cell];
    zp_count_release(thread, cell, known.size_bytes);
    zp_count_if_temporary(thread, cell, block);
    return true;
}

#endif
