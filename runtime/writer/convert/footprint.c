/* The process's memory: a table of its size over time, and a fact for each figure that was read. */
#include "abi/footprint.h"
#include "containers/strings.h"
#include "writer/convert/steps.h"

/* No true figure is larger, and sums of these cannot overflow. */
#define LARGEST_FIGURE (UINT64_C(1) << 59)

static void add_points(zp_conversion *self, const zp_footprint_record *record) {
    static const ecoprof_column columns[] = {{.name = "time_ns", .kind = ECOPROF_NUMBER},
                                             {.name = "heap_bytes", .kind = ECOPROF_NUMBER},
                                             {.name = "rss_bytes", .kind = ECOPROF_NUMBER},
                                             {.name = "zprof_bytes", .kind = ECOPROF_NUMBER},
                                             {.name = "file_bytes", .kind = ECOPROF_NUMBER}};
    bool has_shares = record->record.size_bytes >= offsetof(zp_footprint_record, latest_split);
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

#define FACT_NAME(id, fact) fact,
static const char *const facts[] = {ZP_FOOTPRINT_FIGURES(FACT_NAME)};

static void set_fact(ecoprof *profile, const char *prefix, const char *name, uint64_t value) {
    char *whole = zp_format("%s%s", prefix, name);
    if (value < LARGEST_FIGURE) ecoprof_set_fact(profile, whole, (int64_t)value);
    free(whole);
}

enum { STACK, THREAD, ROUTE, LATEST, HIGHEST, COLUMN_COUNT };

static void add_split(zp_conversion *self, const zp_rss_split *split, ecoprof_table *mappings,
                      unsigned column) {
    const char *prefix = column == HIGHEST ? "highest_" : "";
    for (unsigned i = 0; i < ZP_SPLIT_PART_COUNT; i++)
        set_fact(self->profile, prefix, facts[ZP_FOOTPRINT_RSS_LIVE + i], split->parts[i]);
    set_fact(self->profile, prefix, "rss_time_ns", split->time_ns);
    uint64_t mapped_bytes = split->mapped_bytes;
    for (size_t i = 0; i < split->mapping_count && i < ZP_SPLIT_MAPPING_LIMIT; i++) {
        if (split->mappings[i].cell >= self->recording->cell_count) continue;
        const zp_cell *cell = &self->recording->cells[split->mappings[i].cell];
        int64_t row[COLUMN_COUNT] = {[STACK] = zp_stack_of_mapping(self, cell)};
        if (!row[STACK]) {
            mapped_bytes -= split->mappings[i].bytes;
            continue;
        }
        row[THREAD] = zp_thread_of(cell);
        row[ROUTE] = zp_string_of_name(self, cell->route);
        row[column] = (int64_t)split->mappings[i].bytes;
        ecoprof_sum_row(mappings, row);
    }
    set_fact(self->profile, prefix, "rss_mapped_bytes", mapped_bytes);
}

static void add_splits(zp_conversion *self, const zp_footprint_record *record) {
    static const ecoprof_column columns[COLUMN_COUNT] = {
        [STACK] = {.name = "stack", .kind = ECOPROF_STACK},
        [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
        [ROUTE] = {.name = "route", .kind = ECOPROF_STRING},
        [LATEST] = {.name = "live_resident_bytes", .kind = ECOPROF_AMOUNT},
        [HIGHEST] = {.name = "peak_resident_bytes", .kind = ECOPROF_AMOUNT},
    };
    if (record->record.size_bytes < sizeof *record) return;
    uint32_t latest = record->latest_split - 1, highest = record->highest_split - 1;
    if (latest >= ZP_SPLIT_COUNT || highest >= ZP_SPLIT_COUNT) return;
    ecoprof_table *mappings =
        ecoprof_add_table(self->profile, "resident_mappings", columns, COLUMN_COUNT);
    add_split(self, &record->splits[latest], mappings, LATEST);
    add_split(self, &record->splits[highest], mappings, HIGHEST);
}

void zp_convert_footprint(zp_conversion *self) {
    zp_records records = zp_recording_records(self->recording, ZP_LIST_FOOTPRINT,
                                              offsetof(zp_footprint_record, shares));
    if (records.count) {
        const zp_footprint_record *record = (const zp_footprint_record *)records.items[0];
        add_points(self, record);
        add_splits(self, record);
        for (unsigned i = 0; i < ZP_FOOTPRINT_COUNT; i++)
            if (record->known >> i & 1 && record->figures[i] < LARGEST_FIGURE)
                ecoprof_set_fact(self->profile, facts[i], (int64_t)record->figures[i]);
    }
    free((void *)records.items);
}
