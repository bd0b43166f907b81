/* Two profiles as one. The joint profile has the functions and lines of the later run, and the
 * stacks of the earlier run are rewritten onto them, so a rebuild, a renamed binary or moved lines
 * make no difference. Each side is a selection of it. The two selections show the same stacks, so
 * any tree or grouping that is made from one serves both:
 *
 *   zp_diff_sides sides = zp_diff_select(diff, filters);
 *   zp_tree tree = zp_tree_build(&sides.after, ZP_TREE_BY_FUNCTION);
 *   int64_t *before = zp_sum_by(&sides.before, metric, &tree.groups);
 *   int64_t *after = zp_sum_by(&sides.after, metric, &tree.groups);
 *
 * The joint profile records only the metrics that both runs did. */
#ifndef ZP_ANALYSIS_COMBINE_DIFF_H
#define ZP_ANALYSIS_COMBINE_DIFF_H

#include "analysis/costs/selection.h"
#include "containers/map.h"

typedef struct {
    const ecoprof *before, *after;            /* must outlive the diff */
    ecoprof *joint;                           /* its warnings are those about the comparison */
    ecoprof_id first_thread_before;           /* the joint threads below it are those of `after` */
    zp_map removed_files;                     /* see zp_diff_removed_from */
    zp_map earlier_frames, earlier_functions; /* from joint ids to those of `before` */
} zp_diff;

/* Returns NULL if the two cannot be compared, with the reason in `error`. */
zp_diff *zp_diff_create(const ecoprof *before, const ecoprof *after, ecoprof_error *error);
void zp_diff_free(zp_diff *diff);

/* Fails with an error that says which run lacks the metric, and how to record it. */
bool zp_diff_require(const zp_diff *diff, zp_metric metric, ecoprof_error *error);

/* A line that only the earlier source has is in a file of its own, named "FILE (before)", where it
 * keeps its number and text. For such a file this returns the real one, and otherwise 0. */
ecoprof_string zp_diff_removed_from(const zp_diff *diff, ecoprof_string file);

typedef struct {
    zp_selection before, after;
    double period_ratio; /* the time that a later sample stands for, over that of an earlier one */
} zp_diff_sides;

zp_diff_sides zp_diff_select(const zp_diff *diff, zp_filters filters);
void zp_diff_sides_free(zp_diff_sides *sides);

typedef struct {
    int64_t amount, samples;
} zp_sampled;

/* How far from the truth sampling alone may put an amount. */
int64_t zp_noise_of_sampled(zp_sampled of);
/* How far apart it may put two amounts for the same work. `period_ratio` is that of their sides. */
int64_t zp_sampling_noise(zp_sampled before, zp_sampled after, double period_ratio);
/* The same for estimates whose variances add up to `sum`. */
int64_t zp_noise_of_variance(double sum);

#endif
