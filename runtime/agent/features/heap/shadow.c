#include "features/heap/shadow.h"

#include "base/memory.h"

#define GRANULE_BYTES (1 << ZP_GRANULE_BITS)
#define FORM_SHIFT 62
#define HALF_BITS 31
#define LANE_BITS 15
#define LANE_BYTES (GRANULE_BYTES / ZP_BLOCKS_PER_GRANULE)
#define KIND_PROBE_LIMIT 32

enum { FORM_HALVES = 2, FORM_LANES = 3 };

zp_shadow_map zp_shadow;

/* A *kind* is a cell and a size: size << ZP_CELL_ID_BITS | cell. Its number is its place here. */
static _Atomic uint32_t *kinds;

bool zp_shadow_start(void) {
    zp_shadow.overflow = zp_memory_map(sizeof *zp_shadow.overflow, ZP_WIPED_ON_FORK);
    kinds = zp_memory_map(sizeof *kinds << LANE_BITS, ZP_WIPED_ON_FORK);
    /* A child keeps the regions, and finds their words zero. */
    zp_shadow.regions = zp_memory_map(ZP_REGION_COUNT * sizeof(uint64_t *), ZP_KEPT_ON_FORK);
    return zp_shadow.overflow && kinds && zp_shadow.regions;
}

/* The loser of a race leaves its mapping untouched, which costs no memory. */
static void map_region(uintptr_t address) {
    size_t index = address >> ZP_REGION_BITS;
    if (index >= ZP_REGION_COUNT) return;
    uint64_t *none = NULL;
    uint64_t *words =
        zp_memory_map(sizeof *words << (ZP_REGION_BITS - ZP_GRANULE_BITS), ZP_WIPED_ON_FORK);
    atomic_compare_exchange_strong(&zp_shadow.regions[index], &none, words);
}

/* Returns 0 if the block is too large or there is no room. */
static uint64_t kind_number(zp_block block) {
    if (block.size_bytes >> (32 - ZP_CELL_ID_BITS)) return 0;
    uint32_t kind = (uint32_t)block.size_bytes << ZP_CELL_ID_BITS | block.cell;
    for (uint64_t step = 0; step < KIND_PROBE_LIMIT; step++) {
        uint64_t number = 1 + ((zp_mix(0, kind) >> 32) + step) % ((1 << LANE_BITS) - 1);
        uint32_t seen = kinds[number];
        if (!seen && atomic_compare_exchange_strong(&kinds[number], &seen, kind)) return number;
        if (seen == kind) return number;
    }
    return 0;
}

static uintptr_t granule_of(uintptr_t address) {
    return address - address % GRANULE_BYTES;
}

static zp_block_entry entry_of(uint64_t packed, uintptr_t granule) {
    return (zp_block_entry){granule + (packed >> ZP_CELL_ID_BITS) % GRANULE_BYTES,
                            zp_shadow_unpack(packed)};
}

size_t zp_shadow_blocks_in(uint64_t word, uintptr_t granule,
                           zp_block_entry blocks[ZP_BLOCKS_PER_GRANULE]) {
    size_t count = 0;
    if (word >> FORM_SHIFT == FORM_LANES) {
        for (size_t lane = 0; lane < ZP_BLOCKS_PER_GRANULE; lane++, word >>= LANE_BITS) {
            uint32_t kind = kinds[word % (1 << LANE_BITS)];
            if (kind)
                blocks[count++] = (zp_block_entry){granule + lane * LANE_BYTES,
                                                   {kind % ZP_CELL_LIMIT, kind >> ZP_CELL_ID_BITS}};
        }
    } else if (word >> FORM_SHIFT == FORM_HALVES) {
        for (; count < 2; word >>= HALF_BITS)
            blocks[count++] = entry_of(word % (UINT64_C(1) << HALF_BITS), granule);
    } else if (word) {
        blocks[count++] = entry_of(word, granule);
    }
    return count;
}

