/* Finds the moment at which the heap was largest, with no shared counter on the fast path.
 *
 * Each thread counts the bytes that it has allocated less those it has freed, and has a limit. The
 * limits and a common pool add up to the peak and a little slack. So while every thread is within
 * its limit there is no new peak. One that passes its limit draws on the pool, and when that is
 * empty all counts are added up. The slack is 1/256 of the peak, and none with one thread.
 *
 * A new peak only advances an epoch. A cell saves its live bytes on its first change in each.
 *
 * Each slice of the history has a peak too, found in the same way under lower limits. Its slack is
 * 1/128, but at least 1 kB, or 64 kB with several threads. */
#ifndef ZP_AGENT_PEAK_H
#define ZP_AGENT_PEAK_H

#include "core/process/thread.h"
#include "core/record/recording.h"

bool zp_peak_start(void);

/* The sum of all threads' counts. It can be below 0 while other threads allocate and free. */
int64_t zp_threads_live_bytes(void);

/* Returns `result`, so that a hook can end with this call. */
void *zp_peak_pass_limit(zp_thread *thread, void *result);

/* One feature may ask to be called once the heap has reached `bytes`. The call comes at the start
 * of the next allocation or free, by when the program has stored its newest block somewhere. The
 * quick hooks do not make it, so this is for a run that is tidy. */
void zp_peak_watch(int64_t bytes, void (*on_reached)(void));

ZP_INTERNAL _Atomic bool zp_peak_is_reached;
void zp_peak_call_watcher(void);

ZP_INLINE void zp_peak_tell_watcher(void) {
    if (unlikely(atomic_load_explicit(&zp_peak_is_reached, memory_order_relaxed)))
        zp_peak_call_watcher();
}

#define ZP_NOTABLE_GROWTH_BYTES 65536

/* If it is set, it is called when the heap or the mappings grow by about that much. `block` is
 * NULL, or one that has just been counted. */
ZP_INTERNAL void (*zp_peak_on_growth)(zp_thread *thread, const void *block);

/* A cell has no room for its live bytes at the slice's peak, so they are this far from it, in the
 * history's memory. It is 0 if there is no history. */
ZP_INTERNAL uintptr_t zp_slice_bytes_distance;

/* Each new peak of a slice is stored there too. */
void zp_peak_tell_slices_in(_Atomic int64_t *peak_bytes);

void zp_peak_begin_slice(int64_t live_bytes);

/* Returns false if the slice's peak is still what it began with. */
bool zp_peak_of_slice(int64_t *bytes);

/* `live_bytes` are the cell's, now. */
static inline int64_t zp_bytes_at_slice_peak(const zp_cell *cell, int64_t live_bytes) {
    bool has_changed = cell->peak_epoch == zp_recording.header->epoch;
    atomic_thread_fence(memory_order_acquire);
    return has_changed ? *(const int64_t *)((uintptr_t)cell + zp_slice_bytes_distance) : live_bytes;
}

/* Call before a heap cell changes. */
ZP_INLINE void zp_peak_save(zp_cell *cell) {
    const zp_recording_header *header = zp_recording.header;
    uint32_t epoch = atomic_load_explicit(&header->epoch, memory_order_relaxed);
    if (likely(cell->peak_epoch == epoch)) return;
    int64_t live_bytes = (int64_t)(cell->heap.allocated.bytes - cell->heap.released.bytes);
    atomic_thread_fence(memory_order_acquire); /* with the store of the epoch in peak.c */
    if (cell->peak_epoch < atomic_load_explicit(&header->peak_epoch, memory_order_relaxed))
        cell->heap.bytes_at_peak = live_bytes;
    if (zp_slice_bytes_distance)
        *(int64_t *)((uintptr_t)cell + zp_slice_bytes_distance) = live_bytes;
    atomic_thread_fence(memory_order_release); /* with zp_bytes_at_slice_peak, and live readers */
    cell->peak_epoch = epoch;
}

ZP_INLINE void zp_peak_add(zp_thread *thread, int64_t bytes) {
    zp_add_unsplit((uint64_t *)&thread->live_bytes, (uint64_t)bytes);
}

/* Call after a cell's allocated bytes have grown. Returns `result`. */
ZP_INLINE void *zp_peak_grow(zp_thread *thread, uint64_t bytes, void *result) {
    zp_peak_add(thread, (int64_t)bytes);
    bool is_within = atomic_load_explicit(&thread->live_bytes, memory_order_relaxed) <=
                     atomic_load_explicit(&thread->live_limit_bytes, memory_order_relaxed);
    return likely(is_within) ? result : zp_peak_pass_limit(thread, result);
}

#endif
