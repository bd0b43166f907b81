/* Serves allocations that come before the agent has started. An ifunc resolver can make one while
 * the loader has yet to relocate the agent, so this code uses no pointer and calls no library. */
#ifndef ZP_AGENT_EARLY_H
#define ZP_AGENT_EARLY_H

#include "base/system.h"

#define ZP_EARLY_ARENA_BYTES ((size_t)1 << 20)

ZP_INTERNAL char zp_early_arena[ZP_EARLY_ARENA_BYTES];

ZP_INLINE bool zp_is_early_block(const void *block) {
    return (uintptr_t)block - (uintptr_t)zp_early_arena < ZP_EARLY_ARENA_BYTES;
}

bool zp_has_early_blocks(void);

/* Returns zeroed memory, or NULL. `caller` is the hook's return address. */
void *zp_early_allocate(size_t size_bytes, size_t alignment, const void *caller);

/* Copies as much of an early block as fits, and frees it. */
void zp_early_move(void *block, void *destination, size_t size_bytes);

#endif
