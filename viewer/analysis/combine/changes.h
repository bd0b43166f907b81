/* What changed between the sides of a diff, by function or by line. */
#ifndef ZP_ANALYSIS_COMBINE_CHANGES_H
#define ZP_ANALYSIS_COMBINE_CHANGES_H

#include "analysis/combine/diff.h"
#include "analysis/costs/estimates.h"
#include "analysis/costs/ranking.h"

typedef struct {
    int64_t before, after;
    int64_t noise;    /* a change of up to this much says nothing; 0 for what is not sampled */
    bool is_estimate; /* either amount is, because its run was in light mode */
    bool is_of_means; /* of several runs, and `noise` is the margin of a confidence interval */
} zp_change;

bool zp_change_is_noise(zp_change change);

/* Whether the metric comes from samples, and so differs between runs of the same work. */
bool zp_metric_is_sampled(const zp_selection *selection, zp_metric metric);

/* The metric must be recorded in the joint profile. */
zp_change zp_total_change(const zp_diff *diff, const zp_diff_sides *sides, zp_metric metric);

/* As zp_variances_by, for each group's change between the sides of a diff. */
double *zp_change_variances(const zp_selection *before, const zp_selection *after, zp_metric metric,
                            const zp_groups *groups);

typedef struct {
    const ecoprof *joint;
    zp_groups groups;
    zp_costs before, after;
    zp_estimates estimates;
    double period_ratio;                /* of the sides */
    double *variances[ZP_METRIC_COUNT]; /* of each group's change; fetched on first use */
} zp_changes;

/* A group is a function's id. `sides` must outlive the result. */
zp_changes *zp_changes_by_function(const zp_diff_sides *sides);
/* A group is the id of a frame on the line, whichever function it is in. Stacks that are charged to
 * no line are in group 0, which is never ranked. */
zp_changes *zp_changes_by_line(const zp_diff_sides *sides);
void zp_changes_free(zp_changes *changes);

/* All zero if the metric was not recorded. */
zp_change zp_change_of(zp_changes *changes, zp_metric metric, uint32_t group);

/* The groups that changed in any of `metrics`, which ZP_METRIC_COUNT ends. They are in order of
 * their changes as shares of the totals, and those that changed only within noise come last. */
zp_ranking zp_rank_changes(zp_changes *changes, const zp_metric *metrics, size_t limit);

/* The groups whose amount grew, by how much. */
zp_ranking zp_rank_growth(zp_changes *changes, zp_metric metric, size_t limit);

#endif
