/* A budget of growth is judged on the diff, and any other on the profile alone, so the base need
 * not have recorded its metric. */
#include "report/verdict.h"

#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/combine/repeats.h"
#include "output/page.h"
#include "report/comparison.h"
#include "terminal/progress.h"

#define BLAMED_LINES 5

typedef struct {
    zp_change spent; /* `before` is 0 without a base */
    int64_t limit;
    bool is_over;
    bool is_unsure; /* it is not seen to be over, but the limit is too fine for an estimate */
} verdict;

typedef struct {
    const zp_audit *audit;
    zp_selection own;    /* library cost is charged to the user's lines, in both */
    zp_diff_sides sides; /* if there is a diff */
    zp_page page;
} judging;

/* A few samples' worth may go unsampled by chance, so even an estimate of 0 has this much noise. */
static int64_t least_noise(const judging *self, zp_metric metric) {
    const ecoprof *profile = self->audit->diff ? self->audit->diff->joint : self->audit->profile;
    double one = (double)zp_amount_per_sample(profile, metric);
    return zp_noise_of_variance(one * one);
}

static verdict judge(const judging *self, const zp_budget *budget) {
    zp_metric metric = budget->metric;
    zp_change spent = {0};
    if (budget->kind != ZP_BUDGET_TOTAL) {
        bool is_time = zp_metrics[metric].unit == ZP_UNIT_NANOSECONDS;
        spent =
            (is_time ? zp_mean_change : zp_total_change)(self->audit->diff, &self->sides, metric);
    } else {
        zp_reading total = zp_best_total(&self->own, metric);
        spent = (zp_change){0, total.amount, zp_noise_of_variance(total.variance),
                            .is_estimate = total.is_estimate};
        zp_sampled sampled = {spent.after, zp_total(&self->own, ZP_METRIC_SAMPLES)};
        if (zp_metric_is_sampled(&self->own, metric)) spent.noise = zp_noise_of_sampled(sampled);
    }
    int64_t limit = zp_budget_limit(budget, spent.before);
    verdict result = {spent, limit, spent.after - limit > spent.noise, false};
    if (!spent.is_estimate) return result;
    /* One sample proves that there was a block. */
    result.is_over |= budget->kind == ZP_BUDGET_TOTAL && limit == 0 && spent.after > 0;
    result.is_unsure = !result.is_over && (limit < least_noise(self, metric) ||
                                           (spent.after > limit && limit < spent.noise));
    return result;
}

/* Rounded sizes could make an amount that is over its limit look equal to it. */
static zp_figure exactly(zp_metric metric, int64_t amount) {
    return zp_metrics[metric].unit == ZP_UNIT_NANOSECONDS ? zp_duration(amount) : zp_count(amount);
}

static char *remark_on(const zp_budget *budget, verdict result) {
    zp_metric metric = budget->metric;
    if (result.is_unsure) return zp_format("too fine for an estimate; run without --light");
    if (!result.is_over && result.spent.after > result.limit)
        return zp_format("over by less than %s (±%s)",
                         result.spent.is_of_means ? "the runs vary" : "sampling noise",
                         exactly(metric, result.spent.noise).text);
    if (budget->kind == ZP_BUDGET_TOTAL && result.spent.is_estimate)
        return zp_format("an estimate (±%s)", exactly(metric, result.spent.noise).text);
    if (budget->kind == ZP_BUDGET_TOTAL) return NULL;
    return zp_format("%s from %s%s", zp_change_percent(result.spent).text,
                     result.spent.is_estimate ? "~" : "",
                     exactly(metric, result.spent.before).text);
}

static void print_verdict(const zp_budget *budget, verdict result, zp_grid *grid) {
    zp_grid_text(grid, result.is_over ? "OVER" : result.is_unsure ? "UNSURE" : "ok");
    zp_grid_text(grid, budget->text);
    zp_grid_take(grid, zp_format("%s%s", result.spent.is_estimate ? "~" : "",
                                 exactly(budget->metric, result.spent.after).text));
    zp_grid_text(grid, exactly(budget->metric, result.limit).text);
    zp_grid_take(grid, remark_on(budget, result));
}

static void describe_verdict(const zp_budget *budget, verdict result, json_object *row) {
    const int64_t amounts[] = {result.spent.after, result.limit, result.spent.before,
                               result.spent.noise};
    zp_json_set_text(row, "budget", budget->text);
    zp_json_set_text(row, "metric", zp_metrics[budget->metric].name);
    zp_json_set_amount(row, "value", budget->metric, amounts, 0);
    zp_json_set_amount(row, "limit", budget->metric, amounts, 1);
    zp_json_set_amount(row, "base", budget->metric,
                       budget->kind == ZP_BUDGET_TOTAL ? NULL : amounts, 2);
    json_object_object_add(row, "over", json_object_new_boolean(result.is_over));
    if (!result.spent.is_estimate) return;
    zp_json_set_flag(row, "estimated", true);
    zp_json_set_amount(row, "noise", budget->metric, amounts, 3);
    zp_json_set_flag(row, "unsure", result.is_unsure);
}

