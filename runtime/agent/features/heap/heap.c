#include "features/heap/heap.h"

#include "core/process/pause.h"
#include "core/process/process.h"
#include "core/record/names.h"
#include "features/heap/count.h"
#include "features/heap/shadow.h"
#include "features/heap/tidy.h"

#define BRIEF_ALLOCATION_COUNT 50

bool zp_heap_start(void) {
    return zp_peak_start() && zp_shadow_start(zp_heap_is_glibcs() ? ZP_GLIBC_GRANULE_BITS : 3);
}

void zp_heap_open(void) {
    if (zp_program_allocator.is_sanitizer) {
        zp_recording.header->flags |= ZP_RECORDING_NO_HEAP;
        zp_record_note("allocations are not recorded, because a sanitizer in the program replaces "
                       "the allocator; build without -fsanitize to see them");
    } else if (zp_program_allocator.is_hidden) {
        zp_recording.header->flags |= ZP_RECORDING_HIDDEN_ALLOCATOR;
    }
}

void zp_heap_attach(zp_probe_table *table) {
    if (!zp_program_allocator.is_hidden || zp_program_allocator.is_sanitizer) return;
    table->call_allocator = zp_heap_call;
    zp_linkage_cover_hidden_allocator();
}

void zp_heap_enrol(zp_thread *thread) {
    thread->last_block = NULL;
}

bool zp_heap_is_worth_a_profile(void) {
    return zp_self && zp_self->allocation_count >= BRIEF_ALLOCATION_COUNT;
}

void zp_heap_count_allocation(zp_thread *thread, zp_block block) {
    zp_count_allocation(thread, block);
}

void zp_heap_count_release(zp_thread *thread, zp_block block) {
    uint32_t id = block.cell;
    if (!zp_owns_cell(thread, id)) id = zp_cell_like(thread, &zp_recording.cells[id]);
    zp_count_release(thread, &zp_recording.cells[id], block.size_bytes);
}

void zp_heap_count_loan(zp_thread *thread, zp_block loan) {
    zp_cell *cell = &zp_recording.cells[loan.cell];
    zp_peak_save(cell);
    zp_tally_add(&cell->heap.allocated, loan.size_bytes);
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
    zp_count_allocation(thread, block);
}

void *zp_heap_allocated(void *block, size_t size_bytes, uint32_t detail) {
    zp_thread *thread = likely(block) && !zp_is_paused() ? zp_thread_recording() : NULL;
    if (unlikely(!thread)) return block;
    uint64_t *word = zp_shadow_word((uintptr_t)block);
    /* The word may be far away, and the walk hides the wait for it. */
    __builtin_prefetch(word, 1);
    zp_block counted = {zp_cell_here(thread, ZP_CELL_HEAP, detail), size_bytes};
    if (unlikely(!word || *word || !zp_shadow_fits(size_bytes) || zp_heap_is_tidy)) {
        zp_heap_add(thread, block, counted);
        if (!zp_heap_is_tidy) return block;
        zp_tidy_block(block, size_bytes);
        return zp_tidy_stack(block);
    }
    *word = zp_shadow_pack((uintptr_t)block, counted);
    thread->last_block = block;
    zp_count_allocation(thread, counted);
    return block;
}

/* A free never makes a forked child open a recording: all its blocks are inherited until then. */
static zp_thread *releasing_thread(void) {
    return zp_process_stage_now() == ZP_PROCESS_RECORDING ? zp_thread_recording() : NULL;
}

void zp_heap_releasing(void *block) {
    zp_thread *thread = likely(zp_is_recording(zp_self)) ? zp_self : releasing_thread();
    zp_block known = thread ? zp_shadow_take(thread, (uintptr_t)block) : (zp_block){0};
    if (!known.cell) return;
    zp_heap_count_release(thread, known);
    if (zp_owns_cell(thread, known.cell))
        zp_count_if_temporary(thread, &zp_recording.cells[known.cell], block);
}
