#include "features/footprint/splits.h"

#include "features/footprint/resident.h"

#include <string.h>

/* Changes of the RSS, as fractions of it and at least. */
#define SMALL_DIVISOR 32
#define SMALL_BYTES ((uint64_t)1 << 20)
#define LARGE_DIVISOR 8
#define LARGE_BYTES ((uint64_t)8 << 20)
/* Small changes are followed for at most this fraction of the run. */
#define TIME_DIVISOR 400

static struct {
    zp_footprint_record *record;
    uint32_t latest, highest; /* as in the record */
    uint64_t latest_bytes, highest_bytes, spent_ns;
} splits;

void zp_splits_open(zp_footprint_record *record) {
    memset(&splits, 0, sizeof splits);
    splits.record = record;
}

bool zp_split_is_due(zp_footprint_point point, bool is_falling) {
    uint64_t rss_bytes = point.rss_bytes;
    uint64_t small_bytes = zp_larger(rss_bytes / SMALL_DIVISOR, SMALL_BYTES);
    uint64_t large_bytes = zp_larger(rss_bytes / LARGE_DIVISOR, LARGE_BYTES);
    if (rss_bytes > splits.highest_bytes + (is_falling ? small_bytes : large_bytes)) return true;
    bool has_changed = rss_bytes > splits.latest_bytes + small_bytes ||
                       rss_bytes + small_bytes < splits.latest_bytes;
    return has_changed && splits.spent_ns * TIME_DIVISOR < point.time_ns;
}

static zp_rss_split *begin(uint64_t time_ns) {
    uint32_t number = 1;
    while (number == splits.latest || number == splits.highest) number++;
    zp_rss_split *split = &splits.record->splits[number - 1];
    memset(split, 0, offsetof(zp_rss_split, mappings));
    split->time_ns = time_ns;
    return split;
}

static void publish(const zp_rss_split *split, uint64_t rss_bytes) {
    splits.record->latest_split = splits.latest = (uint32_t)(split - splits.record->splits) + 1;
    splits.latest_bytes = rss_bytes;
    if (rss_bytes < splits.highest_bytes) return;
    splits.record->highest_split = splits.highest = splits.latest;
    splits.highest_bytes = rss_bytes;
}

void zp_split_estimate(zp_footprint_point point, zp_footprint_shares shares,
                       uint64_t start_cpu_ns) {
    zp_rss_split *split = begin(point.time_ns);
    if (zp_resident_estimate(split, point, shares)) publish(split, point.rss_bytes);
    splits.spent_ns += zp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns;
}

const zp_rss_split *zp_split_measure(zp_footprint_point point) {
    zp_rss_split *split = begin(point.time_ns);
    if (!zp_resident_measure(split, point.heap_bytes)) return NULL;
    publish(split, point.rss_bytes);
    return split;
}
