#include "features/heap/shadow.h"

#include "base/memory.h"

zp_shadow_map zp_shadow;

bool zp_shadow_start(unsigned granule_bits) {
    zp_shadow.granule_bits = granule_bits;
    zp_shadow.overflow = zp_memory_map(sizeof *zp_shadow.overflow, ZP_WIPED_ON_FORK);
    /* A child keeps the regions, and finds their words zero. */
    zp_shadow.regions = zp_memory_map(ZP_REGION_COUNT * sizeof(uint64_t *), ZP_KEPT_ON_FORK);
    return zp_shadow.overflow && zp_shadow.regions;
}

/* The loser of a race leaves its mapping untouched, which costs no memory. */
static void map_region(uintptr_t address) {
    size_t index = address >> ZP_REGION_BITS;
    if (index >= ZP_REGION_COUNT) return;
    uint64_t *none = NULL;
    uint64_t *words =
        zp_memory_map(sizeof *words << (ZP_REGION_BITS - zp_shadow.granule_bits), ZP_WIPED_ON_FORK);
    atomic_compare_exchange_strong(&zp_shadow.regions[index], &none, words);
}

bool zp_shadow_put(zp_thread *thread, uintptr_t address, zp_block block, zp_block *replaced) {
    if (!zp_shadow_word(address)) map_region(address);
    *replaced = zp_shadow_take(thread, address);
    uint64_t *word = zp_shadow_word(address);
    if (word && !*word && zp_shadow_fits(block.size_bytes)) {
        *word = zp_shadow_pack(address, block);
        return true;
    }
    if (!zp_thread_lock(thread)) return false;
    zp_block none;
    bool stored = zp_block_table_put(zp_shadow.overflow, address, block, &none);
    zp_thread_unlock(thread);
    return stored;
}

zp_block zp_shadow_get(zp_thread *thread, uintptr_t address) {
    const uint64_t *word = zp_shadow_word(address);
    if (word && zp_shadow_word_holds(*word, address)) return zp_shadow_unpack(*word);
    if (!zp_shadow.overflow->count || !zp_thread_lock(thread)) return (zp_block){0};
    zp_block block = zp_block_table_get(zp_shadow.overflow, address);
    zp_thread_unlock(thread);
    return block;
}

zp_block zp_shadow_take(zp_thread *thread, uintptr_t address) {
    uint64_t *word = zp_shadow_word(address);
    zp_block block = {0};
    if (word && zp_shadow_word_holds(*word, address)) {
        block = zp_shadow_unpack(*word);
        *word = 0;
    } else if (zp_shadow.overflow->count && zp_thread_lock(thread)) {
        block = zp_block_table_take(zp_shadow.overflow, address);
        zp_thread_unlock(thread);
    }
    return block;
}
