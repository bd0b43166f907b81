/* The history: the strip above the views, and each metric's gains, from which the page sums a range
 * without a server to ask. page/range.js does that as analysis/history/history.c does. */
#include <math.h>
#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/history/history.h"
#include "web/parts/parts.h"

/* In each half of the strip. The rest share one more. */
#define MOST_BANDS 5
/* A band that is this many times thinner than the first could not be seen, so it is not named. */
#define THINNEST_DIVISOR 200

typedef struct {
    const zp_history *history;
    const zp_selection *selection;
    zp_metric_rows rows;
    zp_gains gains;
    uint32_t *groups; /* each row's; 0 for one that has no name */
} band_source;

static band_source source_of(const zp_history *history, const zp_selection *selection,
                             zp_metric metric) {
    band_source source = {history, selection,
                          .rows = zp_metric_rows_in(selection->profile, metric)};
    if (source.rows.amounts)
        source.gains = zp_gains_of(history, source.rows.table, zp_metrics[metric].column);
    source.groups = zp_allocate(source.rows.row_count, sizeof *source.groups);
    return source;
}

/* Returns each group's band, by falling size. `names` gets the group of each named band. */
static uint8_t *choose_bands(int64_t *sizes, size_t group_count, uint32_t names[MOST_BANDS]) {
    uint8_t *bands = zp_allocate(group_count, sizeof *bands);
    for (size_t group = 0; group < group_count; group++) bands[group] = MOST_BANDS;
    sizes[0] = 0; /* what a group must exceed */
    for (uint8_t band = 0; band < MOST_BANDS; band++) {
        names[band] = 0;
        for (uint32_t group = 1; group < group_count; group++)
            if (sizes[group] > sizes[names[band]]) names[band] = group;
        if (!names[band]) continue;
        bands[names[band]] = band;
        if (band == 0) sizes[0] = sizes[names[band]] / THINNEST_DIVISOR;
        sizes[names[band]] = 0;
    }
    free(sizes);
    return bands;
}

/* One value for each slice of each band. With `has_rest`, the last slice also gets what the rows
 * have beyond their gains. */
static void add_bands(zp_part *part, const char *name, const band_source *source, zp_gains gains,
                      const uint8_t *bands, bool has_rest) {
    size_t count = source->history->count;
    int64_t *values = zp_allocate((MOST_BANDS + 1) * count, sizeof *values);
    for (size_t i = 0; i < gains.count; i++) {
        if (!zp_selection_keeps(source->selection, &source->rows, (size_t)gains.rows[i])) continue;
        int64_t *band = values + bands[source->groups[gains.rows[i]]] * count;
        band[gains.slices[i]] += gains.amounts[i];
        if (has_rest) band[count - 1] -= gains.amounts[i];
    }
    for (size_t row = 0; has_rest && row < source->rows.row_count; row++)
        if (zp_selection_keeps(source->selection, &source->rows, row))
            values[(bands[source->groups[row]] + 1) * count - 1] += source->rows.amounts[row];
    zp_part_add_values(part, name, values, (MOST_BANDS + 1) * count);
    free(values);
}

static void add_threads(zp_part *part, const zp_history *history, const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    band_source source = source_of(history, selection, ZP_METRIC_CPU);
    int64_t *sizes = zp_allocate(profile->threads.count, sizeof *sizes);
    for (size_t row = 0; source.rows.threads && row < source.rows.row_count; row++) {
        source.groups[row] = (uint32_t)source.rows.threads[row];
        if (zp_selection_keeps(selection, &source.rows, row))
            sizes[source.groups[row]] += source.rows.amounts[row];
    }
    uint32_t threads[MOST_BANDS];
    uint8_t *bands = choose_bands(sizes, profile->threads.count, threads);
    zp_part_column *ids = zp_part_add_column(part, "threads");
    for (size_t band = 0; band < MOST_BANDS && threads[band]; band++)
        zp_column_push(ids, threads[band]);
    add_bands(part, "cpu", &source, source.gains, bands, true);
    free(bands);
    free(source.groups);
}

/* The process's CPU time in each slice, by its clock: a slice has too few samples to tell that.
 * With it goes the most cores that the process can have used at once. */
static void add_used_time(zp_part *part, const zp_history *history, const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    const int64_t *cores = ecoprof_find_fact(profile, "cores");
    double most_cores = 0;
    for (size_t id = 1; id < profile->threads.count; id++)
        most_cores += profile->threads.items[id].thread_count;
    if (cores && *cores > 0) most_cores = fmin(most_cores, (double)*cores);
    zp_json_set_number(part->json, "mostCores", (int64_t)most_cores);
    zp_part_add_values(part, "used", history->cpu_ns,
                       zp_filters_narrow(&selection->filters) ? 0 : history->count);
}

/* A line's size is the sum of the most that each of its rows held. */
static int64_t *size_lines(const band_source *source, zp_gains peaks, size_t line_count) {
    int64_t *sizes = zp_allocate(line_count, sizeof *sizes);
    int64_t *most = zp_allocate(source->rows.row_count, sizeof *most);
    int64_t *held = zp_allocate(source->rows.row_count, sizeof *held);
    for (size_t i = 0; i < source->gains.count; i++) {
        int64_t row = source->gains.rows[i],
                at_peak = held[row] + (peaks.count ? peaks.amounts[i] : 0);
        held[row] += source->gains.amounts[i];
        if (at_peak > most[row]) most[row] = at_peak;
        if (held[row] > most[row]) most[row] = held[row];
    }
    for (size_t row = 0; row < source->rows.row_count; row++)
        if (zp_selection_keeps(source->selection, &source->rows, row))
            sizes[source->groups[row]] +=
                most[row] > source->rows.amounts[row] ? most[row] : source->rows.amounts[row];
    free(held);
    free(most);
    return sizes;
}

