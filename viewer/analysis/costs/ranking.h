/* The rows of a table: the groups with the largest sums, and their other metrics beside them. */
#ifndef ZP_ANALYSIS_COSTS_RANKING_H
#define ZP_ANALYSIS_COSTS_RANKING_H

#include "analysis/costs/selection.h"

#define ZP_ALL_ROWS SIZE_MAX

typedef struct {
    uint32_t *ids; /* for free() */
    size_t count;
} zp_ranking;

/* The at most `limit` ids whose score is above 0, largest first and lowest id among equals.
 * NULL scores give none. */
zp_ranking zp_rank(const int64_t *scores, size_t count, size_t limit);

/* The sums of some groups, fetched for each metric on first use. */
typedef struct {
    const zp_selection *selection;
    const zp_groups *groups;
    int64_t *sums[ZP_METRIC_COUNT];
} zp_costs;

/* One sum for each group, or NULL if the metric was not recorded. */
const int64_t *zp_costs_of(zp_costs *costs, zp_metric metric);
void zp_costs_free(zp_costs *costs);

/* Chooses groups by their share of the first metric, and orders them by it. Shares of the others
 * count a tenth, which brings in what has little of the first. ZP_METRIC_COUNT ends `metrics`. */
zp_ranking zp_rank_by_shares(zp_costs *costs, const zp_metric *metrics, size_t limit);

#endif
