/* The changes that one block makes to its cell and its thread. */
#ifndef ZP_AGENT_COUNT_H
#define ZP_AGENT_COUNT_H

#include "features/heap/block_table.h"
#include "features/heap/peak.h"

/* One store, so that a kill cannot part a count from its bytes. */
ZP_INLINE void zp_tally_add(zp_tally *tally, uint64_t size_bytes) {
    typedef uint64_t pair __attribute__((vector_size(16), may_alias));
    *(pair *)tally += (pair){1, size_bytes};
}

/* The block's cell is the thread's own. */
ZP_INLINE void zp_count_allocation(zp_thread *thread, zp_block block) {
    zp_cell *cell = &zp_recording.cells[block.cell];
    zp_peak_save(cell);
    zp_tally_add(&cell->heap.allocated, block.size_bytes);
    thread->allocation_count++;
    zp_peak_grow(thread, block.size_bytes);
}

ZP_INLINE void zp_count_release(zp_thread *thread, zp_cell *own_cell, uint64_t size_bytes) {
    zp_peak_save(own_cell);
    zp_tally_add(&own_cell->heap.released, size_bytes);
    zp_peak_add(thread, -(int64_t)size_bytes);
}

/* Without a branch, since programs free their last block at no regular rhythm. */
ZP_INLINE void zp_count_if_temporary(const zp_thread *thread, zp_cell *own_cell,
                                     const void *block) {
    own_cell->heap.temporary += thread->last_block == block;
}

#endif
