/* Reads an allocator's arguments by the shape of its entry point. */
#ifndef ZP_AGENT_SHAPE_H
#define ZP_AGENT_SHAPE_H

#include "abi/allocators.h"
#include "base/system.h"

/* A replaced operator new may put a header before the block. Anything much larger is a pool. */
#define ZP_HEADER_ALLOWANCE_BYTES 512

/* Stands for every entry point: spare arguments are harmless in this ABI. */
typedef void *zp_entry_point(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

ZP_INLINE bool zp_shape_takes_block(zp_allocator_shape shape) {
    return shape == ZP_SHAPE_RESIZE || shape == ZP_SHAPE_RESIZE_COUNT || shape == ZP_SHAPE_RELEASE;
}

ZP_INLINE size_t zp_saturating_product(size_t count, size_t size_bytes) {
    size_t total_bytes;
    return __builtin_mul_overflow(count, size_bytes, &total_bytes) ? SIZE_MAX : total_bytes;
}

ZP_INLINE size_t zp_size_asked(zp_allocator_shape shape, const uintptr_t arguments[3]) {
    switch (shape) {
    case ZP_SHAPE_COUNT_SIZE:
        return zp_saturating_product(arguments[0], arguments[1]);
    case ZP_SHAPE_ALIGN_SIZE:
    case ZP_SHAPE_RESIZE:
        return arguments[1];
    case ZP_SHAPE_OUT_ALIGN_SIZE:
        return arguments[2];
    case ZP_SHAPE_RESIZE_COUNT:
        return zp_saturating_product(arguments[1], arguments[2]);
    default:
        return arguments[0];
    }
}

#endif
