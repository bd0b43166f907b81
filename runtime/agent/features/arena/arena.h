/* The blocks of a program's own allocators, as zprof.h reports them.
 *
 * Such a block counts like any other. If it lies in a chunk from malloc, the chunk lends it those
 * bytes while it lives, so that live and peak bytes count each byte once. All is signal-safe and
 * leaves errno alone. */
#ifndef ZP_AGENT_ARENA_H
#define ZP_AGENT_ARENA_H

#include "base/system.h"

bool zp_arenas_start(void);

void zp_arena_alloc(const void *arena, const void *block, size_t size_bytes, const char *type);
void zp_arena_free(const void *arena, const void *block);
void zp_arena_reset(const void *arena);

#endif
