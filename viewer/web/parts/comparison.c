/* Two profiles compared, on the joint profile of zprof diff. */
#include <stdlib.h>

#include "analysis/combine/changes.h"
#include "analysis/combine/repeats.h"
#include "report/interval.h"
#include "web/parts/parts.h"

const zp_comparison *zp_request_comparison(const zp_part_request *request) {
    size_t base = request->at[ZP_AXIS_BASE], profile = request->at[ZP_AXIS_PROFILE];
    if (base == profile) return NULL;
    zp_comparison *self = &request->site->comparison;
    if (self->base == base && self->profile == profile) return self;
    zp_comparison_free(self);
    *self = (zp_comparison){.base = base, .profile = profile};
    const zp_site_content *content = &request->site->content;
    self->diff = zp_diff_create(content->profiles[base].profile, request->profile, &self->refusal);
    for (size_t mine = 0; self->diff && mine < 2; mine++) {
        zp_filters filters = content->filters;
        filters.mine = filters.past_wrappers = mine;
        zp_diff_sides *sides = &self->sides[mine];
        *sides = zp_diff_select(self->diff, filters);
        sides->before.dropped |= ZP_STACK_OVERHEAD;
        sides->after.dropped |= ZP_STACK_OVERHEAD;
        self->trees[mine] = zp_ordered_tree_build(&sides->after);
    }
    return self;
}

void zp_comparison_free(zp_comparison *comparison) {
    if (!comparison->diff) return;
    for (size_t mine = 0; mine < 2; mine++) {
        zp_ordered_tree_free(&comparison->trees[mine]);
        zp_diff_sides_free(&comparison->sides[mine]);
    }
    zp_diff_free(comparison->diff);
}

/* What repeated runs say of the metric's total; empty if nothing. For free(). */
static char *verdict_of_runs(const zp_comparison *self, zp_metric metric) {
    const zp_diff *diff = self->diff;
    const zp_diff_sides *sides = &self->sides[false];
    if (!zp_diff_is_repeated(diff, &sides->after.filters) ||
        !zp_metric_is_recorded(diff->joint, metric))
        return zp_format("%s", "");
    zp_change total = zp_mean_change(diff, sides, metric);
    char *interval = total.is_of_means ? zp_change_interval(metric, total) : NULL;
    if (!interval) return zp_format("%s", "");
    char *text = zp_format(
        "Over %zu and %zu runs, with %d%% confidence, %s. Below is each side's last run.",
        zp_run_count(diff->before), zp_run_count(diff->after), ZP_CONFIDENCE_PERCENT, interval);
    free(interval);
    return text;
}

bool zp_part_comparison(const zp_part_request *request, zp_part *part) {
    const zp_comparison *self = zp_request_comparison(request);
    if (!self) return false;
    zp_json_set_text(part->json, "refusal", self->diff ? NULL : self->refusal.message);
    if (!self->diff) return true;
    const ecoprof *joint = self->diff->joint;
    json_object *warnings = zp_json_set_array(part->json, "warnings");
    for (size_t id = 1; id < joint->warnings.count; id++)
        zp_part_push_text(warnings, ecoprof_text(joint, joint->warnings.items[id].text));
    json_object *lacks = zp_json_set_array(part->json, "lacks");
    json_object *verdicts = zp_json_set_array(part->json, "verdicts");
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) {
        ecoprof_error error;
        zp_part_push_text(lacks, zp_diff_require(self->diff, metric, &error) ? "" : error.message);
        char *verdict = verdict_of_runs(self, metric);
        zp_part_push_text(verdicts, verdict);
        free(verdict);
    }
    zp_part_add_names(part, &self->sides[false].after);
    return true;
}

bool zp_part_joint_tree(const zp_part_request *request, zp_part *part) {
    const zp_comparison *self = zp_request_comparison(request);
    if (!self || !self->diff) return false;
    zp_part_add_tree(part, &self->trees[request->at[ZP_AXIS_MINE]]);
    return true;
}

/* A metric on both sides, with the samples behind it if it is sampled time, or the variance of its
 * change if it is an estimate. */
enum { BEFORE, AFTER, SAMPLES_BEFORE, SAMPLES_AFTER, SUM_COUNT };

typedef struct {
    int64_t *sums[SUM_COUNT];
    double *variances;
    double period_ratio;
} change;

