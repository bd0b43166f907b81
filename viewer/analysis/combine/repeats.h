/* The totals of each run that `zprof run --repeat` made, and the change between two such series.
 *
 * Samples tell how uncertain one run's time is, but not how much the next run would differ, which
 * is usually more. Only several runs show that. */
#ifndef ZP_ANALYSIS_COMBINE_REPEATS_H
#define ZP_ANALYSIS_COMBINE_REPEATS_H

#include "analysis/combine/changes.h"
#include "containers/array.h"

#define ZP_RUNS_TABLE "runs"
/* The total that is no metric: how long the run took. */
#define ZP_ELAPSED "elapsed"
#define ZP_CONFIDENCE_PERCENT 95

typedef struct {
    int64_t run; /* from 1 */
    const char *name;
    int64_t amount;
} zp_run_total;

/* All zero has no runs. Free `totals.items`. */
typedef struct {
    size_t count;
    ZP_ARRAY(zp_run_total) totals;
} zp_runs;

void zp_runs_add(zp_runs *runs, const ecoprof *run);
void zp_runs_store(const zp_runs *runs, ecoprof *profile);

typedef struct {
    size_t count;
    double mean, variance; /* the variance of one run; 0 if there is only one */
    int64_t least, most;
} zp_series;

/* `name` is a metric's, or ZP_ELAPSED. The count is 0 if the profile was not repeated. */
zp_series zp_series_of(const ecoprof *profile, const char *name);

/* Half the width of the confidence interval for the difference of two means, by Welch's t-test. A
 * series of one run is taken to vary as the other does. There must be three runs in all. */
double zp_margin_of_change(zp_series before, zp_series after);

/* How many runs a profile has the totals of; at least 1. */
size_t zp_run_count(const ecoprof *profile);

/* Whether either side was repeated. The totals are of whole runs, so no filter may narrow them. */
bool zp_diff_is_repeated(const zp_diff *diff, const zp_filters *filters);

/* These give the means of a repeated diff, with the margin as their noise. */
zp_change zp_elapsed_change(const zp_diff *diff);
/* As zp_total_change, which it falls back on for single runs and for totals that were not kept. */
zp_change zp_mean_change(const zp_diff *diff, const zp_diff_sides *sides, zp_metric metric);

#endif
