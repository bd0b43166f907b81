/* A hash table from a block's address to its cell and size, for blocks that the shadow cannot hold.
 * One lock guards it, so the caller holds zp_thread_lock: a handler must not wait for its own
 * thread. A table starts as zero, and should lie in memory that a fork wipes. */
#ifndef ZP_AGENT_BLOCK_TABLE_H
#define ZP_AGENT_BLOCK_TABLE_H

#include "base/system.h"

typedef struct {
    uint32_t cell; /* 0 for no block */
    uint64_t size_bytes;
} zp_block;

typedef struct {
    uintptr_t address; /* 0 in an empty entry */
    zp_block block;
} zp_block_entry;

typedef struct {
    _Atomic bool is_locked;
    _Atomic size_t count;
    size_t capacity;
    zp_block_entry *entries;
} zp_block_table;

/* Returns false if there is no memory. `*replaced` is what the address held before. */
bool zp_block_table_put(zp_block_table *table, uintptr_t address, zp_block block,
                        zp_block *replaced);

zp_block zp_block_table_get(zp_block_table *table, uintptr_t address);

zp_block zp_block_table_take(zp_block_table *table, uintptr_t address);

#endif
