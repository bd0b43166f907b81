/* Changes are in their metric's own unit, since a share moves whenever anything else does. */
#include "report/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/calls/lines.h"
#include "analysis/combine/repeats.h"
#include "analysis/combine/window.h"
#include "output/page.h"
#include "report/functions.h"
#include "report/interval.h"
#include "terminal/progress.h"

#define FUNCTION_ROWS 8
#define LINE_ROWS 10
#define FIGURE_WIDTH 12
#define NOISE_MARK "~"

/* The columns of the tables. Those at the end give way on a narrow terminal. */
static const struct {
    zp_metric metric;
    const char *title;
} offered[] = {
    {ZP_METRIC_TIME, "time"},         {ZP_METRIC_ALLOCS, "allocs"},
    {ZP_METRIC_ALLOC_BYTES, "bytes"}, {ZP_METRIC_LEAKED_BYTES, "leaked"},
    {ZP_METRIC_CALLS, "calls"},       {ZP_METRIC_COPIES, "copies"},
    {ZP_METRIC_WAIT, "wait"},         {ZP_METRIC_LIVE_BYTES, "live"},
};

typedef struct {
    const zp_comparison *comparison;
    zp_diff_sides sides;
    zp_page page;
    bool has_marked_noise, has_copies, has_estimates, has_time_change;
} printing;

zp_figure zp_change_figure(zp_metric metric, zp_change change) {
    int64_t difference = change.after - change.before;
    zp_figure figure;
    snprintf(
        figure.text, sizeof figure.text, "%s%.60s",
        difference > 0   ? "+"
        : difference < 0 ? "-"
                         : "",
        zp_reading_figure(metric, (zp_reading){llabs(difference), change.is_estimate, 0}).text);
    return figure;
}

zp_figure zp_change_percent(zp_change change) {
    zp_figure figure = {"new"};
    if (change.before == change.after) return (zp_figure){"0%"};
    if (change.before <= 0) return figure;
    zp_figure size = zp_percent(llabs(change.after - change.before), change.before);
    snprintf(figure.text, sizeof figure.text, "%s%.60s",
             size.text[0] == '<'            ? ""
             : change.after > change.before ? "+"
                                            : "-",
             size.text);
    return figure;
}

static bool is_total_shown(const ecoprof *joint, zp_metric metric) {
    switch (metric) {
    case ZP_METRIC_SELF:
    case ZP_METRIC_SAMPLES:
    case ZP_METRIC_FREES:
    case ZP_METRIC_LIVE_BLOCKS:
        return false;
    default:
        return zp_metric_is_recorded(joint, metric) &&
               (metric != ZP_METRIC_CPU || zp_time_is_elapsed(joint));
    }
}

static char *remark_on(const zp_selection *side, zp_metric metric, zp_change change) {
    if (change.is_of_means) return zp_change_interval(metric, change);
    if (zp_change_is_noise(change))
        return zp_format("within sampling noise (±%s)", zp_amount(metric, change.noise).text);
    bool varies = zp_metrics[metric].unit == ZP_UNIT_NANOSECONDS || change.is_estimate;
    if (!varies || change.before == change.after) return NULL;
    if (!change.is_estimate && !zp_metric_is_sampled(side, metric))
        return zp_format("elapsed, which varies from run to run");
    return zp_format("more than sampling explains (±%s)", zp_amount(metric, change.noise).text);
}

static zp_figure figure_of_run(const ecoprof *run, zp_metric metric, zp_change change,
                               int64_t amount) {
    bool is_estimate = change.is_estimate && zp_estimates_of(run).of_metric[metric];
    return zp_reading_figure(metric, (zp_reading){amount, is_estimate, 0});
}

static void print_total(printing *self, const char *name, zp_metric metric, zp_change change,
                        zp_grid *grid) {
    const zp_diff *diff = self->comparison->diff;
    bool is_same = change.before == change.after;
    if (is_same && change.after == 0) return;
    self->has_estimates |= change.is_estimate;
    self->has_time_change |= metric == ZP_METRIC_TIME && !is_same;
    zp_grid_text(grid, name);
    zp_grid_text(grid, figure_of_run(diff->before, metric, change, change.before).text);
    zp_grid_text(grid, figure_of_run(diff->after, metric, change, change.after).text);
    zp_grid_text(grid, is_same ? "-" : zp_change_figure(metric, change).text);
    zp_grid_text(grid, is_same ? "" : zp_change_percent(change).text);
    zp_grid_take(grid, remark_on(&self->sides.after, metric, change));
}

static bool is_repeated(const printing *self) {
    return zp_diff_is_repeated(self->comparison->diff, &self->sides.after.filters);
}

