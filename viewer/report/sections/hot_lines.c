/* Hot lines: where the samples fell, in a library's source as much as in the user's. */
#include <stdlib.h>
#include <string.h>

#include "analysis/calls/lines.h"
#include "analysis/costs/ranking.h"
#include "analysis/source/names.h"
#include "report/functions.h"
#include "report/section.h"

#define ROWS 5

static zp_ranking rank_lines(const zp_report *report, zp_costs *costs) {
    const int64_t *cpu = zp_costs_of(costs, ZP_METRIC_CPU);
    int64_t *scores = zp_allocate(costs->groups->count, sizeof *scores);
    for (ecoprof_id id = 0; cpu && id < costs->groups->count; id++)
        if (report->profile->frames.items[id].line) scores[id] = cpu[id];
    zp_ranking top = zp_rank(scores, costs->groups->count, zp_report_rows(report, ROWS));
    free(scores);
    return top;
}

static char *code_of(const ecoprof *profile, const ecoprof_frame *frame) {
    const char *text = ecoprof_find_source(profile, frame->file, frame->line);
    if (text) return zp_format("%s", text + strspn(text, " \t"));
    char *name = zp_name_shorten(zp_function_name(profile, frame->function, false), 0);
    char *code = zp_format("in %s", name);
    free(name);
    return code;
}

static void print(const zp_report *report, zp_page *page) {
    static const zp_column columns[] = {{"cpu", ZP_COLUMN_FIGURE},
                                        {"samples", ZP_COLUMN_FIGURE},
                                        {"where", ZP_COLUMN_PLACE},
                                        {"", ZP_COLUMN_TEXT},
                                        {0}};
    const ecoprof *profile = report->profile;
    zp_groups lines = zp_group_by_line(report->selection);
    zp_costs costs = {.selection = report->selection, .groups = &lines};
    zp_ranking top = rank_lines(report, &costs);
    int64_t cpu = zp_total(report->selection, ZP_METRIC_CPU);
    if (top.count > 0) zp_page_heading(page, "Hot lines", ", where the samples fell");
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < top.count; i++) {
        const ecoprof_frame *frame = &profile->frames.items[top.ids[i]];
        zp_grid_share(grid, zp_costs_of(&costs, ZP_METRIC_CPU), top.ids[i], cpu);
        zp_grid_amount(grid, ZP_METRIC_SAMPLES, zp_costs_of(&costs, ZP_METRIC_SAMPLES), top.ids[i]);
        zp_grid_place(grid, profile, frame);
        zp_grid_take(grid, code_of(profile, frame));
    }
    free(top.ids);
    zp_costs_free(&costs);
    free(lines.of_stack);
}

static void describe(const zp_report *report, json_object *root) {
    const ecoprof *profile = report->profile;
    if (!zp_metric_is_recorded(profile, ZP_METRIC_SAMPLES)) return;
    zp_groups lines = zp_group_by_line(report->selection);
    zp_costs costs = {.selection = report->selection, .groups = &lines};
    zp_ranking top = rank_lines(report, &costs);
    bool full_names = report->options->filters.full_names;
    json_object *rows = zp_json_set_array(root, "lines");
    for (size_t i = 0; i < top.count; i++) {
        ecoprof_id id = top.ids[i];
        const ecoprof_frame *frame = &profile->frames.items[id];
        json_object *row = zp_json_add_row(rows);
        zp_json_set_place(row, profile, frame->file, frame->line);
        zp_json_set_text(row, "function", zp_function_name(profile, frame->function, full_names));
        zp_json_set_amount(row, "samples", ZP_METRIC_SAMPLES,
                           zp_costs_of(&costs, ZP_METRIC_SAMPLES), id);
        zp_json_set_amount(row, "cpu_us", ZP_METRIC_CPU, zp_costs_of(&costs, ZP_METRIC_CPU), id);
    }
    free(top.ids);
    zp_costs_free(&costs);
    free(lines.of_stack);
}

const zp_section zp_section_hot_lines = {ZP_IN_VIEW(TEXT), print, ZP_IN_EVERY_VIEW, describe};