static void add_lines(zp_part *part, const zp_history *history, const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    zp_filters filters = selection->filters;
    filters.mine = filters.past_wrappers = true;
    zp_selection mine = zp_select(profile, filters);
    zp_groups lines = zp_group_by_place(&mine);
    band_source source = source_of(history, &mine, ZP_METRIC_LIVE_BYTES);
    zp_gains peaks =
        source.gains.count ? zp_gains_of(history, source.rows.table, "peak_bytes") : source.gains;
    for (size_t row = 0; row < source.rows.row_count; row++)
        source.groups[row] = lines.of_stack[source.rows.stacks[row]];
    uint32_t frames[MOST_BANDS];
    uint8_t *bands = choose_bands(size_lines(&source, peaks, lines.count), lines.count, frames);
    json_object *names = zp_json_set_array(part->json, "lines");
    for (size_t band = 0; band < MOST_BANDS && frames[band]; band++) {
        const ecoprof_frame *frame = &profile->frames.items[frames[band]];
        zp_part_take_text(names, zp_frame_label(profile, frame));
    }
    add_bands(part, "live", &source, source.gains, bands, true);
    add_bands(part, "rise", &source, peaks, bands, false);
    free(bands);
    free(source.groups);
    free(lines.of_stack);
    zp_selection_free(&mine);
}

bool zp_part_history(const zp_part_request *request, zp_part *part) {
    zp_history history = zp_history_of(request->profile);
    if (!history.count) return false;
    zp_part_add_values(part, "starts", history.starts_ns, history.count);
    zp_part_add_values(part, "ends", history.ends_ns, history.count);
    zp_part_add_values(part, "peaks", history.peak_bytes, history.count);
    add_threads(part, &history, request->selection);
    add_used_time(part, &history, request->selection);
    add_lines(part, &history, request->selection);
    return true;
}

static const char *column_of(const zp_metric_rows *rows) {
    const ecoprof_column *column = rows->table->columns;
    while (column->values != rows->amounts) column++;
    return column->name;
}

/* The rows are numbered as in the part "amounts". */
bool zp_part_gains(const zp_part_request *request, zp_part *part) {
    zp_metric metric = request->at[ZP_AXIS_METRIC];
    zp_history history = zp_history_of(request->profile);
    if (!history.count || !zp_metric_is_offered(request->selection, metric)) return false;
    zp_metric_rows rows = zp_selection_rows(request->selection, metric);
    const char *column = column_of(&rows);
    zp_json_set_text(part->json, "kind",
                     !zp_table_has_history(rows.table->name) ? "none"
                     : metric == ZP_METRIC_PEAK_BYTES        ? "peak"
                     : zp_column_is_level(column)            ? "level"
                     : zp_column_is_elapsed(column)          ? "elapsed"
                                                             : "sum");
    uint32_t *numbers = zp_allocate(rows.row_count, sizeof *numbers), kept_count = 0;
    for (size_t row = 0; row < rows.row_count; row++)
        if (zp_selection_keeps(request->selection, &rows, row)) numbers[row] = ++kept_count;
    zp_gains gains = zp_gains_of(&history, rows.table, column);
    zp_part_column *kept_rows = zp_part_add_delta_column(part, "rows");
    zp_part_column *slices = zp_part_add_delta_column(part, "slices");
    zp_part_column *amounts = zp_part_add_column(part, "gains");
    for (size_t i = 0; i < gains.count; i++) {
        if (!numbers[gains.rows[i]] || !gains.amounts[i]) continue;
        zp_column_push(kept_rows, numbers[gains.rows[i]] - 1);
        zp_column_push(slices, gains.slices[i]);
        zp_column_push(amounts, gains.amounts[i]);
    }
    free(numbers);
    return true;
}

/* A histogram for each route, with its gains as in the part "gains". No filter applies to it. */
static bool add_histograms(const ecoprof *profile, const char *name, const char *key,
                           zp_part *part) {
    zp_history history = zp_history_of(profile);
    if (!history.count) return false;
    const ecoprof_table *table = ecoprof_find_table(profile, name);
    const int64_t *routes = ecoprof_find_column(table, "route", ECOPROF_STRING);
    const int64_t *values = ecoprof_find_column(table, key, ECOPROF_NUMBER);
    const int64_t *counts = ecoprof_find_column(table, "count", ECOPROF_AMOUNT);
    size_t row_count = routes && values && counts ? table->row_count : 0;
    zp_gains gains = row_count ? zp_gains_of(&history, table, "count") : (zp_gains){0};
    zp_json_set_text(part->json, "kind", "sum");
    zp_part_add_values(part, "routes", routes, row_count);
    zp_part_add_values(part, "values", values, row_count);
    zp_part_add_values(part, "counts", counts, row_count);
    zp_part_add_values(part, "rows", gains.rows, gains.count);
    zp_part_add_values(part, "slices", gains.slices, gains.count);
    zp_part_add_values(part, "gains", gains.amounts, gains.count);
    return true;
}

bool zp_part_latencies(const zp_part_request *request, zp_part *part) {
    return add_histograms(request->profile, "latencies", "latency_ns", part);
}

bool zp_part_statuses(const zp_part_request *request, zp_part *part) {
    return add_histograms(request->profile, "statuses", "status", part);
}
