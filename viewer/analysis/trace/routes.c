/* The tables "latencies" and "statuses" become two sorted histograms for each route. */
#include "analysis/trace/routes.h"

#include <stdlib.h>

static int compare_bars(const void *left, const void *right) {
    const zp_bar *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static void settle(zp_histogram *histogram) {
    zp_bar *bars = histogram->bars.items;
    if (!bars) return;
    qsort(bars, histogram->bars.count, sizeof *bars, compare_bars);
    size_t last = 0;
    for (size_t i = 1; i < histogram->bars.count; i++) {
        if (bars[i].value == bars[last].value)
            bars[last].count += bars[i].count;
        else
            bars[++last] = bars[i];
    }
    histogram->bars.count = last + 1;
}

static void fill(const ecoprof *profile, zp_route_outcomes *outcomes, bool is_status) {
    const ecoprof_table *table = ecoprof_find_table(profile, is_status ? "statuses" : "latencies");
    const int64_t *routes = ecoprof_find_column(table, "route", ECOPROF_STRING);
    const int64_t *values =
        ecoprof_find_column(table, is_status ? "status" : "latency_ns", ECOPROF_NUMBER);
    const int64_t *counts = ecoprof_find_column(table, "count", ECOPROF_AMOUNT);
    for (size_t row = 0; routes && values && counts && row < table->row_count; row++) {
        if (counts[row] <= 0 || values[row] < 0) continue;
        zp_route_outcomes *route = &outcomes[routes[row]];
        zp_histogram *histogram = is_status ? &route->statuses : &route->latencies_ns;
        ZP_PUSH(&histogram->bars, (zp_bar){values[row], counts[row]});
        histogram->total += counts[row];
    }
}

zp_route_outcomes *zp_route_outcomes_find(const ecoprof *profile) {
    zp_route_outcomes *outcomes = zp_allocate(profile->strings.count, sizeof *outcomes);
    fill(profile, outcomes, false);
    fill(profile, outcomes, true);
    for (size_t id = 0; id < profile->strings.count; id++) {
        settle(&outcomes[id].latencies_ns);
        settle(&outcomes[id].statuses);
    }
    return outcomes;
}

void zp_route_outcomes_free(const ecoprof *profile, zp_route_outcomes *outcomes) {
    for (size_t id = 0; id < profile->strings.count; id++) {
        free(outcomes[id].latencies_ns.bars.items);
        free(outcomes[id].statuses.bars.items);
    }
    free(outcomes);
}

int64_t zp_percentile(const zp_histogram *histogram, unsigned percent) {
    int64_t total = histogram->total;
    int64_t rank = total / 100 * percent + (total % 100 * percent + 99) / 100;
    const zp_bar *bar = histogram->bars.items;
    for (rank -= bar->count; rank > 0; rank -= bar->count) bar++;
    return bar->value;
}

int64_t *zp_sum_by_route(const zp_selection *selection, zp_metric metric) {
    return zp_sum_by_key(selection, metric, "route", ECOPROF_STRING,
                         selection->profile->strings.count);
}
