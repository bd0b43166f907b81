/* Reads the table of the process's size over time. */
#include "analysis/memory/footprint.h"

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
