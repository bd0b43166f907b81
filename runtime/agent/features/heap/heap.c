#include "features/heap/heap.h"

#include "core/process/pause.h"
#include "core/process/process.h"
#include "core/record/names.h"
#include "features/heap/count.h"
#include "features/heap/early.h"
#include "features/heap/light.h"
#include "features/heap/quick.h"
#include "features/heap/shadow.h"
#include "features/heap/tidy.h"

#define BRIEF_ALLOCATION_COUNT 50

bool zp_heap_start(void) {
    return zp_peak_start() && zp_shadow_start() && zp_light_start();
}

void zp_heap_open(void) {
    zp_light_open();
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

static uint8_t quick_hooks_now(bool is_paused) {
    if (is_paused || zp_heap_is_tidy || zp_program_allocator.is_hidden) return 0;
    unsigned ways = zp_program_allocator.is_glibc ? ZP_QUICK_EXACT : 0;
    bool has_other_blocks = zp_has_been_exact || zp_has_early_blocks();
    if (zp_is_sampling)
        ways = ZP_QUICK_LIGHT_ALLOCATION | (has_other_blocks ? 0 : ZP_QUICK_LIGHT_FREE);
    return (uint8_t)(ways | ways << zp_program_allocator.has_library_operators);
}

static void choose_quick_hooks(void *slot, bool is_paused) {
    zp_thread *thread = slot;
    /* Again if the mode changed meanwhile: its switch may have come to this slot first. */
    uint8_t chosen;
    do {
        chosen = quick_hooks_now(is_paused);
        bool is_ready = thread->is_recording && (thread->light || !zp_settings.is_light);
        thread->quick_hooks = is_ready ? chosen : 0;
    } while (chosen != quick_hooks_now(is_paused));
}

void zp_heap_begin_thread(zp_thread *thread) {
    thread->last_block = NULL;
    zp_light_begin_thread(thread);
    zp_pause_catch_up(choose_quick_hooks, thread);
}

void zp_heap_pause(bool is_paused) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++)
        if (zp_thread_in_slot(slot)) choose_quick_hooks(zp_thread_in_slot(slot), is_paused);
}

void zp_heap_close(zp_ending ending) {
    if (ending != ZP_ENDING_EXEC) zp_heap_pause(true);
}

static void choose_for_all(void *unused, bool is_paused) {
    (void)unused;
    zp_heap_pause(is_paused);
}

bool zp_heap_set_exact(bool is_exact) {
    if (!zp_settings.is_light) return false;
    /* First every free must come to look in the shadow, and only then may a block go there. */
    zp_has_been_exact |= is_exact;
    zp_pause_catch_up(choose_for_all, NULL);
    zp_is_sampling = !is_exact;
    zp_pause_catch_up(choose_for_all, NULL);
    if (is_exact)
        zp_recording.header->flags |= ZP_RECORDING_EXACT_NOW;
    else
        zp_recording.header->flags &= ~(uint32_t)ZP_RECORDING_EXACT_NOW;
    return true;
}

bool zp_heap_is_worth_a_profile(void) {
    const zp_thread *thread = zp_self;
    uint64_t light_count = thread && thread->light ? thread->light->allocated.count : 0;
    return thread && thread->allocation_count + light_count >= BRIEF_ALLOCATION_COUNT;
}

void zp_heap_count_allocation(zp_thread *thread, zp_block block) {
    zp_count_allocation(thread, &zp_recording.cells[block.cell], NULL, block.size_bytes);
}

void zp_heap_count_release(zp_thread *thread, zp_block block) {
    zp_count_release(thread, &zp_recording.cells[zp_own_cell(thread, block.cell)],
                     block.size_bytes);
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
    if (block.size_bytes >= ZP_NOTABLE_GROWTH_BYTES && zp_peak_on_growth)
        zp_peak_on_growth(thread, NULL);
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
    zp_heap_count_allocation(thread, block);
}

void *zp_heap_allocated(void *block, size_t size_bytes, uint32_t detail) {
    zp_thread *thread = likely(block) && !zp_is_paused() ? zp_thread_recording() : NULL;
    if (unlikely(!thread)) return block;
    if (unlikely(zp_is_sampling)) return zp_light_allocated(thread, block, size_bytes, detail);
    zp_peak_tell_watcher();
    detail = zp_detail_with_size(detail, size_bytes);
    zp_heap_add(thread, block, (zp_block){zp_cell_here(thread, ZP_CELL_HEAP, detail), size_bytes});
    if (!zp_heap_is_tidy) return block;
    zp_tidy_block(block, size_bytes);
    return zp_tidy_stack(block);
}

void *zp_heap_allocated_unpredicted(void *block, size_t size_bytes, uint32_t detail, uint64_t *word,
                                    const uintptr_t *frame) {
    zp_thread *thread = zp_self;
    uint32_t cell = zp_cell_after_wrong_guess(
        thread, frame, zp_prediction_key(thread, ZP_CELL_HEAP, detail), ZP_CELL_HEAP, detail);
    return zp_note_allocation(thread, word, cell, &zp_recording.cells[cell], block, size_bytes);
}

/* A free never makes a forked child open a recording: all its blocks are inherited until then. */
static zp_thread *releasing_thread(void) {
    return zp_process_stage_now() == ZP_PROCESS_RECORDING ? zp_thread_recording() : NULL;
}

void zp_heap_releasing(void *block) {
    zp_thread *thread = likely(zp_is_recording(zp_self)) ? zp_self : releasing_thread();
    if (thread) zp_peak_tell_watcher();
    zp_block known = thread ? zp_shadow_take(thread, (uintptr_t)block) : (zp_block){0};
    if (thread && !known.cell && zp_settings.is_light) zp_light_releasing(thread, block);
    if (!known.cell) return;
    zp_heap_count_release(thread, known);
    if (zp_owns_cell(thread, known.cell))
        zp_count_if_temporary(thread, &zp_recording.cells[known.cell], block);
}
