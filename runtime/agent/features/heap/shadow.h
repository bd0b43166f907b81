/* The live blocks: a direct map from a block's address to its cell and size.
 *
 * Each *granule* of 32 bytes has one word, so the map needs no lock, has the heap's own locality,
 * and takes a quarter of the heap's size. glibc starts at most one block in a granule. Other
 * allocators pack small blocks closer, so a word has three forms, told apart by its top bits:
 *
 *   0   one block          size << 26 | (address % 32) << 21 | cell
 *   10  two small blocks   31 bits each, in that same form
 *   11  up to four         15 bits for each 8 bytes: the number of a (cell, size) pair, or 0
 *
 * A block that fits none of them goes to a hash table. */
#ifndef ZP_AGENT_SHADOW_H
#define ZP_AGENT_SHADOW_H

#include "core/process/thread.h"
#include "core/record/recording.h"
#include "features/heap/block_table.h"
#include "libc/arenas.h"

#define ZP_GRANULE_BITS ZP_GLIBC_GRANULE_BITS
#define ZP_BLOCKS_PER_GRANULE 4
#define ZP_REGION_BITS 26
#define ZP_REGION_COUNT ((size_t)1 << (ZP_ADDRESS_BITS - ZP_REGION_BITS))
#define ZP_SHADOW_SIZE_SHIFT (ZP_CELL_ID_BITS + ZP_GRANULE_BITS)

typedef struct {
    _Atomic(uint64_t *) *regions; /* the words of each 64 MB, mapped when first needed */
    zp_block_table *overflow;
} zp_shadow_map;

ZP_INTERNAL zp_shadow_map zp_shadow;

bool zp_shadow_start(void);

/* Returns NULL if no block has been near the address. */
ZP_INLINE uint64_t *zp_shadow_word(uintptr_t address) {
    size_t index = address >> ZP_REGION_BITS;
    if (unlikely(index >= ZP_REGION_COUNT)) return NULL;
    uint64_t *words = atomic_load_explicit(&zp_shadow.regions[index], memory_order_acquire);
    if (unlikely(!words)) return NULL;
    return &words[(address & (((uintptr_t)1 << ZP_REGION_BITS) - 1)) >> ZP_GRANULE_BITS];
}

ZP_INLINE bool zp_shadow_fits(uint64_t size_bytes) {
    return size_bytes >> (63 - ZP_SHADOW_SIZE_SHIFT) == 0;
}

/* These two are for the first form. */

ZP_INLINE uint64_t zp_shadow_pack(uintptr_t address, zp_block block) {
    return block.size_bytes << ZP_SHADOW_SIZE_SHIFT | address % 32 << ZP_CELL_ID_BITS | block.cell;
}

ZP_INLINE zp_block zp_shadow_unpack(uint64_t word) {
    return (zp_block){word % ZP_CELL_LIMIT, word >> ZP_SHADOW_SIZE_SHIFT};
}

/* Gives the blocks of the word for the granule at `granule`, in order, and returns their number. */
size_t zp_shadow_blocks_in(uint64_t word, uintptr_t granule,
                           zp_block_entry blocks[ZP_BLOCKS_PER_GRANULE]);

/* Returns false if there is no memory. `*replaced` is a block that was still at the address. */
bool zp_shadow_put(zp_thread *thread, uintptr_t address, zp_block block, zp_block *replaced);

/* Puts a block in the hash table, where the quick free does not look. */
bool zp_shadow_put_aside(zp_thread *thread, uintptr_t address, zp_block block);

zp_block zp_shadow_get(zp_thread *thread, uintptr_t address);
zp_block zp_shadow_take(zp_thread *thread, uintptr_t address);

#endif