/* Returns false if the blocks fit no form. Fewer blocks than fitted before always do. */
static bool make_word(const zp_block_entry *blocks, size_t count, uint64_t *word) {
    *word = count ? zp_shadow_pack(blocks[0].address, blocks[0].block) : 0;
    if (count < 2) return true;
    uint64_t second = zp_shadow_pack(blocks[1].address, blocks[1].block);
    if (count == 2 && (*word | second) >> HALF_BITS == 0) {
        *word |= (uint64_t)FORM_HALVES << FORM_SHIFT | second << HALF_BITS;
        return true;
    }
    *word = (uint64_t)FORM_LANES << FORM_SHIFT;
    for (size_t i = 0; i < count; i++) {
        uint64_t number = blocks[i].address % LANE_BYTES ? 0 : kind_number(blocks[i].block);
        if (!number) return false;
        *word |= number << blocks[i].address % GRANULE_BYTES / LANE_BYTES * LANE_BITS;
    }
    return true;
}

/* Gives `address` the block `added`, or none if that has no cell. `*removed` is what it had. Other
 * threads may be changing their own blocks in the same word. */
static bool change_shared_word(uint64_t *word, uintptr_t address, zp_block added,
                               zp_block *removed) {
    uint64_t before = *word, after;
    do {
        zp_block_entry old[ZP_BLOCKS_PER_GRANULE], kept[ZP_BLOCKS_PER_GRANULE + 1];
        size_t old_count = zp_shadow_blocks_in(before, granule_of(address), old);
        size_t count = 0, i = 0;
        for (; i < old_count && old[i].address < address; i++) kept[count++] = old[i];
        *removed = i < old_count && old[i].address == address ? old[i++].block : (zp_block){0};
        if (added.cell) kept[count++] = (zp_block_entry){address, added};
        for (; i < old_count; i++) kept[count++] = old[i];
        if (!make_word(kept, count, &after)) return false;
    } while (after != before &&
             !atomic_compare_exchange_weak((_Atomic uint64_t *)word, &before, after));
    return true;
}

/* The same, but quicker where no other block is in the granule. */
ZP_INLINE bool change_word(uint64_t *word, uintptr_t address, zp_block added, zp_block *removed) {
    uint64_t before = *word;
    bool is_alone =
        !before || (before >> 63 == 0 && entry_of(before, granule_of(address)).address == address);
    *removed = zp_shadow_unpack(before);
    return (is_alone &&
            atomic_compare_exchange_strong((_Atomic uint64_t *)word, &before,
                                           added.cell ? zp_shadow_pack(address, added) : 0)) ||
           change_shared_word(word, address, added, removed);
}

bool zp_shadow_put_aside(zp_thread *thread, uintptr_t address, zp_block block) {
    if (!zp_thread_lock(thread)) return false;
    zp_block none;
    bool is_stored = zp_block_table_put(zp_shadow.overflow, address, block, &none);
    zp_thread_unlock(thread);
    return is_stored;
}

bool zp_shadow_put(zp_thread *thread, uintptr_t address, zp_block block, zp_block *replaced) {
    if (!zp_shadow_word(address)) map_region(address);
    uint64_t *word = zp_shadow_word(address);
    if (word && zp_shadow_fits(block.size_bytes) && change_word(word, address, block, replaced))
        return true;
    *replaced = zp_shadow_take(thread, address);
    return zp_shadow_put_aside(thread, address, block);
}

zp_block zp_shadow_get(zp_thread *thread, uintptr_t address) {
    const uint64_t *word = zp_shadow_word(address);
    zp_block_entry blocks[ZP_BLOCKS_PER_GRANULE];
    for (size_t i = word ? zp_shadow_blocks_in(*word, granule_of(address), blocks) : 0; i--;)
        if (blocks[i].address == address) return blocks[i].block;
    if (!zp_shadow.overflow->count || !zp_thread_lock(thread)) return (zp_block){0};
    zp_block block = zp_block_table_get(zp_shadow.overflow, address);
    zp_thread_unlock(thread);
    return block;
}

zp_block zp_shadow_take(zp_thread *thread, uintptr_t address) {
    uint64_t *word = zp_shadow_word(address);
    zp_block block = {0};
    if (word && *word) change_word(word, address, (zp_block){0}, &block);
    if (!block.cell && zp_shadow.overflow->count && zp_thread_lock(thread)) {
        block = zp_block_table_take(zp_shadow.overflow, address);
        zp_thread_unlock(thread);
    }
    return block;
}
