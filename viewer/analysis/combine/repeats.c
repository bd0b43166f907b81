#include "analysis/combine/repeats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_AMOUNT (INT64_C(1) << 60)

enum { RUN, TOTAL, AMOUNT, COLUMN_COUNT };

static const ecoprof_column columns[COLUMN_COUNT] = {
    [RUN] = {.name = "run", .kind = ECOPROF_NUMBER},
    [TOTAL] = {.name = "name", .kind = ECOPROF_STRING},
    [AMOUNT] = {.name = "value", .kind = ECOPROF_NUMBER},
};

/* Leaks are left out because they depend on what a report suppresses. */
static bool is_kept(zp_metric metric) {
    return metric != ZP_METRIC_SELF && metric != ZP_METRIC_SAMPLES &&
           strcmp(zp_metrics[metric].table, "leaks") != 0;
}

/* As in a diff's text, zprof's own time is left out. */
void zp_runs_add(zp_runs *runs, const ecoprof *run) {
    int64_t number = (int64_t)++runs->count;
    ZP_PUSH(&runs->totals, ((zp_run_total){number, ZP_ELAPSED, (int64_t)run->run.wall_ns}));
    zp_selection all = zp_select(run, (zp_filters){0});
    all.dropped |= ZP_STACK_OVERHEAD;
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) {
        if (!is_kept(metric) ||
            !(zp_metric_is_recorded(run, metric) || zp_metric_is_zero_if_absent(metric)))
            continue;
        int64_t amount = metric == ZP_METRIC_PEAK_BYTES ? zp_peak_bytes(&all)
                                                        : zp_best_total(&all, metric).amount;
        ZP_PUSH(&runs->totals, ((zp_run_total){number, zp_metrics[metric].name, amount}));
    }
    zp_selection_free(&all);
}

void zp_runs_store(const zp_runs *runs, ecoprof *profile) {
    ecoprof_table *table = ecoprof_add_table(profile, ZP_RUNS_TABLE, columns, COLUMN_COUNT);
    for (size_t i = 0; i < runs->totals.count; i++) {
        const zp_run_total *total = &runs->totals.items[i];
        ecoprof_add_row(table, (int64_t[]){total->run, ecoprof_add_string(profile, total->name),
                                           total->amount});
    }
}

zp_series zp_series_of(const ecoprof *profile, const char *name) {
    const ecoprof_table *table = ecoprof_find_table(profile, ZP_RUNS_TABLE);
    const int64_t *names = ecoprof_find_column(table, columns[TOTAL].name, ECOPROF_STRING);
    const int64_t *amounts = ecoprof_find_column(table, columns[AMOUNT].name, ECOPROF_NUMBER);
    zp_series series = {.least = MOST_AMOUNT};
    double squares = 0;
    for (size_t row = 0; names && amounts && row < table->row_count; row++) {
        if (amounts[row] < 0 || amounts[row] > MOST_AMOUNT ||
            strcmp(ecoprof_text(profile, (ecoprof_string)names[row]), name) != 0)
            continue;
        double step = (double)amounts[row] - series.mean;
        series.mean += step / (double)++series.count;
        squares += step * ((double)amounts[row] - series.mean);
        if (amounts[row] < series.least) series.least = amounts[row];
        if (amounts[row] > series.most) series.most = amounts[row];
    }
    if (series.count > 1) series.variance = squares / (double)(series.count - 1);
    return series;
}

/* Student's t for a two-sided 95% interval. Its logarithm is nearly linear in 1 / `freedom`, so
 * between these points it is right to 1%, and to 3% below 2 degrees of freedom. */
static double critical_t(double freedom) {
    static const struct {
        double freedom, t;
    } points[] = {{1, 12.706}, {2, 4.303},  {3, 3.182},  {4, 2.776},  {5, 2.571},
                  {7, 2.365},  {10, 2.228}, {20, 2.086}, {60, 2.000}, {INFINITY, 1.960}};
    size_t above = 1;
    while (points[above].freedom < freedom) above++;
    double low = 1 / points[above - 1].freedom, high = 1 / points[above].freedom;
    return points[above - 1].t *
           pow(points[above].t / points[above - 1].t, (low - 1 / freedom) / (low - high));
}

double zp_margin_of_change(zp_series before, zp_series after) {
    if (before.count == 1 || after.count == 1) {
        zp_series many = before.count == 1 ? after : before;
        double count = (double)many.count;
        return critical_t(count - 1) * sqrt(many.variance * (1 + 1 / count));
    }
    double one = before.variance / (double)before.count;
    double other = after.variance / (double)after.count;
    if (one + other <= 0) return 0;
    double freedom = pow(one + other, 2) / (one * one / (double)(before.count - 1) +
                                            other * other / (double)(after.count - 1));
    return critical_t(freedom) * sqrt(one + other);
}

size_t zp_run_count(const ecoprof *profile) {
    size_t count = zp_series_of(profile, ZP_ELAPSED).count;
    return count ? count : 1;
}

bool zp_diff_is_repeated(const zp_diff *diff, const zp_filters *filters) {
    return zp_run_count(diff->before) + zp_run_count(diff->after) > 2 &&
           !zp_filters_narrow(filters);
}

static zp_series series_or_single(const ecoprof *profile, const char *name, int64_t single) {
    zp_series series = zp_series_of(profile, name);
    return series.count ? series : (zp_series){1, .mean = (double)single};
}

static int64_t whole(double amount) {
    return llround(fmax(fmin(amount, (double)MOST_AMOUNT), (double)-MOST_AMOUNT));
}

static zp_change change_of_means(const zp_diff *diff, const char *name, zp_change single) {
    zp_series before = series_or_single(diff->before, name, single.before);
    zp_series after = series_or_single(diff->after, name, single.after);
    if (before.count + after.count < 3) return single;
    return (zp_change){whole(before.mean), whole(after.mean),
                       whole(zp_margin_of_change(before, after)), single.is_estimate,
                       .is_of_means = true};
}

zp_change zp_elapsed_change(const zp_diff *diff) {
    return change_of_means(diff, ZP_ELAPSED,
                           (zp_change){.before = whole((double)diff->before->run.wall_ns),
                                       .after = whole((double)diff->after->run.wall_ns)});
}

zp_change zp_mean_change(const zp_diff *diff, const zp_diff_sides *sides, zp_metric metric) {
    zp_change single = zp_total_change(diff, sides, metric);
    if (!zp_diff_is_repeated(diff, &sides->after.filters)) return single;
    /* If only one side timed its calls, both show CPU time. */
    bool is_cpu = metric == ZP_METRIC_TIME && !zp_selection_shows_elapsed(&sides->after);
    return change_of_means(diff, zp_metrics[is_cpu ? ZP_METRIC_CPU : metric].name, single);
}
