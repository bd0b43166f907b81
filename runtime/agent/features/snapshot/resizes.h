/* The blocks that were in realloc when their threads stopped (features/heap/resize.h).
 *
 * Such a block's contents are at its old address, or at a new one that so far only the allocator
 * knows. That one is in the thread's registers or in the allocator's frames. So each address there
 * that has room for the contents, outside every live block, is taken for a *place* of the block.
 * All places are roots. A wrong one can hide a leak from this snapshot, but cannot invent one. */
#ifndef ZP_AGENT_SNAPSHOT_RESIZES_H
#define ZP_AGENT_SNAPSHOT_RESIZES_H

#include "features/snapshot/scanner.h"

/* Call between zp_blocks_collect and zp_blocks_index. Adds each such block at its first place that
 * is free, and returns the places as zp_range, apart and in order. */
zp_scan_list zp_resizes_collect(const zp_world *world);

#endif
