/* Time: the user's functions that took most, with the libraries that they called, and the hottest
 * paths to them. */
#include <stdlib.h>

#include "analysis/calls/callees.h"
#include "analysis/calls/top_paths.h"
#include "output/figures.h"
#include "report/functions.h"
#include "report/paths.h"
#include "report/section.h"

#define FUNCTION_ROWS 6
#define PATH_ROWS 3

static void print_heading(const zp_report *report, zp_page *page) {
    if (zp_selection_shows_elapsed(report->selection)) {
        zp_page_heading(page, "Time", ": elapsed, measured at entry and exit");
        return;
    }
    /* Allocators fold into their callers, so this is the one place that shows their part. */
    int64_t cpu = zp_total(report->mine, ZP_METRIC_CPU);
    int64_t allocating = zp_total_marked(report->mine, ZP_METRIC_CPU, ZP_STACK_IN_ALLOCATOR);
    int64_t overhead = zp_overhead_ns(report->mine);
    char allocator[128] = "", zprof[128] = "";
    if (allocating > cpu / 100)
        snprintf(allocator, sizeof allocator, ", %s in the allocator",
                 zp_percent(allocating, cpu).text);
    if (overhead > 0)
        snprintf(zprof, sizeof zprof, "; [zprof] took %s more", zp_duration(overhead).text);
    zp_page_heading(page, "Time", ": %s of CPU from %s%s%s", zp_duration(cpu).text,
                    zp_counted(zp_total(report->mine, ZP_METRIC_SAMPLES), "sample").text, allocator,
                    zprof);
}

static void print_functions(const zp_report *report, int64_t total, zp_page *page) {
    static const zp_column columns[] = {
        {"self", ZP_COLUMN_FIGURE},      {"", ZP_COLUMN_FIGURE},
        {"inclusive", ZP_COLUMN_FIGURE}, {"calls", ZP_COLUMN_FIGURE},
        {"function", ZP_COLUMN_NAME},    {"source", ZP_COLUMN_PLACE},
        {"mostly in", ZP_COLUMN_NAME},   {0}};
    zp_groups functions = zp_group_by_function(report->mine);
    zp_costs costs = {.selection = report->mine, .groups = &functions};
    const int64_t *self = zp_costs_of(&costs, ZP_METRIC_TIME);
    zp_ranking top = zp_rank(self, functions.count, zp_report_rows(report, FUNCTION_ROWS));
    int64_t *inclusive = zp_totals_of_few(report->mine, ZP_METRIC_TIME, top);
    zp_names names = zp_function_names(report->mine, top);
    zp_main_callee *callees = zp_main_callees(report->mine, ZP_METRIC_TIME, &functions, self, top);
    zp_grid *grid = zp_page_grid(page, columns, FUNCTION_ROWS);
    for (size_t i = 0; i < top.count; i++) {
        ecoprof_id id = top.ids[i];
        zp_grid_share(grid, self, id, total);
        zp_grid_amount(grid, ZP_METRIC_TIME, self, id);
        zp_grid_share(grid, inclusive, id, total);
        zp_grid_amount(grid, ZP_METRIC_CALLS, zp_costs_of(&costs, ZP_METRIC_CALLS), id);
        zp_grid_function(grid, &names, id);
        zp_grid_take(grid, zp_main_callee_name(report->mine, callees[i], NULL));
    }
    free(callees);
    zp_names_free(&names);
    free(top.ids);
    free(inclusive);
    zp_costs_free(&costs);
    free(functions.of_stack);
}

static void print_paths(const zp_report *report, int64_t total, zp_page *page) {
    static const zp_column columns[] = {
        {"self", ZP_COLUMN_FIGURE}, {"hottest paths", ZP_COLUMN_NAME}, {0}};
    size_t limit = zp_report_rows(report, PATH_ROWS);
    zp_selection hottest = zp_top_paths_select(
        report->mine, ZP_TREE_BY_FUNCTION, (zp_metric[]){ZP_METRIC_TIME, ZP_METRIC_COUNT}, limit);
    zp_tree tree = zp_tree_build(&hottest, ZP_TREE_BY_FUNCTION);
    int64_t *self = zp_sum_by(&hottest, ZP_METRIC_TIME, &tree.groups);
    zp_ranking top = zp_rank(self, tree.nodes.count, limit);
    zp_names names = zp_path_names(&tree, top, &report->mine->filters);
    zp_main_callee *callees = zp_main_callees(&hottest, ZP_METRIC_TIME, &tree.groups, self, top);
    zp_grid *grid = zp_page_grid(page, columns, PATH_ROWS);
    for (size_t i = 0; i < top.count; i++) {
        zp_grid_share(grid, self, top.ids[i], total);
        zp_grid_path(grid, &tree, top.ids[i], &names, ZP_METRIC_TIME);
        if (!callees[i].called) continue;
        char *callee = zp_callee_name(&hottest, callees[i].called);
        zp_grid_extend(grid, " > ", callee);
        free(callee);
    }
    free(callees);
    zp_names_free(&names);
    free(top.ids);
    free(self);
    zp_tree_free(&tree);
    zp_top_paths_free(&hottest);
}

static void print(const zp_report *report, zp_page *page) {
    int64_t total = zp_total(report->mine, ZP_METRIC_TIME);
    if (total <= 0) return;
    print_heading(report, page);
    print_functions(report, total, page);
    print_paths(report, total, page);
}

const zp_section zp_section_time = {.text_views = ZP_IN_SUMMARY_AND_TEXT, .print = print};
