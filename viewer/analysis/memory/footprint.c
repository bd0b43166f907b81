/* Reads the table of the process's size over time. */
#include "analysis/memory/footprint.h"

#include "analysis/costs/metrics.h"
#include "analysis/memory/resident.h"

/* Any process has a few megabytes of stacks and static data. */
#define LEAST_UNSEEN_BYTES 8e6
/* What an allocator may add to each block, and at most to the heap as a multiple of it. */
#define BLOCK_OVERHEAD_BYTES 24
#define MOST_OVERHEAD 3

static const int64_t *find_share(const ecoprof_table *table, const char *name,
                                 const int64_t *rss_bytes) {
    const int64_t *bytes = ecoprof_find_column(table, name, ECOPROF_NUMBER);
    for (size_t i = 0; bytes && i < table->row_count; i++)
        if (bytes[i] < 0 || bytes[i] > rss_bytes[i]) return NULL;
    return bytes;
}

zp_footprint zp_footprint_of(const ecoprof *profile) {
    const ecoprof_table *table = ecoprof_find_table(profile, "memory");
    zp_footprint found = {.times_ns = ecoprof_find_column(table, "time_ns", ECOPROF_NUMBER),
                          .heap_bytes = ecoprof_find_column(table, "heap_bytes", ECOPROF_NUMBER),
                          .rss_bytes = ecoprof_find_column(table, "rss_bytes", ECOPROF_NUMBER)};
    if (!found.times_ns || !found.heap_bytes || !found.rss_bytes) return (zp_footprint){0};
    for (size_t i = 0; i < table->row_count; i++)
        if (found.times_ns[i] <= (i ? found.times_ns[i - 1] : -1) || found.heap_bytes[i] < 0 ||
            found.rss_bytes[i] < 0)
            return (zp_footprint){0};
    found.zprof_bytes = find_share(table, "zprof_bytes", found.rss_bytes);
    found.file_bytes = find_share(table, "file_bytes", found.rss_bytes);
    found.count = table->row_count;
    return found;
}

void zp_footprint_resample(const zp_footprint *footprint, const int64_t *values, int64_t *spans,
                           size_t width) {
    double span_ns = (double)footprint->times_ns[footprint->count - 1] / (double)width;
    size_t next = 0;
    for (size_t span = 0; span < width; span++) {
        size_t first = next;
        spans[span] = next ? values[next - 1] : 0;
        for (; next < footprint->count; next++) {
            if (span + 1 < width &&
                (double)footprint->times_ns[next] >= span_ns * (double)(span + 1))
                break;
            if (next == first || values[next] > spans[span]) spans[span] = values[next];
        }
    }
}

static double unfiltered_total(const ecoprof *profile, zp_metric metric) {
    zp_metric_rows rows = zp_metric_rows_in(profile, metric);
    double total = 0;
    for (size_t row = 0; rows.amounts && row < rows.row_count; row++)
        total += (double)rows.amounts[row];
    return total;
}

/* What was resident of the program's own mappings, which the reports charge to their paths. */
static int64_t most_mapped_bytes(const zp_rss *rss) {
    int64_t highest = rss->highest.parts[ZP_RSS_MAPPED], latest = rss->latest.parts[ZP_RSS_MAPPED];
    return highest > latest ? highest : latest > 0 ? latest : 0;
}

/* An allocator keeps pages that were freed, so every point is compared with the heap's peak. */
bool zp_footprint_is_mostly_unseen(const ecoprof *profile, zp_unseen_memory *most) {
    zp_footprint points = zp_footprint_of(profile);
    *most = (zp_unseen_memory){0};
    if (!points.zprof_bytes || !points.file_bytes ||
        !zp_metric_is_recorded(profile, ZP_METRIC_ALLOCS))
        return false;
    double heap_bytes = unfiltered_total(profile, ZP_METRIC_PEAK_BYTES);
    for (size_t i = 0; i < points.count; i++)
        if ((double)points.heap_bytes[i] > heap_bytes) heap_bytes = (double)points.heap_bytes[i];
    zp_rss rss = zp_rss_of(profile);
    double mapped_bytes = (double)most_mapped_bytes(&rss);
    double overhead_bytes = BLOCK_OVERHEAD_BYTES * unfiltered_total(profile, ZP_METRIC_ALLOCS);
    if (overhead_bytes > MOST_OVERHEAD * heap_bytes) overhead_bytes = MOST_OVERHEAD * heap_bytes;
    for (size_t i = 0; i < points.count; i++) {
        int64_t own_bytes = points.rss_bytes[i] - points.zprof_bytes[i];
        double unseen_bytes =
            (double)(own_bytes - points.file_bytes[i]) - heap_bytes - mapped_bytes;
        double sure_bytes = unseen_bytes - overhead_bytes;
        if (sure_bytes > LEAST_UNSEEN_BYTES && sure_bytes > (double)own_bytes / 2 &&
            own_bytes > most->of_bytes)
            *most = (zp_unseen_memory){(int64_t)unseen_bytes, own_bytes};
    }
    return most->bytes > 0;
}
