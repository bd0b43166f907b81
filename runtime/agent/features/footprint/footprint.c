#include "features/footprint/footprint.h"

#include "base/settings.h"
#include "base/text.h"
#include "core/process/thread.h"
#include "core/record/recording.h"
#include "features/footprint/resident.h"
#include "features/footprint/splits.h"
#include "features/heap/peak.h"

#include <errno.h>
#include <string.h>

#define FIRST_INTERVAL_NS (10 * ZP_NS_PER_MS)
#define LONGEST_LOOK_INTERVAL_NS (80 * ZP_NS_PER_MS)
#define LEAST_RELEASE_BYTES ((size_t)256 << 10)
#define CLOSING_TRIES 100
/* zprof's private memory is measured again once the RSS has changed by this fraction, and for no
 * more than the second fraction of the time. */
#define CHANGE_DIVISOR 64
#define TIME_DIVISOR 200

/* Boehm's collector and jemalloc, if the program has them. The getters take no lock. */
__attribute__((weak, visibility("default"))) size_t GC_get_gc_no(void), GC_get_total_bytes(void),
    GC_get_heap_size(void), GC_get_free_bytes(void);
__attribute__((weak, visibility("default"))) int
mallctl(const char *name, void *old, size_t *old_bytes, void *new, size_t new_bytes);

static struct {
    zp_footprint_record *record;
    _Atomic bool is_busy;
    uint32_t point_count;
    uint64_t start_ns, interval_ns;
    uint64_t due_ns;                           /* of the next point */
    _Atomic uint64_t look_ns, release_look_ns; /* when the RSS may be read again */
} series;

/* zprof's share of the RSS, without the recording. */
static struct { uint64_t bytes, at_rss_bytes, next_ns; } own_share;

static void set_figure(zp_footprint_figure figure, uint64_t value) {
    series.record->figures[figure] = value;
    series.record->known |= 1u << figure;
}

static uint64_t live_bytes(void) {
    int64_t total_bytes = zp_threads_live_bytes();
    return total_bytes > 0 ? (uint64_t)total_bytes : 0;
}

/* 0 if it cannot be read. */
static uint64_t read_rss(uint64_t *file_bytes) {
    char text[96];
    const char *field =
        zp_read_file("/proc/thread-self/statm", text, sizeof text) ? strchr(text, ' ') : NULL;
    if (!field++) return 0;
    uint64_t rss_bytes = zp_parse_number(&field, 10) * ZP_PAGE_BYTES;
    if (*field++) *file_bytes = zp_parse_number(&field, 10) * ZP_PAGE_BYTES;
    return rss_bytes;
}

