#include "features/mappings/mappings.h"

#include "base/memory.h"
#include "base/text.h"
#include "core/cells/cells.h"
#include "core/process/linkage.h"
#include "core/process/pause.h"
#include "core/process/process.h"
#include "core/unwind/rules.h"
#include "core/unwind/walker.h"
#include "features/heap/peak.h"

#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>

/* No allocator is this many frames deep. */
#define MOST_ALLOCATOR_FRAMES 64

enum { UNLOCKED, LOCKED, CONTENDED };

/* A forked child finds it zero: its parent's mappings are not counted, like its blocks. */
static struct {
    _Atomic uint32_t lock;
    _Atomic uint64_t serial;
    _Atomic uint64_t reserved_bytes;
    zp_extents extents;
} * state;

bool zp_mappings_start(void) {
    state = zp_memory_map(sizeof *state, ZP_WIPED_ON_FORK);
    return state != NULL;
}

void zp_mappings_open(void) {
    zp_recording.header->flags |= ZP_RECORDING_MAPPINGS;
}

uint64_t zp_mappings_lock(void) {
    uint64_t mask = zp_block_signals();
    uint32_t seen = UNLOCKED;
    if (atomic_compare_exchange_strong(&state->lock, &seen, LOCKED)) return mask;
    while (atomic_exchange(&state->lock, CONTENDED) != UNLOCKED)
        zp_syscall(SYS_futex, &state->lock, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
    return mask;
}

void zp_mappings_unlock(uint64_t mask) {
    if (atomic_exchange(&state->lock, UNLOCKED) == CONTENDED)
        zp_syscall(SYS_futex, &state->lock, FUTEX_WAKE_PRIVATE, 1);
    zp_change_signal_mask(SIG_SETMASK, mask);
}

/* These also map memory where they were not called: in constructors, and on their own threads. */
static bool is_in_allocator_library(const void *code) {
    static const char *const libraries[] = {"libjemalloc", "libtcmalloc", "libmimalloc",
                                            "libtbbmalloc"};
    struct dl_find_object object;
    if (_dl_find_object((void *)code, &object) != 0 || !object.dlfo_link_map) return false;
    const char *name = zp_base_name(object.dlfo_link_map->l_name);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        if (zp_after_prefix(name, libraries[i])) return true;
    return false;
}

/* An exception may have left that call, so its frame must still be on the stack. */
static bool is_in_allocator_call(const zp_thread *thread) {
    if (!zp_is_recording(thread) || !thread->allocator_frame) return false;
    zp_walker walker = zp_walker_above(thread, __builtin_frame_address(0));
    for (int depth = 0; depth < MOST_ALLOCATOR_FRAMES; depth++) {
        if (walker.fp == thread->allocator_frame && zp_is_agent_code(walker.pc - 1)) return true;
        zp_step step = zp_walker_step(&walker, zp_rule_for(walker.pc));
        if (step == ZP_STEP_BROKEN) return true;
        if (step != ZP_STEP_DONE && step != ZP_STEP_GUESSED) break;
    }
    return false;
}

bool zp_mappings_watch(const void *caller) {
    return zp_process_stage_now() != ZP_PROCESS_STOPPED && !zp_is_dormant() &&
           !is_in_allocator_library(caller) && !is_in_allocator_call(zp_self);
}

static void count(zp_thread *thread, zp_extent extent, bool is_release) {
    uint64_t bytes = extent.end - extent.start;
    if (extent.kind == ZP_MAPPING_RESERVED) state->reserved_bytes += is_release ? -bytes : bytes;
    if (zp_peak_on_growth) zp_peak_on_growth(thread, NULL);
    zp_cell *cell = &zp_recording.cells[zp_own_cell(thread, extent.cell)];
    zp_peak_save(cell);
    zp_tally_add(is_release ? &cell->heap.released : &cell->heap.allocated, bytes);
}

/* For pages that have been counted. */
static void keep(zp_thread *thread, zp_extent extent) {
    if (extent.start == extent.end || zp_extents_add(&state->extents, extent)) return;
    count(thread, extent, true);
    zp_count_loss(ZP_LOSS_MAPPINGS_UNTRACKED);
}

static void add(zp_thread *thread, zp_extent extent) {
    count(thread, extent, false);
    keep(thread, extent);
}

/* `part` is a result of zp_mappings_find_locked. */
static void cut_out(zp_thread *thread, zp_extent part) {
    zp_extent below = part;
    zp_extents_find(&state->extents, part.start, part.end, &below);
    zp_extents_remove(&state->extents, below.start);
    zp_extent above = below;
    below.end = part.start;
    above.start = part.end;
    keep(thread, below);
    keep(thread, above);
    count(thread, part, true);
}

static void remove_up_to(zp_thread *thread, uintptr_t start, uintptr_t end, uint64_t serial) {
    for (zp_extent part; zp_mappings_find_locked(start, end, &part); start = part.end)
        if (part.serial <= serial) cut_out(thread, part);
}

static bool is_outside_main(zp_path_id path) {
    /* The program may have scribbled on the table, but a parent's id is below its child's. */
    while (path >= ZP_PATH_FIRST_FRAME && path < ZP_PATH_LIMIT &&
           zp_recording.paths[path].parent < path)
        path = zp_recording.paths[path].parent;
    return path == ZP_PATH_PROGRAM;
}

void zp_mappings_add(uintptr_t start, uintptr_t end, zp_mapping_kind kind) {
    zp_thread *thread = zp_thread_recording();
    if (!thread) return;
    zp_extent extent = {start, end, .kind = kind};
    if (!zp_is_paused()) extent.cell = zp_cell_here(thread, ZP_CELL_MAPPING, kind);
    extent.may_be_allocators =
        zp_program_allocator.is_hidden && is_outside_main(zp_recording.cells[extent.cell].path);
    uint64_t mask = zp_mappings_lock();
    extent.serial = ++state->serial;
    remove_up_to(thread, start, end, extent.serial);
    if (extent.cell) add(thread, extent);
    zp_mappings_unlock(mask);
}

uint64_t zp_mappings_serial(void) {
    return state->serial;
}

void zp_mappings_remove(uintptr_t start, uintptr_t end, uint64_t serial) {
    zp_thread *thread = serial ? zp_thread_recording() : NULL;
    if (!thread) return;
    uint64_t mask = zp_mappings_lock();
    remove_up_to(thread, start, end, serial);
    zp_mappings_unlock(mask);
}

void zp_mappings_protect(uintptr_t start, uintptr_t end, bool is_accessible) {
    bool may_matter = is_accessible ? state->reserved_bytes : state->serial;
    zp_thread *thread = may_matter ? zp_thread_recording() : NULL;
    if (!thread) return;
    uint64_t mask = zp_mappings_lock();
    for (zp_extent part; zp_mappings_find_locked(start, end, &part); start = part.end) {
        if (part.kind != (is_accessible ? ZP_MAPPING_RESERVED : ZP_MAPPING_ANONYMOUS)) continue;
        cut_out(thread, part);
        zp_cell key = zp_recording.cells[part.cell];
        key.detail = part.kind = is_accessible ? ZP_MAPPING_ANONYMOUS : ZP_MAPPING_RESERVED;
        part.cell = zp_cell_like(thread, &key);
        add(thread, part);
    }
    zp_mappings_unlock(mask);
}

bool zp_mappings_find_locked(uintptr_t start, uintptr_t end, zp_extent *found) {
    if (!zp_extents_find(&state->extents, start, end, found)) return false;
    found->start = zp_larger(found->start, start);
    found->end = zp_smaller(found->end, end);
    return true;
}

bool zp_mappings_find(uintptr_t start, uintptr_t end, zp_extent *found) {
    uint64_t mask = zp_mappings_lock();
    bool is_found = zp_mappings_find_locked(start, end, found);
    zp_mappings_unlock(mask);
    return is_found;
}
