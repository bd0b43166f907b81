#include "analysis/memory/resident.h"

#include <stdlib.h>

#include "analysis/combine/merge.h"
#include "analysis/memory/footprint.h"
#include "containers/strings.h"

#define LARGEST_FACT (INT64_C(1) << 59)

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

int64_t zp_figure_fact(const ecoprof *profile, const char *name) {
    const int64_t *value = ecoprof_find_fact(profile, name);
    return value && *value >= 0 && *value < LARGEST_FACT ? *value : -1;
}

static int64_t split_fact(const ecoprof *profile, const char *prefix, const char *name) {
    char *whole = zp_format("%srss_%s", prefix, name);
    int64_t value = zp_figure_fact(profile, whole);
    free(whole);
    return value;
}

static zp_rss_parts read_parts(const ecoprof *profile, const char *prefix) {
    static const char *const names[ZP_RSS_PART_COUNT] = {
        "live_bytes", "free_bytes",  "mapped_bytes", "stack_bytes",
        "file_bytes", "other_bytes", "zprof_bytes"};
    bool is_merged = zp_figure_fact(profile, ZP_FACT_PROCESSES) > 1;
    zp_rss_parts found = {.time_ns = is_merged ? -1 : split_fact(profile, prefix, "time_ns")};
    for (zp_rss_part part = 0; part < ZP_RSS_PART_COUNT; part++) {
        int64_t bytes = found.parts[part] = split_fact(profile, prefix, names[part]);
        if (part != ZP_RSS_MAPPED)
            found.bytes = bytes < 0 || found.bytes < 0 ? -1 : found.bytes + bytes;
    }
    /* As stored, the mappings are among the other memory. */
    int64_t *mapped_bytes = &found.parts[ZP_RSS_MAPPED];
    if (*mapped_bytes > found.parts[ZP_RSS_OTHER]) *mapped_bytes = found.parts[ZP_RSS_OTHER];
    found.parts[ZP_RSS_OTHER] -= larger(*mapped_bytes, 0);
    return found;
}

zp_rss zp_rss_of(const ecoprof *profile) {
    zp_footprint points = zp_footprint_of(profile);
    zp_rss rss = {.latest = read_parts(profile, ""), .highest = read_parts(profile, "highest_")};
    /* Only a process that saw its end has this fact. Any other's last point is its latest news. */
    rss.peak_bytes = zp_figure_fact(profile, "peak_rss_bytes");
    bool is_split_last = rss.latest.bytes >= 0 && (rss.peak_bytes >= 0 || !points.count);
    bool has_shares = points.count && points.zprof_bytes;
    rss.bytes = is_split_last  ? rss.latest.bytes
                : points.count ? points.rss_bytes[points.count - 1]
                               : -1;
    rss.zprof_bytes = is_split_last ? rss.latest.parts[ZP_RSS_ZPROF]
                      : has_shares  ? points.zprof_bytes[points.count - 1]
                                    : -1;
    int64_t highest_bytes = rss.highest.bytes;
    rss.peak_zprof_bytes = rss.highest.parts[ZP_RSS_ZPROF];
    for (size_t i = 0; i < points.count; i++) {
        if (points.rss_bytes[i] < highest_bytes) continue;
        highest_bytes = points.rss_bytes[i];
        if (has_shares) rss.peak_zprof_bytes = points.zprof_bytes[i];
    }
    rss.peak_bytes = larger(rss.peak_bytes, larger(highest_bytes, rss.bytes));
    return rss;
}

int64_t zp_rss_own_peak_bytes(const zp_rss *rss) {
    return larger(rss->peak_bytes - larger(rss->peak_zprof_bytes, 0),
                  rss->bytes - larger(rss->zprof_bytes, 0));
}
