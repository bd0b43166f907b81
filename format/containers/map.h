/* Two hash tables with open addressing. Both are empty when all zero, and neither removes.
 *
 * A zp_map takes a 64-bit key to a 32-bit value. A zp_index finds entries of the caller's own
 * array by a key of any shape, and stores only their ids. */
#ifndef ZP_CONTAINERS_MAP_H
#define ZP_CONTAINERS_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

uint64_t zp_hash_bytes(const void *bytes, size_t size);

static inline uint64_t zp_hash_text(const char *text) {
    return zp_hash_bytes(text, strlen(text));
}

static inline uint64_t zp_key_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

typedef struct {
    struct zp_map_slot *slots;
    size_t count, capacity;
} zp_map;

/* Returns the key's value, or 0 if it has none. */
uint32_t zp_map_get(const zp_map *map, uint64_t key);
/* Returns the place of the key's value, which is 0 for a new key. It lasts until the next call. */
uint32_t *zp_map_at(zp_map *map, uint64_t key);
void zp_map_free(zp_map *map);

typedef struct {
    struct zp_index_slot *slots;
    size_t count, capacity;
} zp_index;

/* Says whether entry `id` has the key that `wanted` describes. */
typedef bool zp_index_match(const void *wanted, uint32_t id);

/* Returns the id of the entry that matches, or 0. */
uint32_t zp_index_find(const zp_index *index, uint64_t hash, zp_index_match *match,
                       const void *wanted);
/* Starts fetching the memory that a later search for `hash` will read. */
void zp_index_prefetch(const zp_index *index, uint64_t hash);
/* `id` is not 0. */
void zp_index_add(zp_index *index, uint64_t hash, uint32_t id);
void zp_index_free(zp_index *index);

#endif
