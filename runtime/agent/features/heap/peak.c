#include "features/heap/peak.h"

#include "base/memory.h"

#define SLACK_FRACTION 256

static struct {
    _Atomic int64_t pool_bytes;
    _Atomic bool is_counting;
} * shared;

_Atomic bool zp_peak_is_reached;
static _Atomic int64_t watched_bytes = INT64_MAX;
static void (*watcher)(void);

void zp_peak_watch(int64_t bytes, void (*on_reached)(void)) {
    watcher = on_reached;
    zp_peak_is_reached = false;
    watched_bytes = bytes;
}

void zp_peak_call_watcher(void) {
    if (atomic_exchange(&zp_peak_is_reached, false)) watcher();
}

bool zp_peak_start(void) {
    shared = zp_memory_map(sizeof *shared, ZP_WIPED_ON_FORK);
    return shared != NULL;
}

int64_t zp_threads_live_bytes(void) {
    int64_t total_bytes = 0;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        if (thread) total_bytes += atomic_load_explicit(&thread->live_bytes, memory_order_relaxed);
    }
    return total_bytes;
}

static int64_t peak_bytes(void) {
    return (int64_t)atomic_load_explicit(&zp_recording.header->peak_bytes, memory_order_relaxed);
}

static void set_limit(zp_thread *thread, int64_t bytes) {
    atomic_store_explicit(&thread->live_limit_bytes, bytes, memory_order_relaxed);
}

static void note_total(int64_t total_bytes) {
    if (total_bytes <= peak_bytes()) return;
    if (total_bytes >= watched_bytes && atomic_exchange(&watched_bytes, INT64_MAX) != INT64_MAX)
        zp_peak_is_reached = true;
    zp_recording_header *header = zp_recording.header;
    atomic_store_explicit(&header->peak_bytes, (uint64_t)total_bytes, memory_order_relaxed);
    uint32_t epoch = atomic_load_explicit(&header->peak_epoch, memory_order_relaxed);
    atomic_store_explicit(&header->peak_epoch, epoch + 1, memory_order_relaxed);
}

/* Takes back every thread's unused room, and fills the pool again. */
static void count_all_threads(void) {
    int64_t total_bytes = 0;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        if (!thread) continue;
        int64_t live_bytes = atomic_load_explicit(&thread->live_bytes, memory_order_relaxed);
        set_limit(thread, live_bytes);
        total_bytes += live_bytes;
    }
    note_total(total_bytes);
    shared->pool_bytes = peak_bytes() + peak_bytes() / SLACK_FRACTION - total_bytes;
}

void *zp_peak_pass_limit(zp_thread *thread, void *result) {
    int64_t live_bytes = atomic_load_explicit(&thread->live_bytes, memory_order_relaxed);
    if (!atomic_load_explicit(&zp_recording.header->threads_created, memory_order_relaxed)) {
        note_total(live_bytes);
        set_limit(thread, peak_bytes());
        return result;
    }
    int64_t limit_bytes = live_bytes + peak_bytes() / SLACK_FRACTION / 4;
    int64_t wanted_bytes = limit_bytes - thread->live_limit_bytes;
    if (atomic_fetch_sub(&shared->pool_bytes, wanted_bytes) >= wanted_bytes) {
        set_limit(thread, limit_bytes);
    } else if (!atomic_exchange(&shared->is_counting, true)) {
        count_all_threads();
        shared->is_counting = false;
    }
    return result;
}