static void print_totals(printing *self) {
    static const zp_column columns[] = {{"", ZP_COLUMN_TEXT},
                                        {"before", ZP_COLUMN_FIGURE},
                                        {"after", ZP_COLUMN_FIGURE},
                                        {"change", ZP_COLUMN_FIGURE},
                                        {"", ZP_COLUMN_FIGURE},
                                        {"", ZP_COLUMN_TEXT},
                                        {0}};
    const zp_diff *diff = self->comparison->diff;
    if (is_repeated(self))
        zp_page_heading(
            &self->page, "Totals", ": means of %zu and %s, with %d%% confidence intervals",
            zp_run_count(diff->before), zp_counted((int64_t)zp_run_count(diff->after), "run").text,
            ZP_CONFIDENCE_PERCENT);
    else
        zp_page_heading(&self->page, "Totals", "%s", "");
    zp_grid *grid = zp_page_grid(&self->page, columns, 1);
    if (is_repeated(self))
        print_total(self, ZP_ELAPSED, ZP_METRIC_TIME, zp_elapsed_change(diff), grid);
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++)
        if (is_total_shown(diff->joint, metric))
            print_total(self, zp_metrics[metric].name, metric,
                        zp_mean_change(diff, &self->sides, metric), grid);
}

static bool is_real(zp_change change) {
    return change.before != change.after && !zp_change_is_noise(change);
}

static bool has_real_change(zp_changes *changes, const zp_metric *metrics, uint32_t group) {
    for (; *metrics != ZP_METRIC_COUNT; metrics++)
        if (is_real(zp_change_of(changes, *metrics, group))) return true;
    return false;
}

typedef struct {
    zp_metric metrics[ZP_COUNT_OF(offered) + 1];
    zp_column columns[ZP_GRID_MAX_COLUMNS + 1];
    size_t count;
    zp_ranking rows;
} table_plan;

/* Takes the metrics in which anything changed, and the rows that changed by more than noise. */
static table_plan plan_table(const printing *self, zp_changes *changes, size_t limit) {
    table_plan plan = {0};
    const zp_style *style = &self->page.style;
    size_t most = style->cuts_text ? style->width * 3 / 5 / FIGURE_WIDTH : SIZE_MAX;
    for (size_t i = 0; i < ZP_COUNT_OF(offered) && plan.count < most; i++) {
        zp_ranking top =
            zp_rank_changes(changes, (zp_metric[]){offered[i].metric, ZP_METRIC_COUNT}, 1);
        if (top.count > 0) {
            plan.columns[plan.count].title = offered[i].title;
            plan.metrics[plan.count++] = offered[i].metric;
        }
        free(top.ids);
    }
    plan.metrics[plan.count] = ZP_METRIC_COUNT;
    unsigned asked = self->comparison->options->rows;
    plan.rows = zp_rank_changes(changes, plan.metrics, asked ? asked : limit);
    while (plan.rows.count > 0 &&
           !has_real_change(changes, plan.metrics, plan.rows.ids[plan.rows.count - 1]))
        plan.rows.count--;
    return plan;
}

static void print_figures(printing *self, zp_changes *changes, const table_plan *plan,
                          uint32_t group, zp_grid *grid) {
    for (size_t i = 0; i < plan->count; i++) {
        zp_change change = zp_change_of(changes, plan->metrics[i], group);
        bool is_noise = zp_change_is_noise(change);
        self->has_marked_noise |= is_noise && !change.is_estimate;
        self->has_estimates |= change.is_estimate;
        self->has_copies |= plan->metrics[i] == ZP_METRIC_COPIES;
        if (change.before == change.after)
            zp_grid_text(grid, "-");
        else if (is_noise && change.is_estimate)
            zp_grid_text(grid, NOISE_MARK "0");
        else
            zp_grid_take(grid, zp_format("%s%s", is_noise ? NOISE_MARK " " : "",
                                         zp_change_figure(plan->metrics[i], change).text));
    }
}

/* Returns whether any changed. */
static bool print_functions(printing *self) {
    zp_changes *changes = zp_changes_by_function(&self->sides);
    table_plan plan = plan_table(self, changes, FUNCTION_ROWS);
    plan.columns[plan.count] = (zp_column){"function", ZP_COLUMN_NAME};
    plan.columns[plan.count + 1] = (zp_column){"source", ZP_COLUMN_PLACE};
    if (plan.rows.count > 0) zp_page_heading(&self->page, "Functions", ", library cost included");
    zp_grid *grid = zp_page_grid(&self->page, plan.columns, 1);
    zp_names names = zp_function_names(&self->sides.after, plan.rows);
    for (size_t i = 0; i < plan.rows.count; i++) {
        print_figures(self, changes, &plan, plan.rows.ids[i], grid);
        zp_grid_function(grid, &names, plan.rows.ids[i]);
    }
    zp_names_free(&names);
    free(plan.rows.ids);
    zp_changes_free(changes);
    return plan.rows.count > 0;
}

