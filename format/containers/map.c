/* Linear probing in tables whose size is a power of two, kept at most three quarters full. */
#include "containers/map.h"

#include "containers/array.h"

#include <stdlib.h>
#include <string.h>

struct zp_map_slot {
    uint64_t key;
    uint32_t value;
    bool used;
};

struct zp_index_slot {
    uint32_t hash;
    uint32_t id;
};

static uint64_t mix(uint64_t value) {
    __uint128_t product = (__uint128_t)(value ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t zp_hash_bytes(const void *bytes, size_t size) {
    const char *next = bytes;
    uint64_t hash = mix(size), word = 0;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = mix(hash ^ word);
    }
    for (word = 0; size > 0; size--) word = word << 8 | (unsigned char)*next++;
    return mix(hash ^ word);
}

static bool is_crowded(size_t count, size_t capacity) {
    return count * 4 >= capacity * 3;
}

static size_t grown(size_t capacity) {
    return capacity ? capacity * 2 : 16;
}

static struct zp_map_slot *map_slot(const zp_map *map, uint64_t key) {
    size_t mask = map->capacity - 1, at = mix(key) & mask;
    while (map->slots[at].used && map->slots[at].key != key) at = (at + 1) & mask;
    return &map->slots[at];
}

uint32_t zp_map_get(const zp_map *map, uint64_t key) {
    return map->count ? map_slot(map, key)->value : 0;
}

uint32_t *zp_map_at(zp_map *map, uint64_t key) {
    if (is_crowded(map->count, map->capacity)) {
        zp_map old = *map;
        map->capacity = grown(old.capacity);
        map->slots = zp_allocate(map->capacity, sizeof *map->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].used) *map_slot(map, old.slots[i].key) = old.slots[i];
        free(old.slots);
    }
    struct zp_map_slot *slot = map_slot(map, key);
    map->count += !slot->used;
    slot->used = true;
    slot->key = key;
    return &slot->value;
}

void zp_map_free(zp_map *map) {
    free(map->slots);
    *map = (zp_map){0};
}

uint32_t zp_index_find(const zp_index *index, uint64_t hash, zp_index_match *match,
                       const void *wanted) {
    if (!index->count) return 0;
    size_t mask = index->capacity - 1;
    for (size_t at = (uint32_t)hash & mask; index->slots[at].id; at = (at + 1) & mask) {
        struct zp_index_slot slot = index->slots[at];
        if (slot.hash == (uint32_t)hash && match(wanted, slot.id)) return slot.id;
    }
    return 0;
}

void zp_index_prefetch(const zp_index *index, uint64_t hash) {
    if (index->count) __builtin_prefetch(&index->slots[(uint32_t)hash & (index->capacity - 1)]);
}

static void index_place(zp_index *index, struct zp_index_slot slot) {
    size_t mask = index->capacity - 1, at = slot.hash & mask;
    while (index->slots[at].id) at = (at + 1) & mask;
    index->slots[at] = slot;
}

void zp_index_add(zp_index *index, uint64_t hash, uint32_t id) {
    if (is_crowded(index->count, index->capacity)) {
        zp_index old = *index;
        index->capacity = grown(old.capacity);
        index->slots = zp_allocate(index->capacity, sizeof *index->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].id) index_place(index, old.slots[i]);
        free(old.slots);
    }
    index_place(index, (struct zp_index_slot){(uint32_t)hash, id});
    index->count++;
}

void zp_index_free(zp_index *index) {
    free(index->slots);
    *index = (zp_index){0};
}
