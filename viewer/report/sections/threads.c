/* Threads: what each one cost, under the name that --thread matches. */
#include <stdlib.h>

#include "analysis/costs/ranking.h"
#include "report/section.h"

#define ROWS 5

typedef struct {
    int64_t *cpu, *allocs, *bytes;
    zp_ranking top;
} thread_costs;

static thread_costs find_costs(const zp_report *report) {
    const zp_selection *selection = report->selection;
    size_t count = report->profile->threads.count;
    thread_costs costs = {
        .cpu = zp_sum_by_key(selection, ZP_METRIC_CPU, "thread", ECOPROF_THREAD, count),
        .allocs = zp_sum_by_key(selection, ZP_METRIC_ALLOCS, "thread", ECOPROF_THREAD, count),
        .bytes = zp_sum_by_key(selection, ZP_METRIC_ALLOC_BYTES, "thread", ECOPROF_THREAD, count),
    };
    /* An idle thread is listed too. */
    int64_t *scores = zp_allocate(count, sizeof *scores);
    for (size_t id = 1; id < count; id++)
        if (!selection->threads || selection->threads[id])
            scores[id] = 1 + (costs.cpu ? costs.cpu[id] : 0);
    costs.top = zp_rank(scores, count, zp_report_rows(report, ROWS));
    free(scores);
    return costs;
}

static void free_costs(thread_costs *costs) {
    free(costs->cpu);
    free(costs->allocs);
    free(costs->bytes);
    free(costs->top.ids);
}

static void print(const zp_report *report, zp_page *page) {
    static const zp_column columns[] = {{"cpu", ZP_COLUMN_FIGURE},   {"allocs", ZP_COLUMN_FIGURE},
                                        {"bytes", ZP_COLUMN_FIGURE}, {"tid", ZP_COLUMN_FIGURE},
                                        {"name", ZP_COLUMN_TEXT},    {0}};
    const ecoprof *profile = report->profile;
    if (profile->threads.count <= 2 && !report->options->filters.thread) return;
    thread_costs costs = find_costs(report);
    if (costs.top.count > 0) zp_page_heading(page, "Threads", ", busiest first");
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < costs.top.count; i++) {
        ecoprof_id id = costs.top.ids[i];
        zp_grid_amount(grid, ZP_METRIC_CPU, costs.cpu, id);
        zp_grid_amount(grid, ZP_METRIC_ALLOCS, costs.allocs, id);
        zp_grid_amount(grid, ZP_METRIC_ALLOC_BYTES, costs.bytes, id);
        zp_grid_take(grid, zp_format("%u", profile->threads.items[id].tid));
        zp_grid_text(grid, ecoprof_text(profile, profile->threads.items[id].name));
    }
    free_costs(&costs);
}

static void describe(const zp_report *report, json_object *root) {
    const ecoprof *profile = report->profile;
    thread_costs costs = find_costs(report);
    json_object *rows = zp_json_set_array(root, "threads");
    for (size_t i = 0; i < costs.top.count; i++) {
        ecoprof_id id = costs.top.ids[i];
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "name", ecoprof_text(profile, profile->threads.items[id].name));
        zp_json_set_number(row, "tid", profile->threads.items[id].tid);
        zp_json_set_amount(row, "cpu_us", ZP_METRIC_CPU, costs.cpu, id);
        zp_json_set_amount(row, "allocs", ZP_METRIC_ALLOCS, costs.allocs, id);
        zp_json_set_amount(row, "bytes", ZP_METRIC_ALLOC_BYTES, costs.bytes, id);
    }
    free_costs(&costs);
}

const zp_section zp_section_threads = {ZP_IN_VIEW(TEXT), print, ZP_IN_EVERY_VIEW, describe};
