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
} zp_live_blocks;

zp_live_blocks zp_blocks_collect(void);

/* Finds the block of each address, or ZP_NO_BLOCK. Many at once, so that their cache misses
 * overlap. The addresses are within the blocks' span. */
void zp_blocks_find(const uintptr_t *addresses, uint32_t *found, size_t count);

bool zp_is_in_block(uintptr_t address);

/* The first block that ends after `address`, or their count. */
size_t zp_block_from(uintptr_t address);

#endif
