/* Each route's histograms, of latency and of status. As tables of counts they add up in a merge,
 * which percentiles would not. */
#include "abi/spans.h"
#include "writer/convert/history.h"

/* With this, no sum can overflow. */
#define MAX_TOTAL (UINT64_C(1) << 60)

enum { ROUTE, VALUE, COUNT, COLUMN_COUNT };

typedef struct {
    ecoprof_table *table;
    uint64_t total;
} histogram;

static histogram add_histogram(ecoprof *profile, const char *name, const char *value) {
    const ecoprof_column columns[COLUMN_COUNT] = {
        [ROUTE] = {.name = "route", .kind = ECOPROF_STRING},
        [VALUE] = {.name = value, .kind = ECOPROF_NUMBER},
        [COUNT] = {.name = "count", .kind = ECOPROF_AMOUNT},
    };
    return (histogram){.table = ecoprof_add_table(profile, name, columns, COLUMN_COUNT)};
}

typedef struct {
    zp_conversion *conversion;
    const zp_route_record *record;
    zp_offset offset;
    ecoprof_string name;
} stored_route;

static void add_bar(histogram *bars, const stored_route *route, uint64_t value,
                    const _Atomic uint64_t *counter) {
    uint64_t count = *counter;
    if (!count || count > MAX_TOTAL - bars->total) return;
    bars->total += count;
    size_t row = ecoprof_sum_row(
        bars->table, (int64_t[COLUMN_COUNT]){route->name, (int64_t)value, (int64_t)count});
    zp_offset offset =
        route->offset + (zp_offset)((const char *)counter - (const char *)route->record);
    zp_history_follow(route->conversion, bars->table, row, COUNT, (int64_t)count,
                      zp_counter_at(offset, count));
}

static uint64_t middle_ns(unsigned bucket) {
    return (zp_latency_floor_us(bucket) + zp_latency_floor_us(bucket + 1)) * 1000 / 2;
}

void zp_convert_routes(zp_conversion *self) {
    zp_records routes =
        zp_recording_records(self->recording, ZP_LIST_ROUTES, sizeof(zp_route_record));
    if (!routes.count) return;
    histogram latencies = add_histogram(self->profile, "latencies", "latency_ns");
    histogram statuses = add_histogram(self->profile, "statuses", "status");
    for (size_t i = 0; i < routes.count; i++) {
        const zp_route_record *route = (const zp_route_record *)routes.items[i];
        stored_route stored = {self, route,
                               zp_offset_of_record(self->recording, ZP_LIST_ROUTES, routes, i),
                               zp_string_of_name(self, (uint16_t)route->name)};
        for (unsigned bucket = 0; bucket < ZP_LATENCY_BUCKETS; bucket++)
            add_bar(&latencies, &stored, middle_ns(bucket), &route->latencies[bucket]);
        for (size_t k = 0; k < ZP_ROUTE_STATUSES; k++)
            add_bar(&statuses, &stored, (uint16_t)route->statuses[k].status,
                    &route->statuses[k].count);
    }
    free((void *)routes.items);
}