static char *code_of(const ecoprof *joint, const ecoprof_frame *frame) {
    const char *text = ecoprof_find_source(joint, frame->file, frame->line);
    if (text) text += strspn(text, " \t");
    return text && strcmp(text, "}") != 0 ? zp_format("%s", text) : zp_frame_code(joint, frame);
}

static bool print_lines(printing *self) {
    const zp_diff *diff = self->comparison->diff;
    zp_changes *changes = zp_changes_by_line(&self->sides);
    table_plan plan = plan_table(self, changes, LINE_ROWS);
    plan.columns[plan.count] = (zp_column){"where", ZP_COLUMN_PLACE};
    plan.columns[plan.count + 1] = (zp_column){"", ZP_COLUMN_TEXT};
    if (plan.rows.count > 0) zp_page_heading(&self->page, "Lines", ", as they are numbered now");
    zp_grid *grid = zp_page_grid(&self->page, plan.columns, 1);
    for (size_t i = 0; i < plan.rows.count; i++) {
        const ecoprof_frame *frame = &diff->joint->frames.items[plan.rows.ids[i]];
        ecoprof_string old_file = zp_diff_removed_from(diff, frame->file);
        char *place =
            zp_place(diff->joint, frame->function, old_file ? old_file : frame->file, frame->line);
        print_figures(self, changes, &plan, plan.rows.ids[i], grid);
        zp_grid_take(grid, zp_format("%s%s", old_file ? "was " : "", place));
        zp_grid_take(grid, code_of(diff->joint, frame));
        free(place);
    }
    free(plan.rows.ids);
    zp_changes_free(changes);
    return plan.rows.count > 0;
}

/* Two ranges of a run cannot be repeated. */
static void print_repeat_hint(printing *self) {
    const zp_diff *diff = self->comparison->diff;
    if (is_repeated(self) || !self->has_time_change ||
        ecoprof_find_fact(diff->after, ZP_FACT_WINDOW_START))
        return;
    zp_page_heading(
        &self->page, "", "%s",
        zp_diff_is_repeated(diff, &(zp_filters){0})
            ? "The totals of repeated runs cannot be filtered, so this is each side's last run."
            : "Times vary from run to run. `zprof run --repeat 10` for both gives a confidence "
              "interval.");
}

static void print_notes(printing *self, bool has_rows) {
    const ecoprof *joint = self->comparison->diff->joint;
    if (is_repeated(self))
        zp_page_heading(&self->page, "",
                        has_rows ? "Functions and lines are those of each side's last run."
                                 : "In each side's last run, no one function or line changed by "
                                   "more than its samples vary.");
    else if (!has_rows)
        zp_page_heading(&self->page, "",
                        "No function or line changed by more than sampling noise.");
    if (self->has_marked_noise)
        zp_page_heading(&self->page, "", NOISE_MARK " marks a time that is within sampling noise.");
    if (self->has_estimates)
        zp_page_heading(&self->page, "",
                        "Light mode: ~ is an estimate, and ~0 a change within its sampling noise.");
    if (self->has_copies && zp_metric_is_estimate(self->comparison->diff->after, ZP_METRIC_COPIES))
        zp_page_paragraph(
            &self->page, ZP_INK_PLAIN, "",
            "Frequent copies are shared among callers by sampling; their total is exact.");
    print_repeat_hint(self);
    if (joint->warnings.count > 1) zp_page_blank(&self->page);
    for (size_t id = 1; id < joint->warnings.count; id++)
        zp_page_paragraph(&self->page, ZP_INK_WARNING, "warning:", " %s",
                          ecoprof_text(joint, joint->warnings.items[id].text));
}

void zp_comparison_print(const zp_comparison *comparison, FILE *out) {
    zp_filters filters = comparison->options->filters;
    filters.mine = filters.past_wrappers = true;
    printing self = {comparison, zp_diff_select(comparison->diff, filters),
                     .page.style = zp_style_of(out)};
    self.sides.before.dropped = self.sides.after.dropped |= ZP_STACK_OVERHEAD;
    self.page.style.cuts_text = !filters.full_names;
    zp_page_paragraph(&self.page, ZP_INK_CHIP, self.page.style.is_terminal ? " DIFF " : "[diff]",
                      " %s → %s", comparison->before_path, comparison->after_path);
    print_totals(&self);
    bool has_functions = print_functions(&self), has_lines = print_lines(&self);
    print_notes(&self, has_functions || has_lines);
    zp_progress_make_way_for(out);
    zp_page_print(&self.page, out);
    zp_page_free(&self.page);
    zp_diff_sides_free(&self.sides);
}
