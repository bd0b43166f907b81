/* A diff as JSON. Every row has an object for each metric in which it has any cost. */
#include <stdlib.h>

#include "analysis/combine/repeats.h"
#include "analysis/source/names.h"
#include "output/json.h"
#include "report/comparison.h"

#define JSON_VERSION 1
#define TOP_ROWS 100

typedef struct {
    const zp_comparison *comparison;
    zp_metric metrics[ZP_METRIC_COUNT + 1]; /* that both runs recorded */
    size_t limit;
} describing;

static void describe_amounts(const zp_selection *side, zp_metric metric, zp_change change,
                             json_object *object) {
    const int64_t amounts[] = {change.before, change.after, change.after - change.before,
                               change.noise};
    zp_json_set_amount(object, "before", metric, amounts, 0);
    zp_json_set_amount(object, "after", metric, amounts, 1);
    zp_json_set_amount(object, "change", metric, amounts, 2);
    if (change.is_estimate) zp_json_set_flag(object, "estimated", true);
    if (!change.is_estimate && !change.is_of_means && !zp_metric_is_sampled(side, metric)) return;
    zp_json_set_amount(object, "noise", metric, amounts, 3);
    json_object_object_add(object, "within_noise",
                           json_object_new_boolean(llabs(amounts[2]) <= change.noise));
    if (!change.is_of_means) return;
    const int64_t bounds[] = {amounts[2] - change.noise, amounts[2] + change.noise};
    json_object *interval = zp_json_set_object(object, "interval");
    zp_json_set_amount(interval, "low", metric, bounds, 0);
    zp_json_set_amount(interval, "high", metric, bounds, 1);
}

static void describe_change(const zp_selection *side, zp_metric metric, zp_change change,
                            json_object *parent) {
    describe_amounts(side, metric, change, zp_json_set_object(parent, zp_metrics[metric].name));
}

static void describe_runs(const zp_diff *diff, const zp_selection *side, json_object *root) {
    json_object_object_add(root, "runs", NULL);
    if (!zp_diff_is_repeated(diff, &side->filters)) return;
    json_object *runs = zp_json_set_object(root, "runs");
    zp_json_set_number(runs, "before", (int64_t)zp_run_count(diff->before));
    zp_json_set_number(runs, "after", (int64_t)zp_run_count(diff->after));
    zp_json_set_number(runs, "confidence_percent", ZP_CONFIDENCE_PERCENT);
    describe_amounts(side, ZP_METRIC_TIME, zp_elapsed_change(diff),
                     zp_json_set_object(runs, ZP_ELAPSED));
}

static void describe_changes(const describing *self, zp_changes *changes, uint32_t group,
                             json_object *row) {
    for (const zp_metric *metric = self->metrics; *metric != ZP_METRIC_COUNT; metric++) {
        zp_change change = zp_change_of(changes, *metric, group);
        if (change.before || change.after)
            describe_change(changes->after.selection, *metric, change, row);
    }
}

static void describe_functions(const describing *self, const zp_diff_sides *sides,
                               json_object *rows) {
    zp_changes *changes = zp_changes_by_function(sides);
    const ecoprof *joint = changes->joint;
    zp_ranking top = zp_rank_changes(changes, self->metrics, self->limit);
    for (size_t i = 0; i < top.count; i++) {
        const ecoprof_function *function = &joint->functions.items[top.ids[i]];
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "name",
                         zp_function_name(joint, top.ids[i], sides->after.filters.full_names));
        zp_json_set_place(row, joint, function->file, function->line);
        describe_changes(self, changes, top.ids[i], row);
    }
    free(top.ids);
    zp_changes_free(changes);
}

static void describe_lines(const describing *self, const zp_diff_sides *mine, json_object *rows) {
    zp_changes *changes = zp_changes_by_line(mine);
    const ecoprof *joint = changes->joint;
    zp_ranking top = zp_rank_changes(changes, self->metrics, self->limit);
    for (size_t i = 0; i < top.count; i++) {
        const ecoprof_frame *frame = &joint->frames.items[top.ids[i]];
        ecoprof_string old_file = zp_diff_removed_from(self->comparison->diff, frame->file);
        json_object *row = zp_json_add_row(rows);
        zp_json_set_place(row, joint, old_file ? old_file : frame->file, frame->line);
        json_object_object_add(row, "removed", json_object_new_boolean(old_file != 0));
        zp_json_set_text(row, "function",
                         zp_function_name(joint, frame->function, mine->after.filters.full_names));
        zp_json_set_text(row, "code", ecoprof_find_source(joint, frame->file, frame->line));
        describe_changes(self, changes, top.ids[i], row);
    }
    free(top.ids);
    zp_changes_free(changes);
}

static void describe(const describing *self, json_object *root) {
    const zp_diff *diff = self->comparison->diff;
    zp_filters filters = self->comparison->options->filters;
    filters.past_wrappers = filters.mine;
    zp_diff_sides sides = zp_diff_select(diff, filters);
    zp_json_set_text(root, "time", zp_selection_shows_elapsed(&sides.after) ? "elapsed" : "cpu");
    json_object *totals = zp_json_set_object(root, "totals");
    for (const zp_metric *metric = self->metrics; *metric != ZP_METRIC_COUNT; metric++)
        describe_change(&sides.after, *metric, zp_mean_change(diff, &sides, *metric), totals);
    describe_runs(diff, &sides.after, root);
    describe_functions(self, &sides, zp_json_set_array(root, "functions"));
    zp_diff_sides_free(&sides);

    filters.mine = true;
    sides = zp_diff_select(diff, filters);
    describe_lines(self, &sides, zp_json_set_array(root, "lines"));
    zp_diff_sides_free(&sides);
}

void zp_comparison_print_json(const zp_comparison *comparison, FILE *out) {
    const ecoprof *joint = comparison->diff->joint;
    unsigned rows = comparison->options->rows;
    describing self = {comparison, .limit = rows ? rows : TOP_ROWS};
    size_t count = 0;
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++)
        if (metric != ZP_METRIC_SELF && zp_metric_is_recorded(joint, metric))
            self.metrics[count++] = metric;
    self.metrics[count] = ZP_METRIC_COUNT;

    json_object *root = json_object_new_object();
    zp_json_set_number(root, "version", JSON_VERSION);
    zp_json_set_text(root, "before", comparison->before_path);
    zp_json_set_text(root, "after", comparison->after_path);
    describe(&self, root);
    json_object *warnings = zp_json_set_array(root, "warnings");
    for (size_t id = 1; id < joint->warnings.count; id++)
        json_object_array_add(warnings,
                              zp_json_text(ecoprof_text(joint, joint->warnings.items[id].text)));
    zp_json_print(root, out);
    json_object_put(root);
}
