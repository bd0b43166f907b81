/* Ranks what changed between two profiles. Both are summed over the same groups of stacks, so each
 * change is a subtraction. */
#include "analysis/combine/changes.h"

#include <math.h>
#include <stdlib.h>

#include "containers/array.h"

#define SHARE_SCALE 1e15
#define NOISE_SCALE 1e6
#define LEAST_REAL_SCORE 1e9 /* above all that noise can add up to */

bool zp_change_is_noise(zp_change change) {
    return change.after != change.before && llabs(change.after - change.before) <= change.noise;
}

bool zp_metric_is_sampled(const zp_selection *selection, zp_metric metric) {
    if (metric == ZP_METRIC_TIME || metric == ZP_METRIC_SELF)
        return !zp_selection_shows_elapsed(selection);
    return metric == ZP_METRIC_CPU || metric == ZP_METRIC_SAMPLES;
}

static zp_change with_noise(zp_change change, int64_t samples_before, int64_t samples_after,
                            double period_ratio) {
    change.noise = zp_sampling_noise((zp_sampled){change.before, samples_before},
                                     (zp_sampled){change.after, samples_after}, period_ratio);
    return change;
}

/* A path that an exact run saw may well have no sample in a light run, and so no variance there.
 * Its change is therefore at least as uncertain as sampling either side would make it. */
double *zp_change_variances(const zp_selection *before, const zp_selection *after, zp_metric metric,
                            const zp_groups *groups) {
    double *sums = zp_variances_by(after, metric, groups, 0);
    if (!sums) return NULL;
    int64_t sample_bytes = zp_estimates_of(after->profile).sample_bytes;
    double *earlier = zp_variances_by(before, metric, groups, 0);
    double *if_sampled[] = {zp_variances_by(before, metric, groups, sample_bytes),
                            zp_variances_by(after, metric, groups, sample_bytes)};
    for (size_t id = 0; id < groups->count; id++)
        sums[id] = fmax(sums[id] + earlier[id], fmax(if_sampled[0][id], if_sampled[1][id]));
    free(earlier);
    free(if_sampled[0]);
    free(if_sampled[1]);
    return sums;
}

static int64_t noise_of_estimated_total(const zp_diff_sides *sides, zp_metric metric) {
    zp_groups all = {zp_allocate(sides->after.profile->stacks.count, sizeof(uint32_t)), 1};
    double *variance = zp_change_variances(&sides->before, &sides->after, metric, &all);
    int64_t noise = zp_noise_of_variance(*variance);
    free(variance);
    free(all.of_stack);
    return noise;
}

/* Only the run itself knows the peak of its whole heap. */
static zp_reading total_of(const ecoprof *run, const zp_selection *side, zp_metric metric) {
    const int64_t *peak = ecoprof_find_fact(run, "peak_bytes");
    zp_reading total = zp_best_total(side, metric);
    if (metric == ZP_METRIC_PEAK_BYTES && peak && !zp_filters_narrow(&side->filters))
        total.amount = *peak;
    return total;
}

zp_change zp_total_change(const zp_diff *diff, const zp_diff_sides *sides, zp_metric metric) {
    zp_reading before = total_of(diff->before, &sides->before, metric);
    zp_reading after = total_of(diff->after, &sides->after, metric);
    zp_change change = {before.amount, after.amount, .is_estimate = after.is_estimate};
    if (change.is_estimate) change.noise = noise_of_estimated_total(sides, metric);
    if (!zp_metric_is_sampled(&sides->after, metric)) return change;
    return with_noise(change, zp_total(&sides->before, ZP_METRIC_SAMPLES),
                      zp_total(&sides->after, ZP_METRIC_SAMPLES), sides->period_ratio);
}

static zp_changes *changes_by(const zp_diff_sides *sides, zp_groups groups) {
    zp_changes *changes = zp_allocate(1, sizeof *changes);
    *changes = (zp_changes){sides->after.profile,
                            groups,
                            {.selection = &sides->before, .groups = &changes->groups},
                            {.selection = &sides->after, .groups = &changes->groups},
                            .estimates = zp_estimates_of(sides->after.profile),
                            .period_ratio = sides->period_ratio};
    return changes;
}

