/* The process's memory: a table of its size over time, and a fact for each figure that was read. */
#include "abi/footprint.h"
#include "writer/convert/steps.h"

/* No true figure is larger, and sums of these cannot overflow. */
#define LARGEST_FIGURE (UINT64_C(1) << 59)

static void add_points(zp_conversion *self, const zp_footprint_record *record) {
    static const ecoprof_column columns[] = {{.name = "time_ns", .kind = ECOPROF_NUMBER},
                                             {.name = "heap_bytes", .kind = ECOPROF_NUMBER},
                                             {.name = "rss_bytes", .kind = ECOPROF_NUMBER},
                                             {.name = "zprof_bytes", .kind = ECOPROF_NUMBER},
                                             {.name = "file_bytes", .kind = ECOPROF_NUMBER}};
    bool has_shares = record->record.size_bytes >= sizeof *record;
    ecoprof_table *table = ecoprof_add_table(self->profile, "memory", columns,
                                             ZP_COUNT_OF(columns) - (has_shares ? 0 : 2));
    uint64_t earliest_ns = 0;
    for (size_t i = 0; i < record->point_count && i < ZP_FOOTPRINT_POINTS; i++) {
        zp_footprint_point point = record->points[i];
        zp_footprint_shares shares = has_shares ? record->shares[i] : (zp_footprint_shares){0};
        if (point.time_ns < earliest_ns ||
            (point.time_ns | point.heap_bytes | point.rss_bytes | shares.zprof_bytes |
             shares.file_bytes) >= LARGEST_FIGURE)
            continue;
        ecoprof_add_row(table, (int64_t[]){(int64_t)point.time_ns, (int64_t)point.heap_bytes,
                                           (int64_t)point.rss_bytes, (int64_t)shares.zprof_bytes,
                                           (int64_t)shares.file_bytes});
        earliest_ns = point.time_ns + 1;
    }
}

void zp_convert_footprint(zp_conversion *self) {
#define FACT_NAME(id, fact) fact,
    static const char *const facts[] = {ZP_FOOTPRINT_FIGURES(FACT_NAME)};
    zp_records records = zp_recording_records(self->recording, ZP_LIST_FOOTPRINT,
                                              offsetof(zp_footprint_record, shares));
    if (records.count) {
        const zp_footprint_record *record = (const zp_footprint_record *)records.items[0];
        add_points(self, record);
        for (unsigned i = 0; i < ZP_FOOTPRINT_COUNT; i++)
            if (record->known >> i & 1 && record->figures[i] < LARGEST_FIGURE)
                ecoprof_set_fact(self->profile, facts[i], (int64_t)record->figures[i]);
    }
    free((void *)records.items);
}
