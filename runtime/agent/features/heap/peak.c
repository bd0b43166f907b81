#include "features/heap/peak.h"

#include "base/memory.h"

#define SLACK_FRACTION 256
#define SLICE_SLACK_FRACTION 128
#define LEAST_SLACK_BYTES 1024
#define LEAST_SHARED_SLACK_BYTES 65536
/* Epochs are compared, so they must not wrap. Those after this are kept for the run's own peak. */
#define LAST_SLICE_EPOCH 0xc0000000u

void (*zp_peak_on_growth)(zp_thread *thread, const void *block);
uintptr_t zp_slice_bytes_distance;

static struct {
    _Atomic int64_t pool_bytes;
    _Atomic bool is_counting;
    int64_t draw_bytes; /* what a thread takes from the pool, beyond its need */
    int64_t slice_peak_bytes, tell_at_bytes;
    _Atomic int64_t *told_slice_peak_bytes;
    uint32_t slice_epoch; /* the one in which the slice began */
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
    zp_recording_header *header = zp_recording.header;
    uint32_t epoch = atomic_load_explicit(&header->epoch, memory_order_relaxed) + 1;
    if (total_bytes > peak_bytes()) {
        if (total_bytes >= watched_bytes && atomic_exchange(&watched_bytes, INT64_MAX) != INT64_MAX)
            zp_peak_is_reached = true;
        atomic_store_explicit(&header->peak_bytes, (uint64_t)total_bytes, memory_order_relaxed);
        atomic_store_explicit(&header->peak_epoch, epoch, memory_order_relaxed);
    } else if (total_bytes <= shared->slice_peak_bytes || epoch > LAST_SLICE_EPOCH) {
        return;
    }
    shared->slice_peak_bytes = total_bytes;
    if (shared->told_slice_peak_bytes)
        atomic_store_explicit(shared->told_slice_peak_bytes, total_bytes, memory_order_relaxed);
    /* Release: zp_peak_save must see the peak's epoch along with this one. */
    atomic_store_explicit(&header->epoch, epoch, memory_order_release);
}

static int64_t slice_slack_bytes(int64_t least_bytes) {
    int64_t bytes = shared->slice_peak_bytes / SLICE_SLACK_FRACTION;
    return bytes > least_bytes ? bytes : least_bytes;
}

/* The total that calls for the next count: past the slice's slack, or else at `run_bytes`. */
static int64_t ceiling_bytes(int64_t run_bytes, int64_t least_slack_bytes) {
    int64_t bytes = shared->slice_peak_bytes + slice_slack_bytes(least_slack_bytes);
    bool has_slices = zp_slice_bytes_distance && zp_recording.header->epoch < LAST_SLICE_EPOCH;
    return has_slices && bytes < run_bytes ? bytes : run_bytes;
}

static bool is_alone(void) {
    return !atomic_load_explicit(&zp_recording.header->threads_created, memory_order_relaxed);
}

/* Takes back every thread's unused room, and returns the sum of their counts. */
static int64_t tighten_limits(void) {
    int64_t total_bytes = 0;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        if (!thread) continue;
        int64_t live_bytes = atomic_load_explicit(&thread->live_bytes, memory_order_relaxed);
        set_limit(thread, live_bytes);
        total_bytes += live_bytes;
    }
    return total_bytes;
}

static void count_all_threads(void) {
    int64_t total_bytes = tighten_limits();
    note_total(total_bytes);
    int64_t slack_bytes = peak_bytes() / SLACK_FRACTION;
    int64_t most_bytes = ceiling_bytes(peak_bytes() + slack_bytes, LEAST_SHARED_SLACK_BYTES);
    if (most_bytes < peak_bytes()) slack_bytes = slice_slack_bytes(LEAST_SHARED_SLACK_BYTES);
    shared->draw_bytes = slack_bytes / 4;
    shared->pool_bytes = most_bytes - total_bytes;
}

void zp_peak_tell_slices_in(_Atomic int64_t *peak_bytes) {
    shared->told_slice_peak_bytes = peak_bytes;
}

void zp_peak_begin_slice(int64_t live_bytes) {
    shared->slice_peak_bytes = live_bytes;
    shared->slice_epoch = zp_recording.header->epoch;
    shared->tell_at_bytes = live_bytes;
    int64_t least_slack_bytes = is_alone() ? LEAST_SLACK_BYTES : LEAST_SHARED_SLACK_BYTES;
    if (ceiling_bytes(peak_bytes(), least_slack_bytes) == peak_bytes()) return;
    shared->pool_bytes = 0;
    tighten_limits();
}

bool zp_peak_of_slice(int64_t *bytes) {
    *bytes = shared->slice_peak_bytes;
    return zp_recording.header->epoch != shared->slice_epoch;
}

/* A growing heap passes its limit with every block, so most of those are not told. */
static void tell_of_growth(zp_thread *thread, const void *block, int64_t live_bytes) {
    if (zp_peak_on_growth) zp_peak_on_growth(thread, block);
    shared->tell_at_bytes = live_bytes + ZP_NOTABLE_GROWTH_BYTES;
}

void *zp_peak_pass_limit(zp_thread *thread, void *result) {
    int64_t live_bytes = atomic_load_explicit(&thread->live_bytes, memory_order_relaxed);
    if (is_alone()) {
        if (live_bytes > shared->tell_at_bytes) tell_of_growth(thread, result, live_bytes);
        note_total(live_bytes);
        set_limit(thread, live_bytes == peak_bytes()
                              ? live_bytes
                              : ceiling_bytes(peak_bytes(), LEAST_SLACK_BYTES));
        return result;
    }
    bool is_far_past = live_bytes - thread->live_limit_bytes >= ZP_NOTABLE_GROWTH_BYTES;
    if (is_far_past && zp_peak_on_growth) zp_peak_on_growth(thread, result);
    int64_t limit_bytes = live_bytes + shared->draw_bytes;
    int64_t wanted_bytes = limit_bytes - thread->live_limit_bytes;
    if (atomic_fetch_sub(&shared->pool_bytes, wanted_bytes) >= wanted_bytes) {
        set_limit(thread, limit_bytes);
    } else if (!atomic_exchange(&shared->is_counting, true)) {
        count_all_threads();
        shared->is_counting = false;
    }
    return result;
}