static void print_line(const ecoprof *profile, ecoprof_id id, zp_figure amount, zp_grid *grid) {
    const ecoprof_frame *frame = &profile->frames.items[id];
    zp_grid_text(grid, amount.text);
    zp_grid_take(grid, zp_place(profile, frame->function, frame->file, frame->line));
    zp_grid_take(grid, zp_frame_code(profile, frame));
}

static void blame_growth(const judging *self, zp_metric metric, size_t limit, zp_grid *grid) {
    zp_changes *changes = zp_changes_by_line(&self->sides);
    zp_ranking top = zp_rank_growth(changes, metric, limit);
    for (size_t i = 0; i < top.count; i++)
        print_line(changes->joint, top.ids[i],
                   zp_change_figure(metric, zp_change_of(changes, metric, top.ids[i])), grid);
    free(top.ids);
    zp_changes_free(changes);
}

static void blame_total(const judging *self, zp_metric metric, size_t limit, zp_grid *grid) {
    zp_estimates estimates = zp_estimates_of(self->own.profile);
    zp_groups clauses = zp_group_by_clause(&self->own);
    int64_t *sums = zp_sum_by(&self->own, metric, &clauses);
    zp_ranking top = zp_rank(sums, clauses.count, limit);
    for (size_t i = 0; i < top.count; i++)
        print_line(self->own.profile, top.ids[i],
                   zp_marked_amount(&estimates, metric, sums[top.ids[i]]), grid);
    free(top.ids);
    free(sums);
    free(clauses.of_stack);
}

static void print_blame(judging *self, const zp_budget *budget) {
    const char *name = zp_metrics[budget->metric].name;
    const zp_column columns[] = {
        {name, ZP_COLUMN_FIGURE}, {"where", ZP_COLUMN_PLACE}, {"", ZP_COLUMN_TEXT}, {0}};
    bool is_total = budget->kind == ZP_BUDGET_TOTAL;
    size_t limit = self->audit->options->rows ? self->audit->options->rows : BLAMED_LINES;
    zp_page_heading(&self->page, name, ": the lines %s", is_total ? "with most" : "that grew most");
    zp_grid *grid = zp_page_grid(&self->page, columns, 1);
    (is_total ? blame_total : blame_growth)(self, budget->metric, limit, grid);
}

static zp_failures report_verdicts(judging *self, FILE *out) {
    static const zp_column columns[] = {{"", ZP_COLUMN_TEXT},        {"budget", ZP_COLUMN_TEXT},
                                        {"spent", ZP_COLUMN_FIGURE}, {"limit", ZP_COLUMN_FIGURE},
                                        {"", ZP_COLUMN_TEXT},        {0}};
    const zp_audit *audit = self->audit;
    zp_grid *grid = zp_page_grid(&self->page, columns, 1);
    json_object *root = json_object_new_object(), *rows = zp_json_set_array(root, "budgets");
    zp_failures failures = {0};
    for (const zp_budget *budget = audit->budgets; budget < audit->budgets + audit->budget_count;
         budget++) {
        verdict result = judge(self, budget);
        failures.over_count += result.is_over;
        failures.unsure_count += result.is_unsure;
        describe_verdict(budget, result, zp_json_add_row(rows));
        print_verdict(budget, result, grid);
        if (result.is_over) print_blame(self, budget);
    }
    json_object_object_add(root, "passed",
                           json_object_new_boolean(!failures.over_count && !failures.unsure_count));
    zp_progress_make_way_for(out);
    if (audit->options->json)
        zp_json_print(root, out);
    else
        zp_page_print(&self->page, out);
    json_object_put(root);
    return failures;
}

zp_failures zp_verdict_print(const zp_audit *audit, FILE *out) {
    zp_filters filters = audit->options->filters;
    filters.mine = filters.past_wrappers = true;
    judging self = {audit, zp_select(audit->profile, filters), .page.style = zp_style_of(out)};
    if (audit->diff) self.sides = zp_diff_select(audit->diff, filters);
    self.sides.before.dropped = self.sides.after.dropped = self.own.dropped |= ZP_STACK_OVERHEAD;
    zp_failures failures = report_verdicts(&self, out);
    zp_page_free(&self.page);
    zp_diff_sides_free(&self.sides);
    zp_selection_free(&self.own);
    return failures;
}