static change change_by(const zp_diff_sides *sides, zp_metric metric, const zp_groups *groups) {
    change found = {
        {zp_sum_by(&sides->before, metric, groups), zp_sum_by(&sides->after, metric, groups)},
        zp_change_variances(&sides->before, &sides->after, metric, groups),
        sides->period_ratio};
    const ecoprof *joint = sides->after.profile;
    if (zp_selection_rows(&sides->after, metric).amounts ==
        zp_metric_rows_in(joint, ZP_METRIC_CPU).amounts) {
        found.sums[SAMPLES_BEFORE] = zp_sum_by(&sides->before, ZP_METRIC_SAMPLES, groups);
        found.sums[SAMPLES_AFTER] = zp_sum_by(&sides->after, ZP_METRIC_SAMPLES, groups);
    }
    return found;
}

static bool is_noise(const change *found, size_t id) {
    int64_t *const *sums = found->sums;
    if (found->variances)
        return llabs(sums[AFTER][id] - sums[BEFORE][id]) <=
               zp_noise_of_variance(found->variances[id]);
    if (!sums[SAMPLES_BEFORE] || !sums[SAMPLES_AFTER]) return false;
    zp_sampled before = {sums[BEFORE][id], sums[SAMPLES_BEFORE][id]};
    zp_sampled after = {sums[AFTER][id], sums[SAMPLES_AFTER][id]};
    return llabs(after.amount - before.amount) <=
           zp_sampling_noise(before, after, found->period_ratio);
}

static void free_change(change *found) {
    for (size_t i = 0; i < SUM_COUNT; i++) free(found->sums[i]);
    free(found->variances);
}

/* Own costs, and whether the change with callees is noise. Repeated runs judge the root's. */
static void add_nodes(const zp_diff *diff, const zp_diff_sides *sides,
                      const zp_ordered_tree *ordered, zp_metric metric, zp_part *part) {
    size_t count = ordered->tree.nodes.count;
    change found = change_by(sides, metric, &ordered->tree.groups);
    int64_t *placed = zp_allocate(count, sizeof *placed);
    for (size_t side = BEFORE; side <= AFTER; side++) {
        for (size_t node = 0; node < count; node++)
            placed[ordered->positions[node]] = found.sums[side][node];
        zp_part_add_values(part, side == BEFORE ? "before" : "after", placed, count);
    }
    for (size_t i = 0; i < SUM_COUNT; i++)
        if (found.sums[i]) zp_tree_accumulate(&ordered->tree, found.sums[i]);
    for (size_t node = count; found.variances && node-- > 1;)
        found.variances[ordered->tree.nodes.items[node].parent] += found.variances[node];
    for (size_t node = 0; node < count; node++)
        placed[ordered->positions[node]] = is_noise(&found, node);
    if (zp_diff_is_repeated(diff, &sides->after.filters))
        placed[ordered->positions[0]] = zp_change_is_noise(zp_mean_change(diff, sides, metric));
    zp_part_add_values(part, "isNoise", placed, count);
    free(placed);
    free_change(&found);
}

static void add_functions(const zp_diff_sides *sides, zp_metric metric, zp_part *part) {
    zp_groups functions = zp_group_by_function(&sides->after);
    change found = change_by(sides, metric, &functions);
    zp_part_add_values(part, "selfBefore", found.sums[BEFORE], functions.count);
    zp_part_add_values(part, "selfAfter", found.sums[AFTER], functions.count);
    zp_part_column *noise = zp_part_add_column(part, "isSelfNoise");
    for (size_t id = 0; id < functions.count; id++) zp_column_push(noise, is_noise(&found, id));
    free_change(&found);
    free(functions.of_stack);
}

bool zp_part_changes(const zp_part_request *request, zp_part *part) {
    const zp_comparison *self = zp_request_comparison(request);
    zp_metric metric = request->at[ZP_AXIS_METRIC];
    ecoprof_error lack;
    if (!self || !self->diff || !zp_metric_is_offered(request->selection, metric) ||
        !zp_diff_require(self->diff, metric, &lack))
        return false;
    size_t mine = request->at[ZP_AXIS_MINE];
    add_nodes(self->diff, &self->sides[mine], &self->trees[mine], metric, part);
    add_functions(&self->sides[mine], metric, part);
    return true;
}
