#include "core/process/thread.h"

#include "base/memory.h"

#define SLOT_LIMIT UINT16_MAX

ZP_THREAD_LOCAL zp_thread *zp_self;
ZP_THREAD_LOCAL zp_thread_local_facts zp_local;

/* These outlive a fork, so that the child uses the same slots again. */
static _Atomic(zp_thread *) slots[SLOT_LIMIT + 1];
static _Atomic uint32_t slot_count;

bool zp_thread_add_part(zp_thread_part *part, size_t size_bytes) {
    static size_t used_bytes = _Alignof(max_align_t);
    if (*part) return true; /* from an earlier start */
    *part = (zp_thread_part)used_bytes;
    used_bytes += zp_round_up(size_bytes, _Alignof(max_align_t));
    return used_bytes <= ZP_THREAD_PARTS_BYTES;
}

uint32_t zp_thread_slot_count(void) {
    return slot_count < SLOT_LIMIT ? slot_count : SLOT_LIMIT;
}

zp_thread *zp_thread_in_slot(uint32_t slot) {
    return slots[slot];
}

const zp_thread *zp_thread_with_tid(uint32_t tid) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = slots[slot];
        if (thread && thread->tid == tid && thread->state != ZP_SLOT_FREE) return thread;
    }
    return NULL;
}

zp_thread *zp_thread_add_slot(void) {
    zp_thread *thread =
        slot_count < SLOT_LIMIT ? zp_memory_map(sizeof *thread, ZP_WIPED_ON_FORK) : NULL;
    uint32_t slot = thread ? ++slot_count : UINT32_MAX;
    if (slot > SLOT_LIMIT) return NULL;
    thread->slot = (uint16_t)slot;
    thread->state = ZP_SLOT_TAKEN;
    slots[slot] = thread;
    return thread;
}