zp_changes *zp_changes_by_function(const zp_diff_sides *sides) {
    return changes_by(sides, zp_group_by_function(&sides->after));
}

zp_changes *zp_changes_by_line(const zp_diff_sides *sides) {
    const ecoprof *joint = sides->after.profile;
    uint32_t *lines = zp_allocate(joint->frames.count, sizeof *lines);
    zp_map firsts = {0};
    for (ecoprof_id id = 1; id < joint->frames.count; id++) {
        const ecoprof_frame *frame = &joint->frames.items[id];
        if (!frame->file || !frame->line) continue;
        uint32_t *first = zp_map_at(&firsts, zp_key_pair(frame->file, frame->line));
        lines[id] = *first = *first ? *first : id;
    }
    zp_groups groups = zp_group_by_frame(&sides->after, lines, joint->frames.count);
    zp_map_free(&firsts);
    free(lines);
    return changes_by(sides, groups);
}

void zp_changes_free(zp_changes *changes) {
    zp_costs_free(&changes->before);
    zp_costs_free(&changes->after);
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) free(changes->variances[metric]);
    free(changes->groups.of_stack);
    free(changes);
}

static int64_t amount_of(zp_costs *costs, zp_metric metric, uint32_t group) {
    const int64_t *sums = zp_costs_of(costs, metric);
    return sums ? sums[group] : 0;
}

static double variance_of(zp_changes *changes, zp_metric metric, uint32_t group) {
    if (!changes->variances[metric])
        changes->variances[metric] = zp_change_variances(
            changes->before.selection, changes->after.selection, metric, &changes->groups);
    return changes->variances[metric][group];
}

zp_change zp_change_of(zp_changes *changes, zp_metric metric, uint32_t group) {
    zp_change change = {amount_of(&changes->before, metric, group),
                        amount_of(&changes->after, metric, group),
                        .is_estimate = changes->estimates.of_metric[metric]};
    if (change.is_estimate)
        change.noise = zp_noise_of_variance(variance_of(changes, metric, group));
    if (change.before == change.after || !zp_metric_is_sampled(changes->after.selection, metric))
        return change;
    return with_noise(change, amount_of(&changes->before, ZP_METRIC_SAMPLES, group),
                      amount_of(&changes->after, ZP_METRIC_SAMPLES, group), changes->period_ratio);
}

static void add_scores(zp_changes *changes, zp_metric metric, int64_t *scores) {
    double whole = 0;
    for (size_t id = 0; id < changes->groups.count; id++)
        whole += fabs((double)amount_of(&changes->before, metric, id)) +
                 fabs((double)amount_of(&changes->after, metric, id));
    for (size_t id = 1; id < changes->groups.count; id++) {
        zp_change change = zp_change_of(changes, metric, id);
        if (change.before == change.after) continue;
        double share = fabs((double)(change.after - change.before)) / whole;
        scores[id] +=
            (int64_t)ceil(zp_change_is_noise(change) ? NOISE_SCALE * share
                                                     : LEAST_REAL_SCORE + SHARE_SCALE * share);
    }
}

zp_ranking zp_rank_changes(zp_changes *changes, const zp_metric *metrics, size_t limit) {
    int64_t *scores = zp_allocate(changes->groups.count, sizeof *scores);
    for (; *metrics != ZP_METRIC_COUNT; metrics++)
        if (zp_metric_is_recorded(changes->joint, *metrics)) add_scores(changes, *metrics, scores);
    zp_ranking ranking = zp_rank(scores, changes->groups.count, limit);
    free(scores);
    return ranking;
}

zp_ranking zp_rank_growth(zp_changes *changes, zp_metric metric, size_t limit) {
    int64_t *scores = zp_allocate(changes->groups.count, sizeof *scores);
    for (size_t id = 1; id < changes->groups.count; id++)
        scores[id] =
            amount_of(&changes->after, metric, id) - amount_of(&changes->before, metric, id);
    zp_ranking ranking = zp_rank(scores, changes->groups.count, limit);
    free(scores);
    return ranking;
}
