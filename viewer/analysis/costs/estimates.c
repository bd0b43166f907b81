/* With a mean of M bytes between samples, a block of S bytes is sampled with the chance
 * p = 1 - exp(-S/M), and then counts 1/p times. An estimate of N such blocks has the variance
 * N (1 - p) / p. */
#include "analysis/costs/estimates.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "containers/array.h"

static const int64_t *spacings_of(const ecoprof_table *table) {
    return ecoprof_find_column(table, ZP_SAMPLE_BYTES_COLUMN, ECOPROF_NUMBER);
}

/* A level is what the heap held at one moment, so it includes blocks from before any window. */
static bool is_level(zp_metric metric) {
    return metric == ZP_METRIC_LIVE_BLOCKS || metric == ZP_METRIC_LIVE_BYTES ||
           metric == ZP_METRIC_PEAK_BYTES;
}

/* The largest spacing among the table's rows that have any of the amount. */
static int64_t widest_spacing(const ecoprof_table *table, const char *column) {
    const int64_t *spacings = spacings_of(table);
    const int64_t *amounts = ecoprof_find_column(table, column, ECOPROF_AMOUNT);
    int64_t widest = 0;
    for (size_t row = 0; spacings && amounts && row < table->row_count; row++)
        if (amounts[row] && spacings[row] > widest) widest = spacings[row];
    return widest;
}

zp_estimates zp_estimates_of(const ecoprof *profile) {
    const ecoprof_table *totals = ecoprof_find_table(profile, ZP_HEAP_TOTALS_TABLE);
    zp_estimates estimates = {.sample_bytes = widest_spacing(totals, "allocs")};
    bool has_sampled_allocs = estimates.sample_bytes > 0;
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) {
        const ecoprof_table *table = zp_metric_rows_in(profile, metric).table;
        if (!spacings_of(table)) continue;
        int64_t spacing = widest_spacing(table, zp_metrics[metric].column);
        estimates.of_metric[metric] = spacing > 0 || has_sampled_allocs || is_level(metric);
        if (spacing > estimates.sample_bytes) estimates.sample_bytes = spacing;
    }
    return estimates;
}

char *zp_estimates_describe(const ecoprof *profile) {
    int64_t sample_bytes = zp_estimates_of(profile).sample_bytes;
    if (!sample_bytes) return NULL;
    return zp_format("light mode: allocations and their bytes are estimates, from one stack for "
                     "every %" PRId64 " bytes; a run without --light counts every block",
                     sample_bytes);
}

/* The rows of a metric that is sampled, with what tells the mean size of each row's blocks. */
typedef struct {
    zp_metric_rows rows;
    bool is_bytes;
    const int64_t *spacings, *counts[2], *bytes[2];
} sampled_rows;

static sampled_rows sampled_rows_of(const ecoprof *profile, zp_metric metric) {
    zp_metric_rows rows = zp_metric_rows_in(profile, metric);
    return (sampled_rows){rows,
                          zp_metrics[metric].unit == ZP_UNIT_BYTES,
                          spacings_of(rows.table),
                          {zp_metric_rows_in(profile, ZP_METRIC_ALLOCS).amounts,
                           zp_metric_rows_in(profile, ZP_METRIC_LIVE_BLOCKS).amounts},
                          {zp_metric_rows_in(profile, ZP_METRIC_ALLOC_BYTES).amounts,
                           zp_metric_rows_in(profile, ZP_METRIC_LIVE_BYTES).amounts}};
}

/* In a window of the run, a row may have live blocks and no allocations. */
static double block_bytes_of(const sampled_rows *self, size_t row) {
    for (size_t i = 0; i < ZP_COUNT_OF(self->counts); i++)
        if (self->counts[i] && self->bytes[i] && self->counts[i][row] > 0 &&
            self->bytes[i][row] > 0)
            return (double)self->bytes[i][row] / (double)self->counts[i][row];
    return 1;
}

