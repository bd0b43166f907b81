/* The live blocks in order of address, and the way from any address to the block that holds it.
 *
 * An index has an entry for each 256 bytes near the start of a block: the first block that reaches
 * into them. Further into a large block it has none, and the large blocks are searched. */
#ifndef ZP_AGENT_SNAPSHOT_BLOCKS_H
#define ZP_AGENT_SNAPSHOT_BLOCKS_H

#include "features/snapshot/scanner.h"

#define ZP_NO_BLOCK UINT32_MAX

typedef struct {
    const zp_snapshot_block *items;
    size_t count;
    uintptr_t low, span_bytes; /* around all blocks; `low` points into none */
    bool has_empty_arrays;
} zp_live_blocks;

/* Call first, while the recording is still mapped. */
void zp_blocks_note_array_cells(void);

void zp_blocks_collect(void);

/* Whether a block of that size would overlap no other. */
bool zp_blocks_have_room(uintptr_t address, uint64_t size_bytes);
void zp_blocks_insert(zp_snapshot_block block);
/* Returns NULL if none does. */
const zp_snapshot_block *zp_block_starting_at(uintptr_t address);

/* Call after the last insertion, and before the next three. */
zp_live_blocks zp_blocks_index(void);

/* Finds the block of each address, or ZP_NO_BLOCK. Many at once, so that their cache misses
 * overlap. The addresses are within the blocks' span. */
void zp_blocks_find(const uintptr_t *addresses, uint32_t *found, size_t count);

/* For a class with a destructor, `new T[0]` allocates only a count, and returns the address just
 * past the block. Returns such a block that ends at `address`, or ZP_NO_BLOCK. */
uint32_t zp_empty_array_at(uintptr_t address);

bool zp_is_in_block(uintptr_t address);

/* The first block that ends after `address`, or their count. */
size_t zp_block_from(uintptr_t address);

#endif
