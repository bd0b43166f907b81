#include "features/snapshot/resizes.h"

#include "base/memory.h"
#include "core/process/thread.h"
#include "features/snapshot/blocks.h"
#include "features/snapshot/pages.h"
#include "libc/arenas.h"

/* The allocator's frames take less than this, even with a signal handler's below them. */
#define FRAMES_BYTES ((size_t)64 << 10)

typedef struct {
    uintptr_t address;
    const zp_thread *slot;
} place;

typedef struct {
    const zp_thread *slot;
    zp_scan_list places;
} search;

static bool could_be_heap(uintptr_t start, uintptr_t end) {
    do {
        const zp_scan_region *region = zp_region_at(start);
        if (!region || !region->is_anonymous || !region->is_data || zp_memory_holds(start))
            return false;
        start = region->range.end;
    } while (start < end);
    return true;
}

static bool has_room(const zp_thread *slot, uintptr_t address) {
    uint64_t size_bytes = slot->resize.kept_bytes;
    return (address < slot->stack_low || address >= slot->stack_high) &&
           could_be_heap(address, address + size_bytes) && zp_blocks_have_room(address, size_bytes);
}

static void try_place(search *self, uintptr_t pointer) {
    uintptr_t address = zp_data_address(pointer);
    if (has_room(self->slot, address))
        *(place *)zp_scan_list_add(&self->places, sizeof(place)) = (place){address, self->slot};
}

static void try_words(zp_range words, void *context) {
    for (uintptr_t at = zp_round_up(words.start, sizeof at); at < words.end; at += sizeof at) {
        uintptr_t word = *(const uintptr_t *)at;
        if (word % sizeof word) continue;
        try_place(context, word);
        try_place(context, word + ZP_GLIBC_CHUNK_HEADER_BYTES);
    }
}

/* The block is in the shadow at the very start of the call, and at its very end. */
static bool is_in_shadow(const zp_thread *slot) {
    const zp_snapshot_block *block = zp_block_starting_at(zp_data_address(slot->resize.address));
    return block && (block->cell == slot->resize.cell || !slot->resize.frame);
}

static void find_places(search *self, const zp_stopped_thread *thread) {
    uintptr_t frame = self->slot->resize.frame;
    try_place(self, self->slot->resize.address);
    if (!frame) return;
    const uintptr_t *registers = thread->registers;
    try_words((zp_range){(uintptr_t)registers, (uintptr_t)(registers + thread->register_count)},
              self);
    bool is_same_stack = frame - thread->sp < FRAMES_BYTES;
    zp_pages_visit((zp_range){is_same_stack ? thread->sp : frame - FRAMES_BYTES, frame}, try_words,
                   self);
    if (!is_same_stack)
        zp_pages_visit((zp_range){thread->sp, thread->sp + FRAMES_BYTES}, try_words, self);
}

static void add_blocks(const place *places, size_t count) {
    const zp_thread *placed = NULL;
    for (const place *at = places; at < places + count; at++) {
        const zp_thread *slot = at->slot;
        if (slot == placed || is_in_shadow(slot) || !has_room(slot, at->address)) continue;
        zp_blocks_insert(
            (zp_snapshot_block){at->address, slot->resize.cell, slot->resize.kept_bytes});
        placed = slot;
    }
}

static zp_scan_list merge(place *places, size_t count) {
    zp_scan_list ranges = {0};
    zp_range *last = NULL;
    zp_sort_by_address(places, count);
    for (const place *at = places; at < places + count; at++) {
        if (!last || at->address > last->end) {
            last = zp_scan_list_add(&ranges, sizeof *last);
            last->start = at->address;
        }
        last->end = zp_larger(last->end, at->address + at->slot->resize.kept_bytes);
    }
    return ranges;
}

zp_scan_list zp_resizes_collect(const zp_world *world) {
    search self = {0};
    for (const zp_stopped_thread *thread = world->threads; thread < world->threads + world->count;
         thread++) {
        self.slot = thread->sp ? zp_thread_with_tid(thread->tid) : NULL;
        if (self.slot && self.slot->resize.address) find_places(&self, thread);
    }
    add_blocks(self.places.items, self.places.count);
    return merge(self.places.items, self.places.count);
}