static double variance_of(const sampled_rows *self, size_t row, int64_t assumed_bytes) {
    int64_t spacing = self->spacings[row] > 0 ? self->spacings[row] : assumed_bytes;
    if (!spacing) return 0;
    double block_bytes = block_bytes_of(self, row);
    return fabs((double)self->rows.amounts[row]) * (self->is_bytes ? block_bytes : 1) /
           expm1(block_bytes / (double)spacing);
}

/* Adds the counted total of what the sampled rows stand for, if the selection has one. */
static bool add_counted(const zp_selection *selection, zp_metric metric, int64_t *total) {
    const zp_filters *filters = &selection->filters;
    const ecoprof_table *table = ecoprof_find_table(selection->profile, ZP_HEAP_TOTALS_TABLE);
    const int64_t *amounts = ecoprof_find_column(table, zp_metrics[metric].column, ECOPROF_AMOUNT);
    const int64_t *threads = ecoprof_find_column(table, "thread", ECOPROF_THREAD);
    if (!amounts || !threads || filters->focus || filters->ignore || filters->route) return false;
    for (size_t row = 0; row < table->row_count; row++)
        if (!selection->threads || selection->threads[threads[row]]) *total += amounts[row];
    return true;
}

zp_reading zp_best_total(const zp_selection *selection, zp_metric metric) {
    zp_reading total = {.amount = metric == ZP_METRIC_PEAK_BYTES ? zp_peak_bytes(selection)
                                                                 : zp_total(selection, metric)};
    sampled_rows sampled = sampled_rows_of(selection->profile, metric);
    if (!sampled.spacings) return total;
    int64_t counted = 0;
    for (size_t row = 0; row < sampled.rows.row_count; row++) {
        if (!zp_selection_keeps(selection, &sampled.rows, row)) continue;
        total.variance += variance_of(&sampled, row, 0);
        if (sampled.spacings[row] <= 0) counted += sampled.rows.amounts[row];
    }
    if (add_counted(selection, metric, &counted)) return (zp_reading){.amount = counted};
    total.is_estimate = zp_estimates_of(selection->profile).of_metric[metric];
    return total;
}

zp_reading zp_reading_of(const zp_estimates *estimates, zp_metric metric, int64_t amount) {
    zp_reading reading = {amount, estimates->of_metric[metric], 0};
    if (reading.is_estimate && zp_metrics[metric].unit == ZP_UNIT_BYTES)
        reading.variance = fabs((double)amount) * (double)estimates->sample_bytes;
    return reading;
}

double *zp_variances_by(const zp_selection *selection, zp_metric metric, const zp_groups *groups,
                        int64_t assumed_bytes) {
    sampled_rows sampled = sampled_rows_of(selection->profile, metric);
    if (!sampled.spacings) return NULL;
    double *variances = zp_allocate(groups->count, sizeof *variances);
    for (size_t row = 0; row < sampled.rows.row_count; row++)
        if (zp_selection_keeps(selection, &sampled.rows, row))
            variances[groups->of_stack[sampled.rows.stacks[row]]] +=
                variance_of(&sampled, row, assumed_bytes);
    return variances;
}

static double sum_of_totals(const ecoprof *profile, zp_metric metric) {
    const ecoprof_table *table = ecoprof_find_table(profile, ZP_HEAP_TOTALS_TABLE);
    const int64_t *amounts = ecoprof_find_column(table, zp_metrics[metric].column, ECOPROF_AMOUNT);
    double sum = 0;
    for (size_t row = 0; amounts && row < table->row_count; row++) sum += (double)amounts[row];
    return sum;
}

int64_t zp_amount_per_sample(const ecoprof *profile, zp_metric metric) {
    int64_t sample_bytes = zp_estimates_of(profile).sample_bytes;
    if (zp_metrics[metric].unit == ZP_UNIT_BYTES) return sample_bytes;
    double blocks_per_byte = sum_of_totals(profile, ZP_METRIC_ALLOCS) /
                             fmax(sum_of_totals(profile, ZP_METRIC_ALLOC_BYTES), 1);
    return llround(fmax(1, (double)sample_bytes * fmin(blocks_per_byte, 1)));
}
