/* Light mode: the totals of allocations are exact, and only a sample of blocks gets a stack.
 *
 * Each thread draws the bytes until its next sample from an exponential distribution, so a block is
 * sampled with the chance p = 1 - exp(-size / mean), whatever came before it. It then counts as 1 /
 * p blocks, which makes every sum an unbiased estimate. Sampled blocks are kept in a hash table,
 * with a filter in front that nearly every other free passes with one load.
 *
 * A light process can be switched to exact for a while. The blocks of such a spell are in the
 * shadow and in ordinary cells, and are no part of the totals here. All is signal-safe. */
#ifndef ZP_AGENT_HEAP_LIGHT_H
#define ZP_AGENT_HEAP_LIGHT_H

#include "base/settings.h"
#include "core/cells/cells.h"
#include "features/heap/block_table.h"

#define ZP_SAMPLE_FILTER_BITS 20

/* Whether new blocks are sampled at this moment. */
ZP_INTERNAL _Atomic bool zp_is_sampling;
/* Whether there has been an exact spell, so that a free must also look in the shadow. */
ZP_INTERNAL _Atomic bool zp_has_been_exact;
/* The number of sampled blocks by address. Neighbours share a byte, so a small heap touches few. */
ZP_INTERNAL _Atomic uint8_t *zp_sample_filter;

ZP_INLINE _Atomic uint8_t *zp_sample_filter_at(uintptr_t address) {
    return &zp_sample_filter[address / 256 % (1 << ZP_SAMPLE_FILTER_BITS)];
}

/* Each of these three counts a block that is not sampled, or else does nothing and returns false.
 */

ZP_INLINE bool zp_lightly_allocating(const zp_thread *thread, size_t size_bytes) {
    zp_light_counters *totals = thread->light;
    /* Signed, since a signal handler may have taken the total past the mark. */
    int64_t left_bytes = (int64_t)(totals->sample_at_bytes - totals->allocated.bytes);
    if (unlikely(left_bytes < 0 || size_bytes > (uint64_t)left_bytes)) return false;
    zp_count_unsplit(&totals->allocated.count, size_bytes);
    return true;
}

ZP_INLINE bool zp_lightly_releasing(const zp_thread *thread, const void *block) {
    if (unlikely(atomic_load_explicit(zp_sample_filter_at((uintptr_t)block), memory_order_relaxed)))
        return false;
    if (block) zp_add_unsplit(&thread->light->frees, 1);
    return true;
}

ZP_INLINE bool zp_lightly_resizing(const zp_thread *thread, const void *block, size_t size_bytes) {
    if (unlikely(
            atomic_load_explicit(zp_sample_filter_at((uintptr_t)block), memory_order_relaxed) ||
            !size_bytes || !zp_lightly_allocating(thread, size_bytes)))
        return false;
    zp_add_unsplit(&thread->light->reallocs, block != NULL);
    return true;
}

bool zp_light_start(void);
void zp_light_open(void);
void zp_light_begin_thread(zp_thread *thread);

/* Counts any new block, and returns it. `detail` is as for zp_heap_allocated. */
void *zp_light_allocated(zp_thread *thread, void *block, size_t size_bytes, uint32_t detail);

/* Counts the free of any block that is not in the shadow. */
void zp_light_releasing(zp_thread *thread, const void *block);

/* What is kept across a call of an allocator, which may reach other hooks. */
typedef struct {
    zp_light_counters before;
    uintptr_t old_address; /* of the block that it resizes, unless that is in the shadow; or 0 */
    zp_block old_sample;
} zp_light_call;

void zp_light_begin_call(zp_thread *thread, zp_light_call *call, uintptr_t old_address);

/* Settles the old block. Returns true if it has also dealt with the new one, which may be NULL. */
bool zp_light_end_call(zp_thread *thread, const zp_light_call *call, void *block, size_t size_bytes,
                       uint32_t allocator);

#endif
