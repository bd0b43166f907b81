/* The changes that one block makes to its cell and its thread. */
#ifndef ZP_AGENT_COUNT_H
#define ZP_AGENT_COUNT_H

#include "core/cells/cells.h"
#include "features/heap/block_table.h"
#include "features/heap/peak.h"

/* The cell is the thread's own. Returns `block`. */
ZP_INLINE void *zp_count_allocation(zp_thread *thread, zp_cell *cell, void *block,
                                    uint64_t size_bytes) {
    zp_peak_save(cell);
    zp_tally_add(&cell->heap.allocated, size_bytes);
    thread->allocation_count++;
    return zp_peak_grow(thread, size_bytes, block);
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
