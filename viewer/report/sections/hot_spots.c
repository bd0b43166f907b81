/* Hot spots: every function, a library's as much as the user's, by what it cost itself. */
#include <stdlib.h>

#include "report/functions.h"
#include "report/section.h"

#define ROWS 8

typedef struct {
    zp_groups functions;
    zp_costs costs;
    int64_t *inclusive;
    zp_ranking top;
} hot_spots;

/* A function that cost nothing itself still has a row if its callees took time. They come last. */
static void add_callers(hot_spots *spots, size_t limit) {
    size_t count = spots->functions.count;
    int64_t *unlisted = zp_allocate(count, sizeof *unlisted);
    for (size_t id = 0; spots->inclusive && id < count; id++) unlisted[id] = spots->inclusive[id];
    for (size_t i = 0; i < spots->top.count; i++) unlisted[spots->top.ids[i]] = 0;
    zp_ranking callers = zp_rank(unlisted, count, limit - spots->top.count);
    spots->top.ids =
        zp_reallocate(spots->top.ids, spots->top.count + callers.count, sizeof(uint32_t));
    for (size_t i = 0; i < callers.count; i++) spots->top.ids[spots->top.count++] = callers.ids[i];
    free(callers.ids);
    free(unlisted);
}

static void find_hot_spots(const zp_report *report, hot_spots *spots) {
    static const zp_metric order[] = {ZP_METRIC_TIME, ZP_METRIC_SAMPLES, ZP_METRIC_CALLS,
                                      ZP_METRIC_ALLOCS, ZP_METRIC_COUNT};
    size_t limit = zp_report_rows(report, ROWS);
    zp_tree tree = zp_tree_build(report->selection, ZP_TREE_BY_FUNCTION);
    spots->inclusive = zp_inclusive_time(report->selection, &tree);
    zp_tree_free(&tree);
    spots->functions = zp_group_by_function(report->selection);
    spots->costs = (zp_costs){.selection = report->selection, .groups = &spots->functions};
    spots->top = zp_rank_by_shares(&spots->costs, order, limit);
    add_callers(spots, limit);
}

static void free_hot_spots(hot_spots *spots) {
    free(spots->top.ids);
    free(spots->inclusive);
    zp_costs_free(&spots->costs);
    free(spots->functions.of_stack);
}

static void print(const zp_report *report, zp_page *page) {
    static const zp_column columns[] = {
        {"self", ZP_COLUMN_FIGURE},   {"inclusive", ZP_COLUMN_FIGURE},
        {"calls", ZP_COLUMN_FIGURE},  {"samples", ZP_COLUMN_FIGURE},
        {"allocs", ZP_COLUMN_FIGURE}, {"function", ZP_COLUMN_NAME},
        {"source", ZP_COLUMN_PLACE},  {0}};
    static const zp_metric amounts[] = {ZP_METRIC_CALLS, ZP_METRIC_SAMPLES, ZP_METRIC_ALLOCS};
    hot_spots spots;
    find_hot_spots(report, &spots);
    int64_t total = zp_total(report->selection, ZP_METRIC_TIME);
    zp_names names = zp_function_names(report->selection, spots.top);
    if (spots.top.count > 0) zp_page_heading(page, "Hot spots", ", by function");
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < spots.top.count; i++) {
        ecoprof_id id = spots.top.ids[i];
        zp_grid_share(grid, zp_costs_of(&spots.costs, ZP_METRIC_TIME), id, total);
        zp_grid_share(grid, spots.inclusive, id, total);
        for (size_t k = 0; k < ZP_COUNT_OF(amounts); k++)
            zp_grid_amount(grid, amounts[k], zp_costs_of(&spots.costs, amounts[k]), id);
        zp_grid_function(grid, &names, id);
    }
    zp_names_free(&names);
    free_hot_spots(&spots);
}

static void describe(const zp_report *report, json_object *root) {
    static const struct {
        const char *key;
        zp_metric metric;
    } amounts[] = {{"calls", ZP_METRIC_CALLS},
                   {"samples", ZP_METRIC_SAMPLES},
                   {"allocs", ZP_METRIC_ALLOCS},
                   {"bytes", ZP_METRIC_ALLOC_BYTES},
                   {"self_us", ZP_METRIC_TIME}};
    const ecoprof *profile = report->profile;
    hot_spots spots;
    find_hot_spots(report, &spots);
    json_object *rows = zp_json_set_array(root, "functions");
    for (size_t i = 0; i < spots.top.count; i++) {
        ecoprof_id id = spots.top.ids[i];
        const ecoprof_function *function = &profile->functions.items[id];
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "name",
                         zp_function_name(profile, id, report->options->filters.full_names));
        zp_json_set_place(row, profile, function->file, function->line);
        for (size_t k = 0; k < ZP_COUNT_OF(amounts); k++)
            zp_json_set_amount(row, amounts[k].key, amounts[k].metric,
                               zp_costs_of(&spots.costs, amounts[k].metric), id);
        zp_json_set_amount(row, "total_us", ZP_METRIC_TIME, spots.inclusive, id);
    }
    free_hot_spots(&spots);
}

const zp_section zp_section_hot_spots = {ZP_IN_VIEW(TEXT), print, ZP_IN_EVERY_VIEW, describe};
