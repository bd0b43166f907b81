/* A block leaves the shadow before it goes to realloc, since another thread may get its address at
 * any moment after that. Meanwhile the thread's slot tells a snapshot of it. A snapshot may stop
 * the thread between any two of these stores, so their order matters. */
#ifndef ZP_AGENT_RESIZE_H
#define ZP_AGENT_RESIZE_H

#include "features/heap/shadow.h"

/* Takes the block at `address` from the shadow. If there is one, zp_resize_end must follow. */
ZP_INLINE zp_block zp_resize_begin(zp_thread *thread, uintptr_t address, size_t new_size_bytes) {
    zp_block old = zp_shadow_get(thread, address);
    if (!old.cell) return old;
    thread->resize.cell = old.cell;
    thread->resize.kept_bytes = zp_smaller(old.size_bytes, new_size_bytes);
    thread->resize.frame = (uintptr_t)__builtin_frame_address(0);
    thread->resize.address = address;
    atomic_signal_fence(memory_order_seq_cst);
    return zp_shadow_take(thread, address);
}

/* The allocator has returned `block`, which is not NULL. */
ZP_INLINE void zp_resize_arrive(zp_thread *thread, const void *block) {
    thread->resize.address = (uintptr_t)block;
    thread->resize.frame = 0;
    atomic_signal_fence(memory_order_seq_cst);
}

/* The old block or the new one is in the shadow, or neither is live. */
ZP_INLINE void zp_resize_end(zp_thread *thread) {
    atomic_signal_fence(memory_order_seq_cst);
    thread->resize.address = 0;
}

#endif
