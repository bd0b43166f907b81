#include "features/timeline/chunks.h"

#include "base/memory.h"
#include "core/record/recording.h"
#include "features/calls/timing.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define ATTEMPTS 64
/* Pages are reserved this many at a time, after the first few. */
#define BATCH_CHUNKS 64
#define FIRST_CALIBRATION_NS 50000

static struct {
    zp_timeline_record *record;
    zp_clock_reading origin;
    _Atomic uint64_t turn, capacity, reserved;
} * ring;

bool zp_chunks_start(void) {
    ring = zp_memory_map(sizeof *ring, ZP_WIPED_ON_FORK);
    return ring != NULL;
}

zp_timeline_record *zp_chunks_record(void) {
    return ring ? ring->record : NULL;
}

void zp_chunks_calibrate(void) {
    ring->record->ns_per_tick = zp_ns_per_tick(ring->origin, zp_read_both_clocks());
}

void zp_chunks_open(uint32_t categories, uint32_t flags) {
    zp_timeline_record *record = ring->record = zp_record_new(sizeof *record);
    if (!record) return;
    record->categories = categories;
    record->flags = flags;
    record->chunks = zp_recording.timeline_start;
    ring->capacity = (zp_recording.size_bytes - zp_recording.timeline_start) / sizeof(zp_chunk);
    /* The kernel then takes large pieces of the page cache, at a quarter of the cost. */
    if (ring->capacity > BATCH_CHUNKS)
        zp_syscall(SYS_madvise, (zp_chunk *)zp_at_offset(record->chunks) + BATCH_CHUNKS,
                   (ring->capacity - BATCH_CHUNKS) * sizeof(zp_chunk), MADV_SEQUENTIAL);
    if (flags & ZP_TIMELINE_TIMESTAMPS) {
        ring->origin = zp_read_both_clocks();
        record->origin_ticks = ring->origin.ticks;
        record->origin_monotonic_ns = ring->origin.monotonic_ns;
        while (zp_clock_ns(CLOCK_MONOTONIC) < ring->origin.monotonic_ns + FIRST_CALIBRATION_NS)
            continue;
        zp_chunks_calibrate();
    }
    zp_record_publish(ZP_LIST_TIMELINE, &record->record);
}

/* On a full disk the ring shrinks to what it has. */
static bool reserve(uint64_t index) {
    for (uint64_t reserved = ring->reserved; index >= reserved; reserved = ring->reserved) {
        uint64_t wanted = index + (index < BATCH_CHUNKS ? 1 : BATCH_CHUNKS);
        uint64_t capacity = ring->capacity;
        if (wanted > capacity) wanted = capacity;
        size_t start = zp_recording.timeline_start;
        if (index >= wanted || zp_recording_reserve(start + reserved * sizeof(zp_chunk),
                                                    start + wanted * sizeof(zp_chunk)) < 0) {
            ring->capacity = reserved;
            return false;
        }
        atomic_compare_exchange_strong(&ring->reserved, &reserved, wanted);
        uint64_t shown = ring->record->chunk_count;
        while (shown < wanted &&
               !atomic_compare_exchange_weak(&ring->record->chunk_count, &shown, wanted))
            continue;
    }
    return true;
}

zp_chunk *zp_chunk_take(void) {
    zp_chunk *chunks = zp_at_offset(zp_recording.timeline_start);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t capacity = ring->capacity;
        if (!capacity) return NULL;
        uint64_t index = ring->turn++ % capacity;
        zp_chunk *chunk = &chunks[index];
        if (!reserve(index) || atomic_exchange(&chunk->is_held, true)) continue;
        chunk->word_count = 0;
        atomic_thread_fence(memory_order_release); /* a reader that sees new words sees that too */
        ring->record->dropped_events += chunk->event_count;
        ring->record->dropped_heap_bytes += chunk->heap_bytes;
        chunk->event_count = 0;
        chunk->heap_bytes = 0;
        return chunk;
    }
    return NULL;
}
