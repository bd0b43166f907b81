/* The live blocks: a direct map from a block's address to its cell and size.
 *
 * Each granule of the address space has one word, so it needs no lock and has the heap's own
 * locality. A granule is 32 bytes under glibc and 8 under other allocators. A block that shares its
 * granule with another, or is too large for the word, goes to a hash table.
 *
 *   word = size << 26 | (address % 32) << 21 | cell */
#ifndef ZP_AGENT_SHADOW_H
#define ZP_AGENT_SHADOW_H

#include "core/process/thread.h"
#include "core/record/recording.h"
#include "features/heap/block_table.h"
#include "libc/arenas.h"

#define ZP_REGION_BITS 26
#define ZP_REGION_COUNT ((size_t)1 << (ZP_ADDRESS_BITS - ZP_REGION_BITS))
#define ZP_SHADOW_SIZE_SHIFT (ZP_CELL_ID_BITS + 5)

typedef struct {
    _Atomic(uint64_t *) *regions; /* the words of each 64 MB, mapped when first needed */
    unsigned granule_bits;
    zp_block_table *overflow;
} zp_shadow_map;

ZP_INTERNAL zp_shadow_map zp_shadow;

bool zp_shadow_start(unsigned granule_bits);

/* Returns NULL if no block has been near the address. */
ZP_INLINE uint64_t *zp_shadow_word_by(uintptr_t address, unsigned granule_bits) {
    size_t index = address >> ZP_REGION_BITS;
    if (unlikely(index >= ZP_REGION_COUNT)) return NULL;
    uint64_t *words = atomic_load_explicit(&zp_shadow.regions[index], memory_order_acquire);
    if (unlikely(!words)) return NULL;
    return &words[(address & (((uintptr_t)1 << ZP_REGION_BITS) - 1)) >> granule_bits];
}

ZP_INLINE uint64_t *zp_shadow_word(uintptr_t address) {
    return zp_shadow_word_by(address, zp_shadow.granule_bits);
}

ZP_INLINE bool zp_shadow_fits(uint64_t size_bytes) {
    return size_bytes >> (64 - ZP_SHADOW_SIZE_SHIFT) == 0;
}

ZP_INLINE uint64_t zp_shadow_pack(uintptr_t address, zp_block block) {
    return block.size_bytes << ZP_SHADOW_SIZE_SHIFT | address % 32 << ZP_CELL_ID_BITS | block.cell;
}

ZP_INLINE zp_block zp_shadow_unpack(uint64_t word) {
    return (zp_block){word % ZP_CELL_LIMIT, word >> ZP_SHADOW_SIZE_SHIFT};
}

/* The address of the block whose word stands for the granule at `granule`. */
ZP_INLINE uintptr_t zp_shadow_address(uint64_t word, uintptr_t granule) {
    return granule - granule % 32 + (word >> ZP_CELL_ID_BITS) % 32;
}

ZP_INLINE bool zp_shadow_word_holds(uint64_t word, uintptr_t address) {
    return word && ((word >> ZP_CELL_ID_BITS) ^ address) % 32 == 0;
}

/* Returns false if there is no memory. `*replaced` is a block that was still at the address. */
bool zp_shadow_put(zp_thread *thread, uintptr_t address, zp_block block, zp_block *replaced);

zp_block zp_shadow_get(zp_thread *thread, uintptr_t address);
zp_block zp_shadow_take(zp_thread *thread, uintptr_t address);

#endif
