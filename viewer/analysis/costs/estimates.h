/* What light mode knows exactly, and how good the rest is.
 *
 * A row of the heap table whose `sample_bytes` is above 0 comes from sampled blocks, and its
 * amounts are unbiased estimates. The table `heap_totals` has the true counts of all that those
 * rows stand for, by thread. So a total is exact unless a filter looks at stacks or routes. */
#ifndef ZP_ANALYSIS_COSTS_ESTIMATES_H
#define ZP_ANALYSIS_COSTS_ESTIMATES_H

#include "analysis/costs/selection.h"

#define ZP_HEAP_TOTALS_TABLE "heap_totals"
#define ZP_SAMPLE_BYTES_COLUMN "sample_bytes"

/* All zero for a profile that saw every block. */
typedef struct {
    bool of_metric[ZP_METRIC_COUNT]; /* whether its amounts by stack are estimates */
    int64_t sample_bytes;            /* between samples on average; the largest, in a merge */
} zp_estimates;

zp_estimates zp_estimates_of(const ecoprof *profile);

/* A sentence that says which figures are estimates, for free(); or NULL if none is. */
char *zp_estimates_describe(const ecoprof *profile);

/* An amount, and how far it can be trusted. */
typedef struct {
    int64_t amount;
    bool is_estimate;
    double variance; /* the square of its standard error; 0 if that is not known */
} zp_reading;

/* The best figure for the whole selection. Shares are of zp_total, which sums the rows. */
zp_reading zp_best_total(const zp_selection *selection, zp_metric metric);

/* Any sum of rows. Without the sizes of its blocks, the variance of bytes is an upper bound, and
 * that of a count is not known. */
zp_reading zp_reading_of(const zp_estimates *estimates, zp_metric metric, int64_t amount);

/* The variance of each group's sum, for free(), or NULL if the metric is never sampled. Unless
 * `assumed_bytes` is 0, exact rows count as if they had been sampled at that distance. */
double *zp_variances_by(const zp_selection *selection, zp_metric metric, const zp_groups *groups,
                        int64_t assumed_bytes);

/* How much of the metric one sample stands for, on average over the run. */
int64_t zp_amount_per_sample(const ecoprof *profile, zp_metric metric);

#endif