static uint64_t own_bytes(uint64_t monotonic_ns, uint64_t rss_bytes, uint64_t file_bytes) {
    uint64_t change_bytes = zp_larger(rss_bytes, own_share.at_rss_bytes) -
                            zp_smaller(rss_bytes, own_share.at_rss_bytes);
    if (change_bytes > rss_bytes / CHANGE_DIVISOR && monotonic_ns >= own_share.next_ns) {
        uint64_t start_ns = zp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        own_share.bytes = zp_resident_private_bytes();
        own_share.at_rss_bytes = rss_bytes;
        own_share.next_ns =
            monotonic_ns + (zp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * TIME_DIVISOR;
    }
    return zp_smaller(own_share.bytes + zp_resident_recorded_bytes(file_bytes), rss_bytes);
}

static void read_collector(void) {
    if (!GC_get_gc_no || !GC_get_total_bytes || !GC_get_heap_size || !GC_get_free_bytes) return;
    set_figure(ZP_FOOTPRINT_COLLECTIONS, GC_get_gc_no());
    set_figure(ZP_FOOTPRINT_COLLECTOR_ALLOCATED, GC_get_total_bytes());
    set_figure(ZP_FOOTPRINT_COLLECTOR_HEAP, GC_get_heap_size());
    set_figure(ZP_FOOTPRINT_COLLECTOR_FREE, GC_get_free_bytes());
}

/* The higher of each two stays, so that a long run still shows its spikes. */
static void halve_points(void) {
    zp_footprint_point *points = series.record->points;
    for (size_t i = 1; i < ZP_FOOTPRINT_POINTS / 2; i++) {
        const zp_footprint_point *pair = &points[2 * i];
        size_t higher = 2 * i + (pair[1].heap_bytes + pair[1].rss_bytes >
                                 pair[0].heap_bytes + pair[0].rss_bytes);
        points[i] = points[higher];
        series.record->shares[i] = series.record->shares[higher];
    }
    series.point_count = ZP_FOOTPRINT_POINTS / 2;
    series.record->point_count = series.point_count;
    series.interval_ns *= 2;
}

/* Leaves zprof's share for later, since that is slow. */
static zp_footprint_point read_point(uint64_t monotonic_ns, zp_footprint_shares *shares) {
    return (zp_footprint_point){monotonic_ns - series.start_ns, live_bytes(),
                                read_rss(&shares->file_bytes)};
}

static void add_point(zp_footprint_point point, zp_footprint_shares shares) {
    uint64_t monotonic_ns = series.start_ns + point.time_ns;
    read_collector();
    if (point.rss_bytes) {
        if (series.point_count == ZP_FOOTPRINT_POINTS) halve_points();
        if (point.time_ns)
            shares.zprof_bytes = own_bytes(monotonic_ns, point.rss_bytes, shares.file_bytes);
        series.record->shares[series.point_count] = shares;
        series.record->points[series.point_count++] = point;
        series.record->point_count = series.point_count;
    }
    series.due_ns = monotonic_ns + series.interval_ns;
}

static void estimate_split(zp_footprint_point point, zp_footprint_shares shares) {
    uint64_t start_ns = zp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    own_share.next_ns = own_share.at_rss_bytes = 0;
    shares.zprof_bytes =
        own_bytes(series.start_ns + point.time_ns, point.rss_bytes, shares.file_bytes);
    zp_split_estimate(point, shares, start_ns);
}

static void look(uint64_t monotonic_ns, bool is_falling) {
    if (atomic_exchange(&series.is_busy, true)) return;
    zp_footprint_shares shares = {0};
    zp_footprint_point point = read_point(monotonic_ns, &shares);
    if (point.rss_bytes && zp_split_is_due(point, is_falling)) estimate_split(point, shares);
    if (monotonic_ns >= series.due_ns) add_point(point, shares);
    series.look_ns = zp_smaller(series.due_ns, monotonic_ns + LONGEST_LOOK_INTERVAL_NS);
    series.is_busy = false;
}

void zp_footprint_open(void) {
    series.record = zp_record_new(sizeof *series.record);
    if (!series.record) return;
    series.point_count = 0;
    own_share.at_rss_bytes = own_share.next_ns = 0;
    series.start_ns = zp_recording.header->start_monotonic_ns;
    series.interval_ns = FIRST_INTERVAL_NS;
    zp_splits_open(series.record);
    zp_footprint_shares shares = {0};
    zp_footprint_point first = {.rss_bytes = read_rss(&shares.file_bytes)};
    add_point(first, shares);
    series.look_ns = series.due_ns;
    series.is_busy = false;
    zp_record_publish(ZP_LIST_FOOTPRINT, &series.record->record);
}

void zp_footprint_tick(uint64_t monotonic_ns) {
    if (series.record && monotonic_ns >= series.look_ns) look(monotonic_ns, false);
}

void zp_footprint_before_release(size_t size_bytes) {
    if (size_bytes < LEAST_RELEASE_BYTES || !series.record || !zp_thread_recording()) return;
    uint64_t monotonic_ns = zp_clock_ns(CLOCK_MONOTONIC);
    if (monotonic_ns < series.release_look_ns) return;
    series.release_look_ns = monotonic_ns + FIRST_INTERVAL_NS;
    look(monotonic_ns, true);
}

void zp_footprint_note_idle(uint64_t since_monotonic_ns, int64_t heap_bytes) {
    if (!series.record || atomic_exchange(&series.is_busy, true)) return;
    const zp_footprint_point *last = &series.record->points[series.point_count - 1];
    uint64_t bytes = heap_bytes > 0 ? (uint64_t)heap_bytes : 0;
    bool is_news = series.point_count && since_monotonic_ns - series.start_ns > last->time_ns &&
                   zp_larger(bytes, last->heap_bytes) - zp_smaller(bytes, last->heap_bytes) >
                       last->rss_bytes / CHANGE_DIVISOR;
    if (is_news || since_monotonic_ns >= series.due_ns) {
        zp_footprint_shares shares = {0};
        zp_footprint_point point = read_point(since_monotonic_ns, &shares);
        point.heap_bytes = bytes;
        add_point(point, shares);
    }
    series.is_busy = false;
}

static uint64_t jemalloc_number(const char *name) {
    uint64_t value = 0;
    mallctl(name, &value, &(size_t){sizeof value}, NULL, 0);
    return value;
}

/* Arena 4096 is the sum of all. Purging may take a page from dirty to muzzy, or from either away.
 */
static void read_jemalloc(void) {
    uint64_t epoch = 1;
    int host_errno = errno;
    if (mallctl && mallctl("epoch", NULL, NULL, &epoch, sizeof epoch) == 0 &&
        jemalloc_number("stats.mapped")) {
        set_figure(ZP_FOOTPRINT_PURGES, jemalloc_number("stats.arenas.4096.dirty_npurge") +
                                            jemalloc_number("stats.arenas.4096.muzzy_npurge"));
        set_figure(ZP_FOOTPRINT_PURGED, jemalloc_number("stats.arenas.4096.dirty_purged") *
                                            jemalloc_number("arenas.page"));
    }
    errno = host_errno;
}

/* Light mode has no shadow to tell which pages are the allocator's. */
static void split_at_the_end(uint64_t monotonic_ns) {
    zp_footprint_shares shares = {0};
    zp_footprint_point point = read_point(monotonic_ns, &shares);
    const zp_rss_split *split = zp_settings.is_light ? NULL : zp_split_measure(point);
    if (split) {
        uint64_t bytes = ZP_PART(split, ZPROF);
        own_share.bytes = bytes - zp_smaller(bytes, zp_resident_recorded_bytes(shares.file_bytes));
    } else if (point.rss_bytes) {
        estimate_split(point, shares);
    }
    own_share.next_ns = UINT64_MAX;
}

void zp_footprint_close(zp_ending ending) {
    if (!series.record) return;
    uint64_t peak_bytes = zp_resident_peak_bytes();
    if (peak_bytes) set_figure(ZP_FOOTPRINT_PEAK_RSS, peak_bytes);
    /* Another thread's turn soon ends, but this may be a handler that interrupted its own. */
    bool is_busy;
    for (int tries = 0; (is_busy = atomic_exchange(&series.is_busy, true)) && tries < CLOSING_TRIES;
         tries++)
        zp_sleep_ns(ZP_NS_PER_MS);
    if (!is_busy) {
        uint64_t monotonic_ns = zp_clock_ns(CLOCK_MONOTONIC);
        split_at_the_end(monotonic_ns);
        zp_footprint_shares shares = {0};
        zp_footprint_point point = read_point(monotonic_ns, &shares);
        add_point(point, shares);
        own_share.next_ns = 0; /* an exec may fail */
        series.is_busy = false;
    }
    if (ending == ZP_ENDING_EXIT) read_jemalloc();
}

void zp_footprint_count_trim(bool has_released) {
    if (!zp_thread_recording() || !series.record) return;
    series.record->figures[ZP_FOOTPRINT_TRIMS]++;
    series.record->figures[ZP_FOOTPRINT_USEFUL_TRIMS] += has_released;
    series.record->known |= 1u << ZP_FOOTPRINT_TRIMS | 1u << ZP_FOOTPRINT_USEFUL_TRIMS;
}
