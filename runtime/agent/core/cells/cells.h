/* Finds the calling thread's counters for a path.
 *
 * A thread takes cells from the recording a page at a time and alone writes them. Two private
 * tables lead to them: one by key, and in front of it a cache by the digest of a raw stack, so that
 * a known stack costs one walk and one probe. All is signal-safe, and nothing here fails: without
 * room, the answer is the thread's cell for ZP_PATH_TRUNCATED. */
#ifndef ZP_AGENT_CELLS_H
#define ZP_AGENT_CELLS_H

#include "core/process/thread.h"
#include "core/record/recording.h"
#include "core/unwind/digest.h"

#define ZP_CELLS_PER_PAGE (ZP_PAGE_BYTES / sizeof(zp_cell))
#define ZP_CELL_ID_MASK ((uint64_t)ZP_CELL_LIMIT - 1)

/* Which thread's slot has each page of cells. */
ZP_INTERNAL uint16_t *zp_cell_owners;

bool zp_cells_start(void);

/* Gives a slot its tables and its reserve cells, unless it has them. */
bool zp_cells_prepare(zp_thread *thread);

/* The thread's cell with the same path, thread, route, kind and detail as `key`. */
uint32_t zp_cell_like(zp_thread *thread, const zp_cell *key);

/* The cell for `path`, under the thread's current route. */
uint32_t zp_cell_on_path(zp_thread *thread, zp_path_id path, zp_cell_kind kind, uint32_t detail);

uint32_t zp_cell_for_new_stack(zp_thread *thread, uint64_t digest, zp_cell_kind kind,
                               uint32_t detail);

/* Returns 0 if the digest is not in the thread's cache. The place comes from its high bits and the
 * tag from its low ones. */
ZP_INLINE uint32_t zp_cached_cell(const zp_thread *thread, uint64_t digest) {
    /* The shift is read first: a handler that grows the cache leaves it too small, never too
     * large. */
    uint64_t index = digest >> thread->cache_shift;
    atomic_signal_fence(memory_order_acquire);
    for (const uint64_t *entry = &thread->cache[index]; likely(*entry); entry++) {
        uint64_t id = *entry ^ digest << ZP_CELL_ID_BITS;
        if (likely(id - 1 < ZP_CELL_ID_MASK)) return (uint32_t)id;
    }
    return 0;
}

/* Stands for the rest of a cell's key in the digest of its stack. */
ZP_INLINE uint64_t zp_cell_seed(const zp_thread *thread, zp_cell_kind kind, uint32_t detail) {
    return zp_mix(0, (uint64_t)(detail << 8 | kind) << 32 | (uint32_t)thread->route << 16 |
                         thread->entry);
}

/* The cell for the program's current stack. The agent's own frames are left out. */
ZP_INLINE uint32_t zp_cell_here(zp_thread *thread, zp_cell_kind kind, uint32_t detail) {
    uint64_t digest = zp_stack_digest(thread, zp_cell_seed(thread, kind, detail), false);
    uint32_t id = zp_cached_cell(thread, digest);
    return likely(id) ? id : zp_cell_for_new_stack(thread, digest, kind, detail);
}

static inline bool zp_owns_cell(const zp_thread *thread, uint32_t id) {
    return zp_cell_owners[id / ZP_CELLS_PER_PAGE] == thread->slot;
}

#endif
