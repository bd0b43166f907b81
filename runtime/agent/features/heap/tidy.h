/* A run that plans heap snapshots is *tidy*: it clears memory in which old pointers would make
 * leaked blocks look reachable. A new block still holds the contents of those freed before it, and
 * the stack holds what the allocator's and the agent's frames left. No correct program reads
 * either. */
#ifndef ZP_AGENT_TIDY_H
#define ZP_AGENT_TIDY_H

#include "base/system.h"
#include "machine/stacks.h"

ZP_INTERNAL bool zp_heap_is_tidy;

/* Not for a block from realloc, which may have kept more than the size that was asked for. */
void zp_tidy_block(void *block, size_t size_bytes);

#endif
