/* Finds the heap block that an address lies in. */
#ifndef ZP_AGENT_CHUNKS_H
#define ZP_AGENT_CHUNKS_H

#include "base/system.h"

#define ZP_CHUNK_CACHE_ENTRIES 16384

/* By page: the start of a chunk, or the page's own address + 1 if it is in none. Starts as zero. */
typedef struct {
    _Atomic uintptr_t entries[ZP_CHUNK_CACHE_ENTRIES];
} zp_chunk_cache;

/* The cell of the live block that holds the whole range, or 0. Signal-safe. */
uint32_t zp_chunk_around(zp_chunk_cache *cache, uintptr_t address, size_t size_bytes);

#endif
