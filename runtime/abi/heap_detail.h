/* The `detail` of a heap cell: all that its blocks share beside their path.
 *
 *   an allocator's blocks   size class << 12 | growth << 10 | ZP_HEAP_LENT | ZP_HEAP_RESIZED | id
 *   an arena's blocks       the name of their type << 10 | (ZP_HEAP_ARENA - size class)
 *
 * The detail is part of the key by which an event finds its cell. So each size class has a cell of
 * its own, and counting by size touches no more memory than counting by path does. */
#ifndef ZP_ABI_HEAP_DETAIL_H
#define ZP_ABI_HEAP_DETAIL_H

#include <stdbool.h>
#include <stdint.h>

/* The blocks came from a reallocation of a block that had been counted. */
#define ZP_HEAP_RESIZED 0x100
/* The cell counts bytes that the blocks of its key have lent to an arena's blocks. */
#define ZP_HEAP_LENT 0x200
#define ZP_HEAP_GROWTH_SHIFT 10
#define ZP_HEAP_CLASS_SHIFT 12

#define ZP_HEAP_ARENA 0xff
#define ZP_HEAP_TYPE_SHIFT 10
#define ZP_HEAP_TYPE_LIMIT (1u << 14)

/* Class N holds the sizes up to 2^(N-1) that no lower class holds. Class 0 is for unknown sizes,
 * and the last is for empty blocks. */
#define ZP_SIZE_CLASS_COUNT 64

static inline __attribute__((always_inline)) uint32_t zp_size_class(uint64_t size_bytes) {
    return 63 ^ (uint32_t)__builtin_clzll(4 * size_bytes - 1);
}

/* What a reallocation did to its block. */
typedef enum {
    ZP_GROWTH_NONE,
    ZP_GROWTH_FIRST,
    ZP_GROWTH_INTO_CLASS, /* it had grown before, and now came from a lower size class */
    ZP_GROWTH_WITHIN_CLASS,
} zp_growth;

/* `detail` is a zp_allocator, perhaps with the bits of zp_detail_of_resize. */
static inline __attribute__((always_inline)) uint32_t zp_detail_with_size(uint32_t detail,
                                                                          uint64_t size_bytes) {
    return detail | zp_size_class(size_bytes) << ZP_HEAP_CLASS_SHIFT;
}

static inline uint32_t zp_detail_of_arena(uint32_t type_name, uint64_t size_bytes) {
    return (type_name < ZP_HEAP_TYPE_LIMIT ? type_name << ZP_HEAP_TYPE_SHIFT : 0) |
           (ZP_HEAP_ARENA - zp_size_class(size_bytes));
}

/* An arena's is above every zp_allocator. */
static inline uint32_t zp_allocator_in(uint32_t detail) {
    return detail % ZP_HEAP_RESIZED;
}

static inline bool zp_detail_is_arena(uint32_t detail) {
    return zp_allocator_in(detail) > ZP_HEAP_ARENA - ZP_SIZE_CLASS_COUNT;
}

static inline uint32_t zp_size_class_in(uint32_t detail) {
    return zp_detail_is_arena(detail) ? ZP_HEAP_ARENA - zp_allocator_in(detail)
                                      : (detail >> ZP_HEAP_CLASS_SHIFT) % ZP_SIZE_CLASS_COUNT;
}

static inline zp_growth zp_growth_in(uint32_t detail) {
    return zp_detail_is_arena(detail) ? ZP_GROWTH_NONE : detail >> ZP_HEAP_GROWTH_SHIFT & 3;
}

/* `old_detail` is that of the cell which counted the old block. */
static inline uint32_t zp_detail_of_resize(uint32_t old_detail, uint64_t old_bytes,
                                           uint64_t new_bytes) {
    if (new_bytes <= old_bytes) return ZP_HEAP_RESIZED;
    bool stays = zp_size_class(old_bytes) == zp_size_class(new_bytes);
    zp_growth growth = !zp_growth_in(old_detail) ? ZP_GROWTH_FIRST
                       : stays                   ? ZP_GROWTH_WITHIN_CLASS
                                                 : ZP_GROWTH_INTO_CLASS;
    return ZP_HEAP_RESIZED | (uint32_t)growth << ZP_HEAP_GROWTH_SHIFT;
}

#endif
