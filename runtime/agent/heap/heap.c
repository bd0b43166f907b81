#include "heap/heap.h"

#include "heap/peak.h"
#include "heap/shadow.h"
#include "process/pause.h"
#include "process/process.h"

typedef uint64_t pair __attribute__((vector_size(16), may_alias));

bool zp_heap_start(zp_allocator_facts allocator) {
    bool has_wide_blocks = allocator.is_glibc && !allocator.is_hidden;
    return zp_peak_start() && zp_shadow_start(has_wide_blocks ? 5 : 3);
}

/* One store, so that a kill cannot part a count from its bytes. */
ZP_INLINE void add_to(zp_tally *tally, uint64_t size_bytes) {
    *(pair *)tally += (pair){1, size_bytes};
}

ZP_INLINE void count_allocation(zp_thread *thread, zp_block block) {
    zp_cell *cell = &zp_recording.cells[block.cell];
    zp_peak_save(cell);
    add_to(&cell->heap.allocated, block.size_bytes);
    thread->allocation_count++;
    zp_peak_grow(thread, block.size_bytes);
}

ZP_INLINE void count_release(zp_thread *thread, zp_cell *own_cell, uint64_t size_bytes) {
    zp_peak_save(own_cell);
    add_to(&own_cell->heap.released, size_bytes);
    zp_peak_add(thread, -(int64_t)size_bytes);
}

void zp_heap_count_allocation(zp_thread *thread, zp_block block) {
    count_allocation(thread, block);
}

void zp_heap_count_release(zp_thread *thread, zp_block block) {
    uint32_t id = block.cell;
    if (!zp_owns_cell(thread, id)) id = zp_cell_like(thread, &zp_recording.cells[id]);
    count_release(thread, &zp_recording.cells[id], block.size_bytes);
}

void zp_heap_count_loan(zp_thread *thread, zp_block loan) {
    zp_cell *cell = &zp_recording.cells[loan.cell];
    zp_peak_save(cell);
    add_to(&cell->heap.allocated, loan.size_bytes);
    zp_peak_add(thread, -(int64_t)loan.size_bytes);
}

void zp_heap_count_repayment(zp_thread *thread, zp_block loan) {
    zp_heap_count_release(thread, loan);
    zp_peak_add(thread, 2 * (int64_t)loan.size_bytes);
}

void zp_heap_add(zp_thread *thread, const void *address, zp_block block) {
    zp_block replaced;
    bool is_tracked = zp_shadow_put(thread, (uintptr_t)address, block, &replaced);
    if (replaced.cell) {
        zp_count_loss(ZP_LOSS_FREES_UNSEEN);
        zp_heap_count_release(thread, replaced);
    }
    if (!is_tracked) {
        zp_count_loss(ZP_LOSS_BLOCKS_UNTRACKED);
        return;
    }
    thread->last_block = address;
    count_allocation(thread, block);
}

void *zp_heap_allocated(void *block, size_t size_bytes, uint32_t detail) {
    zp_thread *thread = likely(block) && !zp_is_paused() ? zp_thread_recording() : NULL;
    if (unlikely(!thread)) return block;
    uint64_t *word = zp_shadow_word((uintptr_t)block);
    /* The word may be far away, and the walk hides the wait for it. */
    __builtin_prefetch(word, 1);
    zp_block counted = {zp_cell_here(thread, ZP_CELL_HEAP, detail), size_bytes};
    if (unlikely(!word || *word || !zp_shadow_fits(size_bytes))) {
        zp_heap_add(thread, block, counted);
        return block;
    }
    *word = zp_shadow_pack((uintptr_t)block, counted);
    thread->last_block = block;
    count_allocation(thread, counted);
    return block;
}

/* A free never makes a forked child open a recording: all its blocks are inherited until then. */
static zp_thread *releasing_thread(void) {
    return zp_process_stage_now() == ZP_PROCESS_RECORDING ? zp_thread_recording() : NULL;
}

static void count_if_temporary(zp_thread *thread, const void *block, uint32_t cell) {
    if (thread->last_block != block) return;
    thread->last_block = NULL;
    zp_recording.cells[cell].heap.temporary++;
}

__attribute__((noinline)) static void release_slowly(void *block) {
    zp_thread *thread = releasing_thread();
    zp_block known = thread ? zp_shadow_take(thread, (uintptr_t)block) : (zp_block){0};
    if (!known.cell) return;
    zp_heap_count_release(thread, known);
    if (zp_owns_cell(thread, known.cell)) count_if_temporary(thread, block, known.cell);
}

void zp_heap_releasing(void *block) {
    zp_thread *thread = zp_self;
    if (likely(thread && atomic_load_explicit(&thread->is_recording, memory_order_relaxed))) {
        uint64_t *word = zp_shadow_word((uintptr_t)block);
        if (likely(word && zp_shadow_word_holds(*word, (uintptr_t)block))) {
            zp_block known = zp_shadow_unpack(*word);
            if (likely(zp_owns_cell(thread, known.cell))) {
                *word = 0;
                count_release(thread, &zp_recording.cells[known.cell], known.size_bytes);
                count_if_temporary(thread, block, known.cell);
                return;
            }
        }
    }
    release_slowly(block);
}
