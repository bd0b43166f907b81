/* Finds the calling thread's counters for a path.
 *
 * A thread takes cells from the recording a page at a time and alone writes them. There are three
 * ways to the cell of a stack, each tried when the one before fails:
 *
 *   a prediction    checks a guess of the stack             about 1 cycle a frame
 *   a fast walk     finds the stack's digest in a cache     5 to 12 cycles a frame
 *   a full walk     finds the path, and its cell by key     50 cycles a frame
 *
 * All is signal-safe, and nothing here fails: without room, the answer is the thread's cell for
 * ZP_PATH_TRUNCATED. */
#ifndef ZP_AGENT_CELLS_H
#define ZP_AGENT_CELLS_H

#include "core/cells/predictions.h"
#include "core/process/thread.h"
#include "core/record/recording.h"
#include "core/unwind/digest.h"

#define ZP_CELLS_PER_PAGE (4096 / sizeof(zp_cell))

/* Which thread's slot has each page of cells. */
ZP_INTERNAL uint16_t *zp_cell_owners;

bool zp_cells_start(void);

/* Gives a slot its tables and its reserve cells, unless it has them. */
bool zp_cells_prepare(zp_thread *thread);

/* The thread's cell with the same path, thread, route, kind and detail as `key`. */
uint32_t zp_cell_like(zp_thread *thread, const zp_cell *key);

/* The cell for `path`, under the thread's current route. */
uint32_t zp_cell_on_path(zp_thread *thread, zp_path_id path, zp_cell_kind kind, uint32_t detail);

/* Stands for the rest of a cell's key in the digest of its stack. */
ZP_INLINE uint64_t zp_cell_seed(const zp_thread *thread, zp_cell_kind kind, uint32_t detail) {
    return zp_mix(0, zp_key_beside_path(thread, kind, detail));
}

/* Returns 0 if the digest is not in the thread's cache. The place comes from its high bits and the
 * tag from its low ones. */
ZP_INLINE uint32_t zp_cached_cell(const zp_thread *thread, uint64_t digest) {
    /* The shift is read first: a handler that grows the cache leaves it too small, never too
     * large. */
    uint64_t index = digest >> thread->cache_shift;
    atomic_signal_fence(memory_order_acquire);
    for (const uint64_t *entry = &thread->cache[index]; likely(*entry); entry++) {
        uint64_t id = *entry ^ digest << ZP_CELL_ID_BITS;
        if (likely(id - 1 < ZP_CELL_LIMIT - 1)) return (uint32_t)id;
    }
    return 0;
}

/* Makes a full walk, and has the cache lead from `digest` to its cell. */
uint32_t zp_cell_for_new_stack(zp_thread *thread, uint64_t digest, zp_cell_kind kind,
                               uint32_t detail);

/* The cell for the callers of the agent's frame `frame`, with no guess. */
ZP_INLINE uint32_t zp_cell_by_walk(zp_thread *thread, const uintptr_t *frame, zp_cell_kind kind,
                                   uint32_t detail) {
    uint64_t digest = zp_stack_digest(thread, frame, zp_cell_seed(thread, kind, detail));
    uint32_t cell = zp_cached_cell(thread, digest);
    return likely(cell) ? cell : zp_cell_for_new_stack(thread, digest, kind, detail);
}

/* The cell for the callers of the agent's frame `frame`, when the first guess for `key` has failed.
 */
uint32_t zp_cell_after_wrong_guess(zp_thread *thread, const uintptr_t *frame, uint64_t key,
                                   zp_cell_kind kind, uint32_t detail);

/* The cell for the program's current stack. The agent's own frames are left out. */
ZP_INLINE uint32_t zp_cell_here(zp_thread *thread, zp_cell_kind kind, uint32_t detail) {
    const uintptr_t *frame = __builtin_frame_address(0);
    uint64_t key = zp_prediction_key(thread, kind, detail);
    const zp_prediction *predicted = zp_predict(thread, frame, key, 0);
    if (likely(predicted)) return predicted->cell;
    uint32_t cell = zp_cell_after_wrong_guess(thread, frame, key, kind, detail);
    atomic_signal_fence(memory_order_seq_cst); /* a tail call would give `frame` up */
    return cell;
}

static inline bool zp_owns_cell(const zp_thread *thread, uint32_t id) {
    return zp_cell_owners[id / ZP_CELLS_PER_PAGE] == thread->slot;
}

/* The cell `id` if it is the thread's, and otherwise the thread's own with the same key. */
static inline uint32_t zp_own_cell(zp_thread *thread, uint32_t id) {
    return zp_owns_cell(thread, id) ? id : zp_cell_like(thread, &zp_recording.cells[id]);
}

/* One store, so that a kill cannot part a count from its bytes. */
ZP_INLINE void zp_tally_add(zp_tally *tally, uint64_t size_bytes) {
    typedef uint64_t pair __attribute__((vector_size(16), may_alias));
    *(pair *)tally += (pair){1, size_bytes};
}

#endif
