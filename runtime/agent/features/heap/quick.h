/* The usual allocation and free under glibc, for the hooks to inline. Each does all of its work or
 * none, so the hook holds nothing across a call and has few registers to save. */
#ifndef ZP_AGENT_QUICK_H
#define ZP_AGENT_QUICK_H

#include "core/cells/cells.h"
#include "features/heap/count.h"
#include "features/heap/shadow.h"

/* Returns false if the block needs zp_heap_allocated. */
ZP_INLINE bool zp_quickly_allocated(const void *block, size_t size_bytes, uint32_t detail) {
    zp_thread *thread = zp_self;
    if (unlikely(!zp_is_recording(thread) || !zp_shadow_fits(size_bytes))) return false;
    uint64_t *word = zp_shadow_word_by((uintptr_t)block, ZP_GLIBC_GRANULE_BITS);
    if (unlikely(!word || !block || *word)) return false;
    uint64_t digest = zp_stack_digest(thread, zp_cell_seed(thread, ZP_CELL_HEAP, detail), true);
    zp_block counted = {likely(digest) ? zp_cached_cell(thread, digest) : 0, size_bytes};
    if (unlikely(!counted.cell)) return false;
    *word = zp_shadow_pack((uintptr_t)block, counted);
    thread->last_block = block;
    zp_count_allocation(thread, counted);
    return true;
}

/* Returns false if the block needs zp_heap_releasing. glibc's blocks never share a word. */
ZP_INLINE bool zp_quickly_releasing(const void *block) {
    /* In a large heap both the word and glibc's header are far away: wait for them together. */
    __builtin_prefetch((const char *)block - sizeof(size_t), 1);
    zp_thread *thread = zp_self;
    if (unlikely(!zp_is_recording(thread))) return false;
    uint64_t *word = zp_shadow_word_by((uintptr_t)block, ZP_GLIBC_GRANULE_BITS);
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
